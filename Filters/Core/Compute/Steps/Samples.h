// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps that take even samples of many clouds at once, and that describe a surface around them.

#include "Compute/SortJob.h"
#include "Compute/Steps/Moments.h"

namespace monge::op
{
/// One cloud of a batch, in its tree's order. Its centers and its tiles' balls lie point after
/// point.
struct Sampled
{
  PointsView Points;
  const double* Weights;
  int First; ///< Its place among the batch's points.
  double* Centers;
  double* Masses; ///< Of the centers' cells; or -1 where there is no center.
  double* Balls;  ///< For each tile a center, and then a radius.

  MONGE_PORTABLE int Tiles() const { return (this->Points.Count + TileRows - 1) / TileRows; }
  MONGE_PORTABLE Span Rows(int tile) const
  {
    return { tile * TileRows, Lesser((tile + 1) * TileRows, this->Points.Count) };
  }
  MONGE_DEVICE double* Center(int k) const
  {
    return this->Centers + ByPoint(k, 0, this->Points.Dimension);
  }
  MONGE_DEVICE double* Ball(int tile) const
  {
    return this->Balls + ByPoint(tile, 0, this->Points.Dimension + 1);
  }
  MONGE_DEVICE double Radius(int tile) const { return this->Ball(tile)[this->Points.Dimension]; }

  MONGE_DEVICE double SquaredGap(const double* x, const double* y) const
  {
    double sum = Square(x[0] - y[0]) + Square(x[1] - y[1]);
    if (this->Points.Dimension == 3)
    {
      return sum + Square(x[2] - y[2]);
    }
    for (int d = 2; d < this->Points.Dimension; ++d)
    {
      sum += Square(x[d] - y[d]);
    }
    return sum;
  }

  /// From a tile's points to another.
  MONGE_DEVICE void SquaredGaps(Span rows, const double* y, double (&squares)[TileRows]) const
  {
    for (int i = 0; i < rows.Size(); ++i)
    {
      squares[i] = Square(this->Points.Axis(0)[rows.Begin + i] - y[0]);
    }
    for (int d = 1; d < this->Points.Dimension; ++d)
    {
      const double* x = this->Points.Axis(d) + rows.Begin;
      const double along = y[d];
      for (int i = 0; i < rows.Size(); ++i)
      {
        squares[i] += Square(x[i] - along);
      }
    }
  }
};

/// Steps run over so many tiles, or so many centers, for each cloud.
struct Batch
{
  const Sampled* Clouds;
  int MostTiles;
  int Centers;
};

struct FitBalls
{
  static constexpr int Grain = 128;
  Batch Of;

  MONGE_DEVICE void operator()(int item) const
  {
    const Sampled& cloud = this->Of.Clouds[item / this->Of.MostTiles];
    const int tile = item % this->Of.MostTiles;
    if (tile >= cloud.Tiles())
    {
      return;
    }
    const Span rows = cloud.Rows(tile);
    double* ball = cloud.Ball(tile);
    for (int d = 0; d < cloud.Points.Dimension; ++d)
    {
      Totals axis;
      for (int i = rows.Begin; i < rows.End; ++i)
      {
        axis.Bound(cloud.Points.Axis(d)[i]);
      }
      ball[d] = (axis.Low + axis.High) / 2;
    }
    double squares[TileRows];
    cloud.SquaredGaps(rows, ball, squares);
    double largest = 0;
    for (int i = 0; i < rows.Size(); ++i)
    {
      largest = Greater(largest, squares[i]);
    }
    ball[cloud.Points.Dimension] = sqrt(largest) * (1 + 1e-9); // With room for rounding.
  }
};

struct Farthest
{
  double Gap = -1;
  int Point = 0;

  MONGE_PORTABLE void Merge(const Farthest& other)
  {
    if (other.Gap > this->Gap || (other.Gap == this->Gap && other.Point < this->Point))
    {
      *this = other;
    }
  }
};

/// Farthest-point sampling, with a team for each cloud. Only the tiles that a new point comes near
/// need another look.
struct ChooseFarthest
{
  static constexpr int Threads = 256;
  static constexpr int Grain = 1;
  using Scratch = Sums<2>;
  Batch Of;
  double* Gaps;      ///< By point: squared.
  Farthest* OfTiles; ///< Their gaps are not squared.
  int* Chosen;

