// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a block shares out one tile of rows: each thread takes a few rows, and every Lanes-th column
// of a batch that the whole block has staged in shared memory.

#include "Compute/Cuda/Scalar.h"

namespace monge::cuda
{
constexpr int TileThreads = 128;
constexpr int ThreadRows = 4;
constexpr int RowGroups = TileRows / ThreadRows;
constexpr int Lanes = TileThreads / RowGroups;
constexpr int Batch = 512;

/// A launch gives this many components of each row's vector, starting at its FirstAxis.
template <int Dimension>
constexpr int WindowAxes = Dimension > 0 ? Dimension : 3;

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

/// The position in a tile's list of column spans.
class Cursor
{
public:
  MONGE_DEVICE Cursor(const PairsView& pairs, const RowTile& tile)
    : Spans(pairs.Columns)
    , Entries(tile.Entries)
  {
  }

  /// Moves past one batch, calling piece(first column, position, count) for each span in it.
  /// Returns the batch's size, which is 0 at the end.
  template <class F>
  MONGE_DEVICE int Advance(const F& piece)
  {
    int count = 0;
    while (count<Batch&& this->Entries.Size()> 0)
    {
      const Span span = this->Spans[this->Entries.Begin];
      const int left = span.Size() - this->Used;
      const int taken = left < Batch - count ? left : Batch - count;
      piece(span.Begin + this->Used, count, taken);
      count += taken;
      this->Used = taken == left ? 0 : this->Used + taken;
      this->Entries.Begin += taken == left ? 1 : 0;
    }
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
  int Used = 0;
};

/// Two phases: adds part(thread, r) over the lanes, in order, and calls use(row in tile, total).
template <class Block, class Part, class Use>
MONGE_DEVICE void SumLanes(
  Block& block, double (&scratch)[Lanes][TileRows], const Part& part, const Use& use)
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
