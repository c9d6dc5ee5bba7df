// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps that group points by the cells of a grid, and that move values between points and groups.

#include "Compute/SortJob.h"
#include "Compute/Step.h"

namespace monge::op
{
/// The cell of a coordinate, in a grid with a corner at the origin.
MONGE_PORTABLE std::int64_t CellAlong(double x, double width)
{
  const double place = x / width;
  const auto cell = static_cast<std::int64_t>(place);
  return cell - (static_cast<double>(cell) > place ? 1 : 0);
}

struct Lattice
{
  PointsView Points;
  double Width;
  const int* Alone; ///< A point at which this is 0 or more is a group of its own. It may be null.

  /// The axis after the last says whether a point is alone.
  MONGE_DEVICE std::int64_t Index(int i, int d) const
  {
    if (d < this->Points.Dimension)
    {
      return CellAlong(this->Points.Axis(d)[i], this->Width);
    }
    return this->Alone != nullptr && this->Alone[i] >= 0 ? 1 : 0;
  }
};

/// Packs the cell's indices on some Axes into a key. The first pass also numbers the points.
struct VoxelKeys
{
  Lattice Grid;
  std::int64_t Lowest[TreeAxes + 1];
  int Bits[TreeAxes + 1];
  Span Axes;
  bool IsFirst;
  SortKey* Keys;
  int* Order;

  MONGE_DEVICE void operator()(int k) const
  {
    const int i = this->IsFirst ? k : this->Order[k];
    SortKey key = 0;
    MONGE_UNROLL
    for (int d = 0; d <= TreeAxes; ++d)
    {
      if (d >= this->Axes.Begin && d < this->Axes.End)
      {
        key = key << this->Bits[d] | static_cast<SortKey>(this->Grid.Index(i, d) - this->Lowest[d]);
      }
    }
    this->Keys[k] = key;
    this->Order[k] = i;
  }
};

/// Marks the last point of each group. The keys hold the axes before FirstUnkeyed.
struct MarkVoxelEnds
{
  Lattice Grid;
  const SortKey* Keys;
  const int* Order;
  int FirstUnkeyed;
  int* Marks;

  MONGE_DEVICE void operator()(int k) const
  {
    const int i = this->Order[k];
    bool ends = k + 1 == this->Grid.Points.Count || this->Keys[k] != this->Keys[k + 1] ||
      this->Grid.Index(i, this->Grid.Points.Dimension) != 0;
    for (int d = this->FirstUnkeyed; !ends && d <= this->Grid.Points.Dimension; ++d)
    {
      ends = this->Grid.Index(i, d) != this->Grid.Index(this->Order[k + 1], d);
    }
    this->Marks[k] = ends ? 1 : 0;
  }
};

/// Where each group starts, given the scan of the marks of their ends.
struct ListGroups
{
  const int* Scanned;
  int* Starts;

  MONGE_DEVICE void operator()(int k) const
  {
    if (k == 0 || this->Scanned[k] > this->Scanned[k - 1])
    {
      this->Starts[this->Scanned[k]] = k;
    }
  }
};

struct Groups
{
  const int* Order;
  const int* Starts;

  MONGE_DEVICE Span Of(int group) const { return { this->Starts[group], this->Starts[group + 1] }; }
};

/// A cell that holds points, and what a potential does there.
struct Voxel
{
  std::int64_t Cell[TreeAxes];
  Span Members;
  double Low;
  double High;
  double SquaredSlope; ///< The largest.
};

struct DescribeVoxels
{
  static constexpr int Grain = 64;
  Lattice Grid;
  Groups Cells;
  const int* Count;
  const double* Potential; ///< It may be null.
  PointsView Slopes;
  Voxel* Out;

  MONGE_DEVICE void operator()(int cell) const
  {
    Voxel voxel{ {}, cell < *this->Count ? this->Cells.Of(cell) : Span(), HUGE_VAL, -HUGE_VAL, 0 };
    for (int d = 0; d < TreeAxes; ++d)
    {
      const bool counts = voxel.Members.Size() > 0 && d < this->Grid.Points.Dimension;
      voxel.Cell[d] = counts ? this->Grid.Index(this->Cells.Order[voxel.Members.Begin], d) : 0;
    }
    for (int k = voxel.Members.Begin; this->Potential != nullptr && k < voxel.Members.End; ++k)
    {
      const int i = this->Cells.Order[k];
      double square = 0;
      for (int d = 0; d < this->Slopes.Dimension; ++d)
      {
        square += Square(this->Slopes.Axis(d)[i]);
      }
      voxel.Low = Lesser(voxel.Low, this->Potential[i]);
      voxel.High = Greater(voxel.High, this->Potential[i]);
      voxel.SquaredSlope = Greater(voxel.SquaredSlope, square);
    }
    this->Out[cell] = voxel;
  }
};

/// For each group, the weighted mean of up to three values, by their offsets from its first
/// point's. With no weights, it takes their sums.
struct Lump
{
  static constexpr int Threads = 32;
  static constexpr int Grain = 32;
  using Scratch = Sums<4>;
  Groups Cells;
  const int*
    GroupOf; ///< For each item. If null, the results lie point after point, with the Masses.
  int Count;
  PointsView Values;
  const double* Weights;
  double* Out;
  double* Masses;