  template <class Team>
  MONGE_DEVICE void operator()(int index, Team& team) const
  {
    const Sampled cloud = this->Of.Clouds[index];
    team.For({ 0, this->Of.Centers }, [&](int k) { cloud.Masses[k] = -1; });
    for (int d = 0; d < cloud.Points.Dimension; ++d)
    {
      const double* x = cloud.Points.Axis(d);
      const auto sums = Reduce<Sums<2>>(team, { 0, cloud.Points.Count },
        [&](int i, Sums<2>& part)
        {
          part.Sum[0] += cloud.Weights[i] * (x[i] - x[0]);
          part.Sum[1] += cloud.Weights[i];
        });
      Once(team, [&] { cloud.Centers[d] = x[0] + sums.Sum[0] / sums.Sum[1]; });
    }
    for (int k = 0; k < this->Of.Centers; ++k)
    {
      const auto next = Reduce<Farthest>(team, { 0, cloud.Tiles() },
        [&](int tile, Farthest& best) {
          best.Merge(this->Approach(cloud, index, tile, cloud.Center(Greater(k - 1, 0)), k <= 1));
        });
      if (k > 0 && !(next.Gap > 0))
      {
        return;
      }
      Once(team,
        [&]
        {
          for (int d = 0; d < cloud.Points.Dimension; ++d)
          {
            cloud.Center(k)[d] = cloud.Points.Axis(d)[next.Point];
          }
          cloud.Masses[k] = cloud.Weights[next.Point];
          this->Chosen[ByPoint(index, k, this->Of.Centers)] = next.Point;
        });
    }
  }

  MONGE_DEVICE Farthest Approach(
    const Sampled& cloud, int index, int tile, const double* x, bool afresh) const
  {
    Farthest& kept = this->OfTiles[ByPoint(index, tile, this->Of.MostTiles)];
    if (afresh || cloud.SquaredGap(cloud.Ball(tile), x) < Square(kept.Gap + cloud.Radius(tile)))
    {
      const Span rows = cloud.Rows(tile);
      double squares[TileRows];
      cloud.SquaredGaps(rows, x, squares);
      double* gaps = this->Gaps + cloud.First + rows.Begin;
      Farthest best;
      for (int i = 0; i < rows.Size(); ++i)
      {
        gaps[i] = afresh ? squares[i] : Lesser(gaps[i], squares[i]);
        best.Point = gaps[i] > best.Gap ? rows.Begin + i : best.Point;
        best.Gap = Greater(best.Gap, gaps[i]);
      }
      kept = { sqrt(best.Gap), best.Point };
    }
    return kept;
  }
};

/// Keys each point by its nearest center, among all the batch's. A tile looks only at the centers
/// whose bisector with a guide passes through its ball, since no other can be nearer to its points.
struct KeyByCenter
{
  static constexpr int Grain = 32;
  Batch Of;
  bool HasGuides;
  int* Guides; ///< By tile: a center near it, which is kept from step to step.
  SortKey* Keys;
  int* Order;

  MONGE_DEVICE void operator()(int item) const
  {
    const int index = item / this->Of.MostTiles;
    const int tile = item % this->Of.MostTiles;
    const Sampled cloud = this->Of.Clouds[index];
    if (tile >= cloud.Tiles())
    {
      return;
    }
    const Span rows = cloud.Rows(tile);
    const double* ball = cloud.Ball(tile);
    const int count =
      PartitionPoint(0, this->Of.Centers, [&](int k) { return cloud.Masses[k] >= 0; });
    int guide = this->HasGuides ? this->Guides[item] : 0;
    double least = cloud.SquaredGap(ball, cloud.Center(guide));
    for (int k = 1; !this->HasGuides && k < count; ++k)
    {
      const double square = cloud.SquaredGap(ball, cloud.Center(k));
      guide = square < least ? k : guide;
      least = Lesser(least, square);
    }
    const double width = 2 * cloud.Radius(tile) + 1e-9 * sqrt(least);
    const double reach = Square(sqrt(least) + width);
    double best[TileRows];
    double nearest[TileRows] = {};
    for (double& square : best)
    {
      square = HUGE_VAL;
    }
    for (int k = 0; k < count; ++k)
    {
      const double square = cloud.SquaredGap(ball, cloud.Center(k));
      if (square > reach ||
        (square > least &&
          Square(square - least) >
            Square(width) * cloud.SquaredGap(cloud.Center(guide), cloud.Center(k))))
      {
        continue;
      }
      double squares[TileRows];
      cloud.SquaredGaps(rows, cloud.Center(k), squares);
      const double number = k;
      for (int i = 0; i < rows.Size(); ++i)
      {
        nearest[i] += (squares[i] < best[i] ? 1.0 : 0.0) * (number - nearest[i]);
        best[i] = Lesser(best[i], squares[i]);
      }
    }
    for (int i = 0; i < rows.Size(); ++i)
    {
      this->Keys[cloud.First + rows.Begin + i] =
        ByPoint(index, static_cast<int>(nearest[i]), this->Of.Centers);
      this->Order[cloud.First + rows.Begin + i] = rows.Begin + i;
    }
    this->Guides[item] = static_cast<int>(nearest[rows.Size() / 2]);
  }
};

/// Moves each center to its cell's mean. Sum[0] counts the coordinates that have changed.
struct MoveCenters
{
  static constexpr int Grain = 128;
  using Result = Totals;
  Batch Of;
  const SortKey* Keys;
  const int* Order;

