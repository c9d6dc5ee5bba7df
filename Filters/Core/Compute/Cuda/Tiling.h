// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a block shares out one tile of rows: each thread takes a few rows, and every Lanes-th column
// of a batch that the whole block has staged in shared memory.

#include "Compute/Cuda/Scalar.h"

#include <climits>

namespace monge::gpu
{
constexpr int TileThreads = 128;
constexpr int ThreadRows = 4;
constexpr int RowGroups = TileRows / ThreadRows;
constexpr int Lanes = TileThreads / RowGroups;
constexpr int Batch = 512;

/// A staged column. One aligned load fetches it.
template <class Real>
struct alignas(4 * sizeof(Real)) Column
{
  Real W[3];
  Real Value;
};

/// The r-th row of a thread. A short tile repeats its last row.
MONGE_DEVICE int RowOf(const RowTile& tile, int thread, int r)
{
  const int row = tile.Rows.Begin + thread % RowGroups * ThreadRows + r;
  return row < tile.Rows.End ? row : tile.Rows.End - 1;
}

/// The tiles of one launch. Too few would leave most of a GPU idle. Each is then given to several
/// blocks, which take a part of its columns each, and leave their results for MergeKernel.
struct Splits
{
  int Count = 1;
  int FirstTile = 0;
  double* Results = nullptr; ///< For each block, its values and then its vectors.

  MONGE_DEVICE RowTile TileOf(const PairwiseJob& job, int block) const
  {
    return job.Pairs.Tiles[this->FirstTile + block / this->Count];
  }

  /// Where a block's rows have a component of their vectors, or for -1 their values.
  MONGE_DEVICE double* Out(const PairwiseJob& job, int block, int axis) const
  {
    if (this->Count > 1)
    {
      return this->Results + ByPoint(block, axis + 1, job.Rows.Dimension + 1) * TileRows;
    }
    return (axis < 0 ? job.Values : job.Vectors + ByAxis(axis, 0, job.Rows.Count)) +
      this->TileOf(job, block).Rows.Begin;
  }
};

/// The position in one part of a tile's list of column spans.
template <int Size = Batch>
class Cursor
{
public:
  MONGE_DEVICE Cursor(const PairsView& pairs, const RowTile& tile, int part, int parts)
    : Spans(pairs.Columns)
    , Entries(tile.Entries)
  {
    if (parts > 1)
    {
      int total = 0;
      for (int entry = tile.Entries.Begin; entry < tile.Entries.End; ++entry)
      {
        total += this->Spans[entry].Size();
      }
      this->Left = (total + parts - 1) / parts;
      this->Used = part * this->Left;
      while (this->Entries.Size() > 0 && this->Used >= this->Spans[this->Entries.Begin].Size())
      {
        this->Used -= this->Spans[this->Entries.Begin++].Size();
      }
    }
  }

  /// Moves past one batch, calling piece(first column, position, count) for each span in it.
  /// Returns the batch's size, which is 0 at the end.
  template <class F>
  MONGE_DEVICE int Advance(const F& piece)
  {
    int count = 0;
    const int size = Lesser(this->Left, Size);
    while (this->Entries.Size() > 0 && count < size)
    {
      const Span span = this->Spans[this->Entries.Begin];
      const int left = span.Size() - this->Used;
      const int taken = left < size - count ? left : size - count;
      piece(span.Begin + this->Used, count, taken);
      count += taken;
      this->Used = taken == left ? 0 : this->Used + taken;
      this->Entries.Begin += taken == left ? 1 : 0;
    }
    this->Left -= count;
    return count;
  }

  /// One phase: calls stage(thread, position, column) for each column of the next batch.
  template <class Block, class F>
  MONGE_DEVICE int Stage(Block& block, const F& stage)
  {
    block.ForEachThread(
      [&](int thread)
      {
        Cursor ahead = *this;
        ahead.Advance(
          [&](int column, int position, int count)
          {
            for (int k = (thread - position) & (TileThreads - 1); k < count; k += TileThreads)
            {
              stage(thread, position + k, column + k);
            }
          });
      });
    return this->Advance([](int /*column*/, int /*position*/, int /*count*/) {});
  }

private:
  const Span* Spans;
  Span Entries;
  int Used = 0; ///< Of the first span.
  int Left = INT_MAX;
};

/// Two phases: adds part(thread, r) over the lanes, in order, and calls use(row in tile, total).
template <class Block, class Real, class Part, class Use>
MONGE_DEVICE void SumLanes(
  Block& block, Real (&scratch)[Lanes][TileRows], const Part& part, const Use& use)
{
  block.ForEachThread(
    [&](int thread)
    {
      MONGE_UNROLL
      for (int r = 0; r < ThreadRows; ++r)
      {
        scratch[thread / RowGroups][thread % RowGroups * ThreadRows + r] = part(thread, r);
      }
    });
  block.ForEachThread(
    [&](int thread)
    {
      if (thread < TileRows)
      {
        double total = 0;
        for (const auto& lane : scratch)
        {
          total += lane[thread];
        }
        use(thread, total);
      }
    });
}
}
