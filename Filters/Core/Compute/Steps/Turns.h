// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps that turn shapes onto each other, and keep the best of many starts.

#include "Compute/ShapeMatchJob.h"
#include "Compute/Steps/Shapes.h"

namespace monge::op
{
/// The best that a pair of shapes has reached.
struct BestTurn
{
  double Cost;
  float Rotation[9];
};

struct TurnState
{
  double Pull[3];
  double Stretch;
};

/// Keeps each match's best rotation, and turns it further or ends it. Procrustes steps are short,
/// since the plan follows the rotation, so the secant rule lengthens them.
struct SecantProcrustes
{
  static constexpr int Grain = 64;

  /// A fit ends when a further turn would gain less than this share of its cost.
  static constexpr double SmallGain = 2e-3;

  /// A squared distance that counts as none, for shapes that are alike.
  static constexpr double LeastCost = 1e-5;

  /// A step is at most MostStretch Procrustes steps and LongestTurn radians, and at most 1 /
  /// LeastClosed times the one before, since the secant is a poor guide where the pull hardly
  /// falls.
  static constexpr double MostStretch = 8;
  static constexpr double LongestTurn = 0.5;
  static constexpr double LeastClosed = 0.4;

  ShapeMatch* Matches;
  const ShapeMatchResult* Results;
  const double* OwnValues; ///< By shape.
  bool IsFirst;
  TurnState* States;
  BestTurn* Best;

  /// The rotation R of largest trace(R cross), from the singular vectors; or none, if they are too
  /// few.
  static MONGE_DEVICE Matrix Procrustes(const double* cross)
  {
    Matrix transposed;
    for (int k = 0; k < 9; ++k)
    {
      transposed.At[k % 3][k / 3] = cross[k];
    }
    Matrix square;
    for (const double(&row)[3] : transposed.At)
    {
      square.AddOuter(1, row, row);
    }
    const Spectrum spectrum(square);
    Matrix from;
    Matrix to;
    for (int k = 0; k < 2; ++k)
    {
      for (int d = 0; d < 3; ++d)
      {
        from.At[k][d] = spectrum.Vector(spectrum.Ranked(k))[d];
      }
      for (int d = 0; d < 3; ++d)
      {
        to.At[k][d] = transposed.RowTimes(d, from.At[k]);
      }
      const double along = k == 0 ? 0 : Dot3(to.At[0], to.At[1]);
      for (int d = 0; d < 3; ++d)
      {
        to.At[k][d] -= along * to.At[0][d];
      }
      const double length = Dot3(to.At[k], to.At[k]);
      if (!(length > 1e-20 * square.Trace()))
      {
        return Matrix::Identity();
      }
      for (double& x : to.At[k])
      {
        x /= sqrt(length);
      }
    }
    Cross(from.At[0], from.At[1], from.At[2]);
    Cross(to.At[0], to.At[1], to.At[2]);
    Matrix turn;
    for (int k = 0; k < 3; ++k)
    {
      turn.AddOuter(1, to.At[k], from.At[k]);
    }
    return turn;
  }

  /// Its angle, and its axis. Near a half turn the axis comes from the symmetric part.
  static MONGE_DEVICE double AngleOf(const Matrix& turn, double (&axis)[3])
  {
    const double cosine = (turn.Trace() - 1) / 2;
    for (int d = 0; d < 3; ++d)
    {
      axis[d] = (turn.At[(d + 2) % 3][(d + 1) % 3] - turn.At[(d + 1) % 3][(d + 2) % 3]) / 2;
    }
    const double angle = atan2(sqrt(Dot3(axis, axis)), cosine);
    const int top = turn.At[0][0] >= Greater(turn.At[1][1], turn.At[2][2])
      ? 0
      : (turn.At[1][1] >= turn.At[2][2] ? 1 : 2);
    const double sign = axis[top] < 0 ? -1 : 1;
    for (int d = 0; cosine < 0 && d < 3; ++d)
    {
      axis[d] = sign * ((turn.At[d][top] + turn.At[top][d]) / 2 - (d == top ? cosine : 0));
    }
    const double length = sqrt(Dot3(axis, axis));
    for (double& x : axis)
    {
      x = length > 0 ? x / length : 0;
    }
    return angle;
  }

