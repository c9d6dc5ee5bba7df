// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a block shares out one tile of rows: each thread takes a few rows, and every Lanes-th column
// of a batch that the whole block has staged in shared memory.

#include "Compute/Cuda/Scalar.h"

#include <climits>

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

/// Too few tiles would leave most of a GPU idle. Each is then given to several blocks, which take a
/// part of its columns each, and leave their results for MergeKernel.
struct Splits
{
  int Count = 1;
  double* Results = nullptr; ///< For each part, its values and then its vectors.

  MONGE_DEVICE double* Values(const PairwiseJob& job, int part) const
  {
    return this->Count == 1
      ? job.Values
      : this->Results + static_cast<std::size_t>(part) * job.Rows.Count * (job.Rows.Dimension + 1);
  }

  MONGE_DEVICE double* Vectors(const PairwiseJob& job, int part, int axis) const
  {
    return (this->Count == 1 ? job.Vectors : this->Values(job, part) + job.Rows.Count) +
      static_cast<std::size_t>(axis) * job.Rows.Count;
  }
};

/// The position in one part of a tile's list of column spans.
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
    const int size = this->Left < Batch ? this->Left : Batch;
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