  template <class Team>
  MONGE_DEVICE void operator()(int item, Team& team) const
  {
    const Span members = this->Cells.Of(this->GroupOf != nullptr ? this->GroupOf[item] : item);
    const int axes = this->Values.Dimension;
    double origin[3];
    for (int d = 0; d < 3; ++d)
    {
      origin[d] = d < axes && this->Weights != nullptr
        ? this->Values.Axis(d)[this->Cells.Order[members.Begin]]
        : 0;
    }
    const auto sums = Reduce<Scratch>(team, members,
      [&](int k, Scratch& part)
      {
        const int i = this->Cells.Order[k];
        const double weight = this->Weights != nullptr ? this->Weights[i] : 1;
        for (int d = 0; d < 3; ++d)
        {
          part.Sum[d] += d < axes ? weight * (this->Values.Axis(d)[i] - origin[d]) : 0;
        }
        part.Sum[3] += weight;
      });
    Once(team,
      [&]
      {
        for (int d = 0; d < axes; ++d)
        {
          this->Out[this->GroupOf != nullptr ? ByAxis(d, item, this->Count)
                                             : ByPoint(item, d, axes)] =
            origin[d] + sums.Sum[d] / (this->Weights != nullptr ? sums.Sum[3] : 1);
        }
        if (this->GroupOf == nullptr)
        {
          this->Masses[item] = sums.Sum[3];
        }
      });
  }
};

/// Each point's cell, as the tree of the cells numbers them.
struct NumberCells
{
  const int* Order;
  const int* GroupAt;
  const int* Places;
  int* CellOf;

  MONGE_DEVICE void operator()(int k) const
  {
    this->CellOf[this->Order[k]] = this->Places[this->GroupAt[k]];
  }
};

/// The Sinkhorn step for what a gradient has beyond its cells' sums, plus the cells' own step if
/// that is given. Sum[0] is the former's product with the gradient. Out may be null.
struct StepWithinCells
{
  using Result = Totals;
  const double* Gradient;
  const double* Scaling;
  const double* Weights;
  const int* CellOf;
  const double* CellSums;
  const double* CellMasses;
  const double* CellSteps;
  double* Out;

  MONGE_DEVICE void operator()(int j, Totals& totals) const
  {
    const int cell = this->CellOf[j];
    const double gradient = this->Gradient[j];
    const double step = this->Scaling[j] *
      (gradient - this->Weights[j] / this->CellMasses[cell] * this->CellSums[cell]);
    totals.Sum[0] += step * gradient;
    if (this->Out != nullptr)
    {
      this->Out[j] = step + this->CellSteps[cell];
    }
  }
};

/// Lists the points of each brick at its Destination among those on a spline grid, with their
/// places in it; or, where that is negative, at minus one less that among the loose ones.
struct LayOnGrid
{
  Lattice Bricks;
  int Side;
  Groups Cells;
  const int* GroupAt;
  const int* Destinations;
  int* Indices;
  double* Places;
  int* Loose;
  int* LooseIndex;

  MONGE_DEVICE void operator()(int k) const
  {
    const int i = this->Cells.Order[k];
    const int first = this->Destinations[this->GroupAt[k]];
    const int offset = k - this->Cells.Starts[this->GroupAt[k]];
    this->LooseIndex[i] = -1;
    if (first < 0)
    {
      this->Loose[offset - first - 1] = i;
      return;
    }
    this->Indices[first + offset] = i;
    for (int d = 0; d < this->Bricks.Points.Dimension; ++d)
    {
      const double share = this->Bricks.Points.Axis(d)[i] / this->Bricks.Width -
        static_cast<double>(this->Bricks.Index(i, d));
      this->Places[ByPoint(first + offset, d, this->Bricks.Points.Dimension)] =
        this->Side * Clamp(share, 0.0, 1 - 0x1p-53);
    }
  }
};

/// Ties the loose points' own tree to the cloud.
struct NumberLoose
{
  const int* Loose;
  const int* Order;
  int* Sites;
  int* LooseIndex;

  MONGE_DEVICE void operator()(int k) const
  {
    this->Sites[k] = this->Loose[this->Order[k]];
    this->LooseIndex[this->Sites[k]] = k;
  }
};

using VoxelSteps = StepList<VoxelKeys, MarkVoxelEnds, ListGroups, DescribeVoxels, Lump, NumberCells,
  StepWithinCells, LayOnGrid, NumberLoose>;
}