  MONGE_DEVICE void operator()(int item, Totals& totals) const
  {
    const Sampled& cloud = this->Of.Clouds[item / this->Of.Centers];
    const int k = item % this->Of.Centers;
    const auto start = [&](SortKey key)
    {
      return PartitionPoint(
        cloud.First, cloud.First + cloud.Points.Count, [&](int i) { return this->Keys[i] < key; });
    };
    const Span members{ start(item), start(item + 1) };
    double mass = 0;
    for (int m = members.Begin; m < members.End; ++m)
    {
      mass += cloud.Weights[this->Order[m]];
    }
    cloud.Masses[k] = cloud.Masses[k] < 0 ? -1 : mass;
    for (int d = 0; mass > 0 && d < cloud.Points.Dimension; ++d)
    {
      double sum = 0;
      for (int m = members.Begin; m < members.End; ++m)
      {
        sum += cloud.Weights[this->Order[m]] * cloud.Points.Axis(d)[this->Order[m]];
      }
      totals.Sum[0] += cloud.Center(k)[d] != sum / mass ? 1 : 0;
      cloud.Center(k)[d] = sum / mass;
    }
  }
};

struct Features
{
  double Bend[3];
  double Normal[3];
};

/// What each center sees of its surface, through windows (1 - r^2 / support)^3: the offset of the
/// mean in a wide one, and the normal in one half as wide. That is of unit length where it is flat.
struct DescribeCenters
{
  static constexpr int Grain = 16;
  Batch Of;
  double Support;       ///< A squared radius.
  double LeastVariance; ///< A patch with less has no direction.
  Features* Out;

  MONGE_DEVICE void operator()(int item) const
  {
    const Sampled cloud = this->Of.Clouds[item / this->Of.Centers];
    const int k = item % this->Of.Centers;
    const double* center = cloud.Center(k);
    const double radius = sqrt(this->Support);
    const double rate = 1 / this->Support;
    double mass[2] = { 1e-300, 1e-300 };
    double mean[2][3] = {};
    Matrix spread;
    for (int tile = 0; cloud.Masses[k] > 0 && tile < cloud.Tiles(); ++tile)
    {
      const Span rows =
        cloud.SquaredGap(cloud.Ball(tile), center) < Square(radius + cloud.Radius(tile))
        ? cloud.Rows(tile)
        : Span();
      for (int i = rows.Begin; i < rows.End; ++i)
      {
        const double x[3] = { cloud.Points.Axis(0)[i] - center[0],
          cloud.Points.Axis(1)[i] - center[1], cloud.Points.Axis(2)[i] - center[2] };
        const double share = (x[0] * x[0] + x[1] * x[1] + x[2] * x[2]) * rate;
        const auto add = [&](int part, double window)
        {
          const double weight = cloud.Weights[i] * window * window * window;
          mass[part] += weight;
          for (int d = 0; d < 3; ++d)
          {
            mean[part][d] += weight * x[d];
          }
          return weight;
        };
        add(0, Greater(1 - share, 0.0));
        if (4 * share < 1)
        {
          spread.AddOuter(add(1, 1 - 4 * share), x, x);
        }
      }
    }
    spread.AddOuter(-1 / mass[1], mean[1], mean[1]);
    const Spectrum spectrum(spread);
    const double middle = Greater(spectrum.Value(spectrum.Ranked(1)) / mass[1], 0.0);
    const double least = Greater(spectrum.Value(spectrum.Ranked(2)) / mass[1], 0.0);
    const double length = sqrt(Lesser(2 * (middle - least) / (middle + this->LeastVariance), 1.0));
    for (int d = 0; d < 3; ++d)
    {
      this->Out[item].Bend[d] = mean[0][d] / mass[0];
      this->Out[item].Normal[d] = length * spectrum.Vector(spectrum.Ranked(2))[d];
    }
  }
};

using SampleSteps = StepList<FitBalls, ChooseFarthest, KeyByCenter, MoveCenters, DescribeCenters>;
}
