// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the back ends' jobs share. A job is plain data, and all its pointers are to the back end's
// memory. Vectors per point are stored by axis: value d of point i of n is at d * n + i.

#include "Compute/Portable.h"

#include <cstddef>

namespace monge
{
/// The most rows in a tile.
constexpr int TileRows = 32;
/// Ranks take rows in stripes of this many, in turn.
constexpr int RowStripe = 8 * TileRows;
/// Trees sort and bound the first three coordinates; any further ones are only compared.
constexpr int TreeAxes = 3;
/// A tree over 2^31 points is shallower than this.
constexpr int TreeDepth = 40;

constexpr double Ln2 = 0.693147180559945309417;
constexpr double Log2E = 1.442695040888963407360;

/// The indices [Begin, End).
struct Span
{
  int Begin = 0;
  int End = 0;

  MONGE_PORTABLE int Size() const { return this->End - this->Begin; }
};

/// The rows of one rank.
struct Stripes
{
  int Rank = 0;
  int Ranks = 1;

  MONGE_PORTABLE bool Has(int row) const { return row / RowStripe % this->Ranks == this->Rank; }
};

struct TreeNode
{
  Span Range;
  int Left = 0; ///< The children are Left and Left + 1. A leaf has 0.
  double Low[TreeAxes] = {};
  double High[TreeAxes] = {};
};

struct PointsView
{
  const double* Values = nullptr;
  int Count = 0;
  int Dimension = 0; ///< At least 2.

  MONGE_PORTABLE const double* Axis(int d) const
  {
    return this->Values + static_cast<std::size_t>(d) * this->Count;
  }
};

/// A measure in a back end's memory, in its own order. Unlike all else, it lies point after point.
struct MeasureView
{
  const double* Positions = nullptr;
  const double* Weights = nullptr;
  int Count = 0;
  int Dimension = 0;

  MONGE_PORTABLE const double* Point(int i) const
  {
    return this->Positions + static_cast<std::size_t>(i) * this->Dimension;
  }
};

/// The place of value d of point i, among `count` vectors that are stored by axis.
MONGE_PORTABLE std::size_t ByAxis(int d, int i, int count)
{
  return static_cast<std::size_t>(d) * count + i;
}

/// The same among vectors that are stored point after point.
MONGE_PORTABLE std::size_t ByPoint(int i, int d, int dimension)
{
  return static_cast<std::size_t>(i) * dimension + d;
}

/// A tile of rows, and which entries of a list of column spans it meets.
struct RowTile
{
  Span Rows;
  Span Entries;
};

/// The pairs that a reduction visits. Tiles do not overlap. Rows in none, or in one with no
/// entries, are left untouched.
struct PairsView
{
  const RowTile* Tiles = nullptr;
  int TileCount = 0;
  const Span* Columns = nullptr;
  double PairCount = 0;     ///< Or more. It decides how the work is cut up.
  bool OwnRowsOnly = false; ///< The tiles cover this rank's Stripes, and the others' do the rest.
};

struct PairwiseJob
{
  PointsView Rows;
  PointsView Columns;
  PairsView Pairs;
  bool Single = false;       ///< Pair terms in float. Totals are always kept in double.
  double* Values = nullptr;  ///< One result per row.
  double* Vectors = nullptr; ///< One vector per row, or null if they are not wanted.
};
}
