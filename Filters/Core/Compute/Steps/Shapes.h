// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps that cut a surface into patches and find its frame, and that turn shapes onto each other.

#include "Compute/ShapeMatchJob.h"
#include "Compute/Steps/Moments.h"

namespace monge::op
{
MONGE_PORTABLE void Cross(const double* a, const double* b, double* out)
{
  for (int d = 0; d < 3; ++d)
  {
    out[d] = a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3];
  }
}

MONGE_PORTABLE double Dot3(const double* a, const double* b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

struct Mesh
{
  const double* Vertices;
  const int* Corners; ///< Three for each face.

  /// As rows.
  MONGE_DEVICE Matrix Face(int face) const
  {
    Matrix corners;
    for (int k = 0; k < 9; ++k)
    {
      corners.At[k / 3][k % 3] =
        this->Vertices[ByPoint(this->Corners[ByPoint(face, k / 3, 3)], k % 3, 3)];
    }
    return corners;
  }

  MONGE_DEVICE double Area(int face) const
  {
    Matrix sides = this->Face(face);
    for (int k = 3; k < 9; ++k)
    {
      sides.At[k / 3][k % 3] -= sides.At[0][k % 3];
    }
    Cross(sides.At[1], sides.At[2], sides.At[0]);
    return sqrt(Dot3(sides.At[0], sides.At[0])) / 2;
  }
};

struct TotalArea
{
  static constexpr int Grain = 1024;
  using Result = Totals;
  Mesh Of;

  MONGE_DEVICE void operator()(int face, Totals& totals) const
  {
    totals.Sum[0] += this->Of.Area(face);
  }
};

/// Halves each face's longest side until it is short. That needs no choice of a first corner, so
/// the points do not depend on the order or winding of the corners. With no room for them, it
/// counts them.
struct CutPatches
{
  static constexpr int Grain = 512;

  /// A face is halved at most this many times more than its area calls for, so that slivers do not
  /// make far more patches than that.
  static constexpr int SliverDepth = 3;
  static constexpr int MostDepth = 24;

  Mesh Of;
  const Totals* Area;
  int Wanted;
  int* Starts;
  double* Positions;
  double* Weights;

  MONGE_DEVICE void operator()(int face) const
  {
    const double share = this->Of.Area(face) / this->Area->Sum[0];
    const double longest = 4 * this->Area->Sum[0] / this->Wanted;
    const int deepest =
      share > 0 ? Lesser(SliverDepth + ilogb(1 + share * this->Wanted), MostDepth) : 0;
    double waiting[MostDepth][3][3];
    int depths[MostDepth];
    Matrix piece = this->Of.Face(face);
    int count = 0;
    for (int size = share > 0 ? 0 : -1, depth = 0; size >= 0;)
    {
      double sides[3] = {};
      for (int k = 0; k < 9; ++k)
      {
        sides[k / 3] += Square(piece.At[(k / 3 + 1) % 3][k % 3] - piece.At[(k / 3 + 2) % 3][k % 3]);
      }
      const int apex = sides[0] >= Greater(sides[1], sides[2]) ? 0 : (sides[1] >= sides[2] ? 1 : 2);
      const Matrix whole = piece;
      if (sides[apex] > longest && depth < deepest)
      {
        for (int d = 0; d < 3; ++d)
        {
          waiting[size][0][d] = piece.At[0][d] = whole.At[apex][d];
          waiting[size][2][d] = piece.At[2][d] =
            (whole.At[(apex + 1) % 3][d] + whole.At[(apex + 2) % 3][d]) / 2;
          piece.At[1][d] = whole.At[(apex + 1) % 3][d];
          waiting[size][1][d] = whole.At[(apex + 2) % 3][d];
        }
        depths[size++] = ++depth;
        continue;
      }
      if (this->Positions != nullptr)
      {
        const int patch = this->Starts[face] + count;
        for (int d = 0; d < 3; ++d)
        {
          this->Positions[ByPoint(patch, d, 3)] =
            (whole.At[0][d] + whole.At[1][d] + whole.At[2][d]) / 3;
        }
        this->Weights[patch] = share / (1 << depth);
      }
      ++count;
      if (--size >= 0)
      {
        for (int k = 0; k < 9; ++k)
        {
          piece.At[k / 3][k % 3] = waiting[size][k / 3][k % 3];
        }
        depth = depths[size];
      }
    }
    if (this->Positions == nullptr)
    {
      this->Starts[face] = count;
    }
  }
};

/// y = Linear (x - Origin), in space.
struct AffineMap
{
  Matrix Linear;
  double Origin[3];

  MONGE_DEVICE void Apply(const double* x, double (&y)[3]) const
  {
    const double offset[3] = { x[0] - this->Origin[0], x[1] - this->Origin[1],
      x[2] - this->Origin[2] };
    for (int d = 0; d < 3; ++d)
    {
      y[d] = this->Linear.RowTimes(d, offset);
    }
  }
};

/// The weighted sums of a mapped measure's nine products of two coordinates, and of their three
/// cubes.
struct HigherMoments
{
  static constexpr int Grain = 2048;
  using Result = Sums<12>;
  MeasureView Of;
  AffineMap Map;

  MONGE_DEVICE void operator()(int i, Result& sums) const
  {
    double x[3];
    this->Map.Apply(this->Of.Point(i), x);
    for (int k = 0; k < 9; ++k)
    {
      sums.Sum[k] += this->Of.Weights[i] * x[k / 3] * x[k % 3];
    }
    for (int d = 0; d < 3; ++d)
    {
      sums.Sum[9 + d] += this->Of.Weights[i] * x[d] * x[d] * x[d];
    }
  }
};

/// Out = Map(x) + Shift.
struct MovePoints
{
  MeasureView Of;
  AffineMap Map;
  double Shift[3];
  double* Out;

  MONGE_DEVICE void operator()(int i) const
  {
    double x[3];
    this->Map.Apply(this->Of.Point(i), x);
    for (int d = 0; d < 3; ++d)
    {
      this->Out[ByPoint(i, d, 3)] = x[d] + this->Shift[d];
    }
  }
};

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

using ShapeSteps = StepList<TotalArea, CutPatches, HigherMoments, MovePoints, SecantProcrustes>;
}
