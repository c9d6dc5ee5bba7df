// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps around the jobs of multilevel summation: an octree's sort, and the way to and from its
// order.

#include "Compute/LatticeJobs.h"
#include "Compute/SortJob.h"
#include "Compute/Step.h"

namespace monge::op
{
/// Copies a measure in among signed charges, which lie by axis and in three dimensions.
struct PlaceCharges
{
  MeasureView From;
  double Sign;
  int First;
  int Count;
  double* Charges; ///< Three coordinates and the charge.

  MONGE_DEVICE void operator()(int i) const
  {
    for (int d = 0; d < 3; ++d)
    {
      this->Charges[ByAxis(d, this->First + i, this->Count)] =
        d < this->From.Dimension ? this->From.Point(i)[d] : 0;
    }
    this->Charges[ByAxis(3, this->First + i, this->Count)] = this->Sign * this->From.Weights[i];
  }
};

/// High is the largest coordinate of those charges, without its sign, and Sum[0] their sum of
/// squares.
struct SurveyCharges
{
  using Result = Totals;
  PointsView Charges;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    for (int d = 0; d < 3; ++d)
    {
      totals.Bound(fabs(this->Charges.Axis(d)[i]));
    }
    totals.Sum[0] += Square(this->Charges.Axis(3)[i]);
  }
};

/// The levels that a key holds.
constexpr int KeyLevels = 10;

/// Morton keys of the lowest bits of floor(Factor x). A later pass puts each point's rank under the
/// earlier keys before them.
struct MortonKeys
{
  PointsView Points;
  double Factor;
  const int* Ranks; ///< Null in the first pass, which also numbers the points.
  SortKey* Keys;
  int* Order;

  MONGE_DEVICE void operator()(int k) const
  {
    const int i = this->Ranks != nullptr ? this->Order[k] : k;
    SortKey key =
      this->Ranks != nullptr ? static_cast<SortKey>(this->Ranks[k]) << 3 * KeyLevels : 0;
    for (int d = 0; d < 3; ++d)
    {
      const double place = this->Factor * this->Points.Axis(d)[i];
      const auto whole = static_cast<std::int64_t>(place);
      SortKey bits = static_cast<SortKey>(whole - (static_cast<double>(whole) > place ? 1 : 0)) &
        ((1U << KeyLevels) - 1);
      bits = (bits | bits << 16) & 0x030000FF;
      bits = (bits | bits << 8) & 0x0300F00F;
      bits = (bits | bits << 4) & 0x030C30C3;
      key |= ((bits | bits << 2) & 0x09249249) << d;
    }
    this->Keys[k] = key;
    this->Order[k] = i;
  }
};

/// Marks the last of each run of equal keys.
struct MarkKeyEnds
{
  const SortKey* Keys;
  int Count;
  int* Marks;

  MONGE_DEVICE void operator()(int k) const
  {
    this->Marks[k] = k + 1 < this->Count && this->Keys[k] != this->Keys[k + 1] ? 1 : 0;
  }
};

/// Where each of a box's eight octants ends.
struct FindOctants
{
  static constexpr int Grain = 512;
  const SortKey* Keys;
  const Span* Boxes;
  int Shift;
  int* Ends;

  MONGE_DEVICE void operator()(int item) const
  {
    const Span box = this->Boxes[item / 8];
    this->Ends[item] = PartitionPoint(box.Begin, box.End,
      [&](int k) { return static_cast<int>(this->Keys[k] >> this->Shift & 7) <= item % 8; });
  }
};

/// Adds windows to their bricks. A cover is eight times a piece plus a corner of its window, and
/// those of one brick are linked in rising order. The first of a wave adds them all.
struct MergeWindows
{
  static constexpr int Threads = 128;
  static constexpr int Grain = 32;
  using Scratch = int;
  const lattice::Piece* Pieces;
  const Span* Links; ///< The cover before, or -1; and the next, or a number past all.
  Span Wave;         ///< In covers.
  const double* Windows;
  double* Bricks;

  template <class Team>
  MONGE_DEVICE void operator()(int item, Team& team) const
  {
    const int first = this->Wave.Begin + item;
    const int brick = this->Pieces[first / 8].Bricks[first % 8];
    if (brick < 0 || this->Links[first].Begin >= this->Wave.Begin)
    {
      return;
    }
    for (int cover = first; cover < this->Wave.End; cover = this->Links[cover].End)
    {
      const double* window =
        this->Windows + std::ptrdiff_t{ (cover - this->Wave.Begin) / 8 } * lattice::WindowSize;
      team.For({ 0, lattice::Side * lattice::Side },
        [&](int row)
        {
          double* __restrict to =
            this->Bricks + ByPoint(brick, row * lattice::Side, lattice::BrickSize);
          const double* __restrict from =
            window + lattice::InWindow(cover % 8, row * lattice::Side);
          for (int x = 0; x < lattice::Side; ++x)
          {
            to[x] += from[x];
          }
        });
    }
  }
};

/// The forces at the first Rows of the charges, in their own order. Sum[0] is the energy.
struct UnsortForces
{
  using Result = Totals;
  PointsView Sums;
  const double* Charges;
  const int* Order;
  int Rows;
  int Dimension;
  double* Forces;

  MONGE_DEVICE void operator()(int k, Totals& totals) const
  {
    totals.Sum[0] += this->Charges[k] * this->Sums.Axis(3)[k];
    for (int d = 0; this->Order[k] < this->Rows && d < this->Dimension; ++d)
    {
      this->Forces[ByPoint(this->Order[k], d, this->Dimension)] = this->Sums.Axis(d)[k];
    }
  }
};

using OctreeSteps = StepList<PlaceCharges, SurveyCharges, MortonKeys, MarkKeyEnds, FindOctants,
  MergeWindows, UnsortForces>;
}
