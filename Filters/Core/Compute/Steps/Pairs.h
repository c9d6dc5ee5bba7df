// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps around the choice of tile pairs, and around a soft-minimum over them.

#include "Compute/Step.h"

namespace monge::op
{
/// Every tile of rows meets the one span of all columns.
struct PairAll
{
  int Rows;
  int Columns;
  Stripes Own;
  RowTile* Tiles;
  Span* Spans;

  MONGE_DEVICE void operator()(int tile) const
  {
    const Span rows{ tile * TileRows, Lesser((tile + 1) * TileRows, this->Rows) };
    this->Tiles[tile] = { rows, { 0, this->Own.Has(rows.Begin) ? 1 : 0 } };
    if (tile == 0)
    {
      this->Spans[0] = { 0, this->Columns };
    }
  }
};

/// Sum[0] is the number of pairs.
struct CountPairs
{
  static constexpr int Grain = 512;
  using Result = Totals;
  PairsView Pairs;

  MONGE_DEVICE void operator()(int index, Totals& totals) const
  {
    const RowTile tile = this->Pairs.Tiles[index];
    int columns = 0;
    for (int entry = tile.Entries.Begin; entry < tile.Entries.End; ++entry)
    {
      columns += this->Pairs.Columns[entry].Size();
    }
    totals.Sum[0] += 1.0 * tile.Rows.Size() * columns;
  }
};

/// Whether heights, and the rivals if there are any, have drifted past a margin.
struct JudgeDrift
{
  const Totals* Heights;
  const Totals* Rivals;
  double Margin;
  int* IsStale;

  MONGE_DEVICE void operator()(int /*item*/) const
  {
    const double rise = this->Rivals != nullptr ? this->Rivals->High : -HUGE_VAL;
    *this->IsStale =
      this->Heights->High + Greater(-this->Heights->Low, rise) <= this->Margin ? 0 : 1;
  }
};

/// Out = In, unless there is a condition and it is 0.
struct CopyIf
{
  static constexpr int Grain = 16384;
  const int* Condition;
  const double* In;
  double* Out;

  MONGE_DEVICE void operator()(int i) const
  {
    if (this->Condition == nullptr || *this->Condition != 0)
    {
      this->Out[i] = this->In[i];
    }
  }
};

/// In points. Half a tile bounds more tightly, and still fills a SIMD register.
constexpr int PruningLeafSize = 16;

/// Lists the leaves of a tree by their place among the points.
struct ListLeaves
{
  const TreeNode* Nodes;
  int* Leaves;

  MONGE_DEVICE void operator()(int index) const
  {
    const TreeNode& node = this->Nodes[index];
    if (node.Left == 0 && node.Range.Size() > 0)
    {
      this->Leaves[node.Range.Begin / PruningLeafSize] = index;
    }
  }
};

struct Box
{
  double Low[TreeAxes] = { HUGE_VAL, HUGE_VAL, HUGE_VAL };
  double High[TreeAxes] = { -HUGE_VAL, -HUGE_VAL, -HUGE_VAL };

  template <class Other>
  MONGE_PORTABLE void Merge(const Other& other)
  {
    for (int d = 0; d < TreeAxes; ++d)
    {
      this->Low[d] = Lesser(this->Low[d], other.Low[d]);
      this->High[d] = Greater(this->High[d], other.High[d]);
    }
  }

  MONGE_PORTABLE double Diagonal() const
  {
    return sqrt(Square(this->High[0] - this->Low[0]) + Square(this->High[1] - this->Low[1]) +
      Square(this->High[2] - this->Low[2]));
  }
};

struct LeafBoxes
{
  const TreeNode* Nodes;
  const int* Leaves;

  MONGE_DEVICE void Add(Span points, Box& box) const
  {
    for (int leaf = points.Begin / PruningLeafSize; leaf * PruningLeafSize < points.End; ++leaf)
    {
      box.Merge(this->Nodes[this->Leaves[leaf]]);
    }
  }
};

/// Parts tiles by the product of the diagonals of their rows and of the columns that they meet.
struct PartByWidth
{
  static constexpr int Threads = 32;
  using Scratch = Box;
  const int* Condition; ///< As CopyIf's.
  PairsView Pairs;
  LeafBoxes Rows;
  LeafBoxes Columns;
  double LargestProduct;
  RowTile* Narrow;
  RowTile* Wide;

  template <class Team>
  MONGE_DEVICE void operator()(int index, Team& team) const
  {
    if (this->Condition != nullptr && *this->Condition == 0)
    {
      return;
    }
    const RowTile tile = this->Pairs.Tiles[index];
    const auto met = Reduce<Box>(team, tile.Entries,
      [&](int entry, Box& box) { this->Columns.Add(this->Pairs.Columns[entry], box); });
    Once(team,
      [&]
      {
        Box own;
        this->Rows.Add(tile.Rows, own);
        const bool narrow = own.Diagonal() * met.Diagonal() <= this->LargestProduct;
        this->Narrow[index] = { tile.Rows, narrow ? tile.Entries : Span() };
        this->Wide[index] = { tile.Rows, narrow ? Span() : tile.Entries };
      });
  }
};

struct Logarithms
{
  const double* In;
  double* Out;

  MONGE_DEVICE void operator()(int i) const { this->Out[i] = log(this->In[i]); }
};

using PairSteps =
  StepList<PairAll, CountPairs, JudgeDrift, CopyIf, ListLeaves, PartByWidth, Logarithms>;
}