  MONGE_DEVICE void operator()(int k) const
  {
    const ShapeMatch match = this->Matches[k];
    if (match.Slot < 0)
    {
      return;
    }
    const ShapeMatchResult& result = this->Results[k];
    const double cost =
      result.Value - (this->OwnValues[match.First] + this->OwnValues[match.Second]) / 2;
    if (this->IsFirst || cost < this->Best[k].Cost)
    {
      this->Best[k].Cost = cost < HUGE_VAL ? cost : HUGE_VAL;
      for (int e = 0; e < 9; ++e)
      {
        this->Best[k].Rotation[e] = match.Rotation[e];
      }
    }

    const Matrix turn = Procrustes(result.Cross);
    double axis[3];
    const double angle = AngleOf(turn, axis);
    TurnState state = this->IsFirst ? TurnState{ {}, 2 } : this->States[k];
    if (const double before = Dot3(state.Pull, state.Pull); before > 0)
    {
      const double closed = 1 - angle * Dot3(axis, state.Pull) / before;
      state.Stretch = Clamp(state.Stretch / Greater(closed, LeastClosed), 1.0, MostStretch);
    }
    const double stretch = Greater(Lesser(state.Stretch, LongestTurn / (angle + 1e-9)), 1.0);
    this->States[k] = { { angle * axis[0], angle * axis[1], angle * axis[2] }, stretch };

    // Rodrigues's formula, on each column.
    const double cosine = cos(stretch * angle);
    const double sine = sin(stretch * angle);
    double gain = 0;
    for (int c = 0; c < 3; ++c)
    {
      const double x[3] = { match.Rotation[c], match.Rotation[3 + c], match.Rotation[6 + c] };
      double across[3];
      Cross(axis, x, across);
      for (int d = 0; d < 3; ++d)
      {
        this->Matches[k].Rotation[3 * d + c] = static_cast<float>(
          cosine * x[d] + sine * across[d] + (1 - cosine) * Dot3(axis, x) * axis[d]);
        gain += 2 * stretch * (turn.At[d][c] - (d == c ? 1 : 0)) * result.Cross[3 * c + d];
      }
    }
    this->Matches[k].Slot = gain > SmallGain * Greater(cost, LeastCost) ? match.Slot : -1;
  }
};

/// Sorts fits by their Cost, and puts first at most `most` whose rotations, of nine numbers each,
/// are a squared distance `apart`. Returns how many those are.
template <class Fit, class RotationOf>
MONGE_DEVICE int KeepDistinct(
  Fit* fits, int count, int most, double apart, const RotationOf& rotationOf)
{
  for (int k = 1; k < count; ++k)
  {
    const Fit fit = fits[k];
    int place = k;
    for (; place > 0 && fit.Cost < fits[place - 1].Cost; --place)
    {
      fits[place] = fits[place - 1];
    }
    fits[place] = fit;
  }
  int kept = 0;
  for (int k = 0; k < count && kept < most; ++k)
  {
    double square = apart;
    for (int other = 0; other < kept && square >= apart; ++other)
    {
      square = 0;
      for (int e = 0; e < 9; ++e)
      {
        square += Square(1.0 * rotationOf(fits[k])[e] - rotationOf(fits[other])[e]);
      }
    }
    if (square >= apart)
    {
      fits[kept++] = fits[k];
    }
  }
  return kept;
}

/// A pair of shapes in a search, and how many of its starts are still in the running.
struct Contest
{
  int First;
  int Second;
  int Count;
};

/// Gives each contest Width matches, and skips those that are past its Count.
struct StartMatches
{
  const Contest* Contests;
  const BestTurn* Starts;
  int Width;
  bool SharesStarts; ///< Else each contest has Width of its own.
  ShapeMatch* Matches;

  MONGE_DEVICE void operator()(int k) const
  {
    const Contest contest = this->Contests[k / this->Width];
    const int own = k % this->Width;
    ShapeMatch match{ contest.First, contest.Second, own < contest.Count ? k : -1 };
    for (int e = 0; e < 9 && own < contest.Count; ++e)
    {
      match.Rotation[e] = this->Starts[this->SharesStarts ? own : k].Rotation[e];
    }
    this->Matches[k] = match;
  }
};

/// Keeps at most Most of each contest's Width turns.
struct KeepSurvivors
{
  static constexpr int Grain = 8;
  Contest* Contests;
  BestTurn* Turns;
  int Width;
  int Most;
  double Apart;
  BestTurn* Survivors;

  MONGE_DEVICE void operator()(int c) const
  {
    BestTurn* turns = this->Turns + ByPoint(c, 0, this->Width);
    int& count = this->Contests[c].Count;
    count = KeepDistinct(
      turns, count, this->Most, this->Apart, [](const BestTurn& turn) { return turn.Rotation; });
    for (int k = 0; k < this->Most; ++k)
    {
      this->Survivors[ByPoint(c, k, this->Most)] = turns[Lesser(k, count - 1)];
    }
  }
};

using TurnSteps = StepList<SecantProcrustes, StartMatches, KeepSurvivors>;
}
