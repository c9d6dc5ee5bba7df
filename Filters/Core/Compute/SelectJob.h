// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Tiles.h"

namespace monge
{
/// A plane above the heights of a node's points: height <= Offset + Slope . y.
struct AffineBound
{
  double Slope[TreeAxes] = {};
  double Offset = 0;
};

/// Writes a tile's spans of columns, which come in rising order, into a fixed room. When that is
/// full the narrowest gaps are closed, so a list never lacks a column, and needs no count first.
class SpanWriter
{
public:
  SpanWriter() = default;
  MONGE_PORTABLE SpanWriter(Span* room, int capacity)
    : Spans(room)
    , Capacity(capacity)
  {
  }

  MONGE_DEVICE void Add(Span span)
  {
    while (this->Count == this->Capacity)
    {
      this->Gap = Greater(TileRows / 2, this->Gap + this->Gap / 2);
      this->Count = 0;
      for (int k = 0; k < this->Capacity; ++k)
      {
        this->Append(this->Spans[k]);
      }
    }
    this->Append(span);
  }

  MONGE_PORTABLE int Size() const { return this->Count; }

private:
  MONGE_DEVICE void Append(Span span)
  {
    if (this->Count > 0 && span.Begin - this->Spans[this->Count - 1].End <= this->Gap)
    {
      this->Spans[this->Count - 1].End = span.End;
    }
    else
    {
      this->Spans[this->Count++] = span;
    }
  }

  Span* Spans = nullptr;
  int Capacity = 0; ///< At least 2.
  int Count = 0;
  int Gap = 0;
};

/// The choice of tile pairs that Pruner describes, in two or three dimensions.
struct SelectJob
{
  PointsView Rows;
  PointsView Columns;
  const TreeNode* Nodes;
  int NodeCount;
  AffineBound* Bounds; ///< The job sets their offsets.
  const double* Heights;
  double Depth;
  const double* Rivals; ///< See Pruner. It may be null.
  const int* IsWanted;  ///< If this points to 0, the job does nothing.
  Stripes Own;          ///< The tiles of other ranks get no columns.
  RowTile* Tiles;       ///< One for each TileRows rows.
  Span* Spans;          ///< Capacity for each tile.
  int Capacity;

  MONGE_PORTABLE int TileCount() const { return (this->Rows.Count + TileRows - 1) / TileRows; }

  MONGE_PORTABLE Span RowsOf(int tile) const
  {
    return { tile * TileRows, Lesser((tile + 1) * TileRows, this->Rows.Count) };
  }

  MONGE_DEVICE bool IsSkipped() const { return this->IsWanted != nullptr && *this->IsWanted == 0; }

  MONGE_DEVICE SpanWriter Open(int tile) const
  {
    return { this->Spans + std::ptrdiff_t{ tile } * this->Capacity, this->Capacity };
  }

  MONGE_DEVICE void Close(int tile, const SpanWriter& spans) const
  {
    const int first = tile * this->Capacity;
    this->Tiles[tile] = { this->RowsOf(tile), { first, first + spans.Size() } };
  }
};
}
