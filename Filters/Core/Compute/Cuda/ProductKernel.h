// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/FloatPair.h"
#include "Compute/Cuda/Tiling.h"

namespace monge::gpu
{
/// SoftMinJob and KernelSumJob above three dimensions, as two tiled matrix products with the pair's
/// formula between them: one gives a batch's squared distances, and the other takes its weights to
/// the vectors. Each pair is taken once. A block has a tile and a split.
template <class Real, class Task>
struct ProductKernel
{
  static constexpr int Threads = TileThreads;
  static constexpr bool Soft = std::is_same_v<Task, SoftMinJob>;
  static constexpr int ThreadColumns = 4;
  static constexpr int Columns = Lanes * ThreadColumns;
  static constexpr int Axes = Lanes; ///< At a time.

  struct Shared
  {
    WideOf<Real> X[Axes][TileRows]; ///< A tile may straddle clusters that lie far apart.
    WideOf<Real> Y[Axes][Columns + 1];
    Real Weights[Columns][TileRows];
    double Scratch[Lanes][TileRows];
    double Peaks[TileRows];
    double Factors[TileRows]; ///< On the sums so far.
    int Ids[Columns];
  };

  struct Pairs
  {
    double Terms[ThreadRows][ThreadColumns]; ///< Squares, and then exponents.
    double Sum[ThreadRows];
  };

  Task Job;
  Splits Parts;
  double Unit; ///< One over the blur, or over the kernel's scale.

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const RowTile tile = this->Parts.TileOf(this->Job, block.Index());
    if (tile.Entries.Size() == 0)
    {
      return;
    }
    const int axes = this->Job.Vectors != nullptr ? this->Job.Rows.Dimension : 0;
    typename Block::template PerThread<Pairs> pairs;
    block.ForEachThread(
      [&](int thread)
      {
        pairs[thread] = {};
        if (thread < TileRows)
        {
          shared.Peaks[thread] = -HUGE_VAL;
          shared.Factors[thread] = 1;
        }
        for (int d = thread / TileRows; d < axes && thread % TileRows < tile.Rows.Size();
             d += Threads / TileRows)
        {
          this->Parts.Out(this->Job, block.Index(), d)[thread % TileRows] = 0;
        }
      });

    for (Cursor<Columns> cursor(
           this->Job.Pairs, tile, block.Index() % this->Parts.Count, this->Parts.Count);
         ;)
    {
      const int count =
        cursor.Stage(block, [&](int /*thread*/, int j, int column) { shared.Ids[j] = column; });
      if (count == 0)
      {
        break;
      }
      for (int first = 0; first < this->Job.Rows.Dimension; first += Axes)
      {
        this->StageAxes(block, shared, tile, count, first);
        block.ForEachThread(
          [&](int thread) { AddSquares(thread, shared, first == 0, pairs[thread]); });
      }
      if constexpr (Soft)
      {
        this->RaisePeaks(block, shared, count, pairs);
      }
      block.ForEachThread([&](int thread) { this->Weigh(thread, shared, count, pairs[thread]); });
      for (int first = 0; first < axes; first += Axes)
      {
        this->StageAxes(block, shared, tile, count, first);
        block.ForEachThread(
          [&](int thread)
          {
            if (const int d = first + thread / RowGroups; d < axes)
            {
              AddMoments(
                thread, shared, tile.Rows.Size(), this->Parts.Out(this->Job, block.Index(), d));
            }
          });
      }
    }

    SumLanes(
      block, shared.Scratch, [&](int thread, int r) { return pairs[thread].Sum[r]; },
      [&](int i, double sum)
      {
        shared.Factors[i] = Soft ? 1 / (this->Unit * sum) : -this->Unit;
        if constexpr (Soft)
        {
          sum =
            sum == 0 ? HUGE_VAL : -(shared.Peaks[i] + std::log2(sum)) * (Ln2 * this->Job.Epsilon);
        }
        if (i < tile.Rows.Size())
        {
          this->Parts.Out(this->Job, block.Index(), -1)[i] = sum;
        }
      });
    block.ForEachThread(
      [&](int thread)
      {
        for (int d = thread / TileRows; d < axes && thread % TileRows < tile.Rows.Size();
             d += Threads / TileRows)
        {
          this->Parts.Out(this->Job, block.Index(), d)[thread % TileRows] *=
            shared.Factors[thread % TileRows];
        }
      });
  }

private:
  static MONGE_DEVICE int Slot(int thread, int r) { return thread % RowGroups * ThreadRows + r; }
  static MONGE_DEVICE int ColumnOf(int thread, int c)
  {
    return thread / RowGroups * ThreadColumns + c;
  }

  /// As offsets from the tile's anchor, and padded with zeros.
  template <class Block>
  MONGE_DEVICE void StageAxes(
    Block& block, Shared& shared, const RowTile& tile, int count, int first) const
  {
    const auto offset = [&](const PointsView& points, int i, int d)
    {
      return Widen<Real>(d < points.Dimension
          ? this->Unit * (points.Axis(d)[i] - this->Job.Rows.Axis(d)[Anchor(tile.Rows)])
          : 0);
    };
    block.ForEachThread(
      [&](int thread)
      {
        for (int k = thread; k < Axes * TileRows; k += Threads)
        {
          shared.X[k / TileRows][k % TileRows] = offset(this->Job.Rows,
            Lesser(tile.Rows.Begin + k % TileRows, tile.Rows.End - 1), first + k / TileRows);
        }
        for (int k = thread; k < Axes * Columns; k += Threads)
        {
          shared.Y[k / Columns][k % Columns] = k % Columns < count
            ? offset(this->Job.Columns, shared.Ids[k % Columns], first + k / Columns)
            : WideOf<Real>{};
        }
      });
  }

  static MONGE_DEVICE void AddSquares(int thread, const Shared& shared, bool afresh, Pairs& pairs)
  {
    Real squares[ThreadRows * ThreadColumns] = {};
    for (int d = 0; d < Axes; ++d)
    {
      MONGE_UNROLL
      for (int k = 0; k < ThreadRows * ThreadColumns; ++k)
      {
        const Real gap = Gap(shared.X[d][Slot(thread, k / ThreadColumns)],
          shared.Y[d][ColumnOf(thread, k % ThreadColumns)]);
        squares[k] += gap * gap;
      }
    }
    MONGE_UNROLL
    for (int k = 0; k < ThreadRows * ThreadColumns; ++k)
    {
      double& term = pairs.Terms[k / ThreadColumns][k % ThreadColumns];
      term = (afresh ? 0 : term) + squares[k];
    }
  }

  template <class Block, class AllPairs>
  MONGE_DEVICE void RaisePeaks(Block& block, Shared& shared, int count, AllPairs& pairs) const
  {
    block.ForEachThread(
      [&](int thread)
      {
        MONGE_UNROLL
        for (int r = 0; r < ThreadRows; ++r)
        {
          double highest = -HUGE_VAL;
          MONGE_UNROLL
          for (int c = 0; c < ThreadColumns; ++c)
          {
            double& term = pairs[thread].Terms[r][c];
            const int j = ColumnOf(thread, c);
            term = j < count
              ? Log2E * (this->Unit * this->Unit * this->Job.Heights[shared.Ids[j]] - term / 2)
              : -HUGE_VAL;
            highest = Max(highest, term);
          }
          shared.Scratch[thread / RowGroups][Slot(thread, r)] = highest;
        }
      });
    block.ForEachThread(
      [&](int thread)
      {
        if (thread < TileRows)
        {
          double peak = shared.Peaks[thread];
          for (const auto& lane : shared.Scratch)
          {
            peak = Max(peak, lane[thread]);
          }
          shared.Factors[thread] = Exp2(shared.Peaks[thread] - peak);
          shared.Peaks[thread] = peak;
        }
      });
  }

  MONGE_DEVICE void Weigh(int thread, Shared& shared, int count, Pairs& pairs) const
  {
    MONGE_UNROLL
    for (int r = 0; r < ThreadRows; ++r)
    {
      Real sum = 0;
      MONGE_UNROLL
      for (int c = 0; c < ThreadColumns; ++c)
      {
        const int j = ColumnOf(thread, c);
        Real value = 0;
        Real weight = 0;
        if constexpr (Soft)
        {
          value = weight =
            Exp2(static_cast<Real>(pairs.Terms[r][c] - shared.Peaks[Slot(thread, r)]));
        }
        else if (j < count)
        {
          const auto charge = static_cast<Real>(this->Job.Charges[shared.Ids[j]]);
          EvaluateAnyProfile(this->Job.Kernel.Shape,
            static_cast<Real>(pairs.Terms[r][c] + this->Job.Kernel.Smoothing), value, weight);
          value *= charge;
          weight *= charge;
        }
        sum += value;
        shared.Weights[j][Slot(thread, r)] = weight;
      }
      pairs.Sum[r] = pairs.Sum[r] * shared.Factors[Slot(thread, r)] + sum;
    }
  }

  /// The thread's lane is its axis.
  static MONGE_DEVICE void AddMoments(int thread, const Shared& shared, int rows, double* out)
  {
    const int d = thread / RowGroups;
    Real moments[ThreadRows] = {};
    for (int j = 0; j < Columns; ++j)
    {
      MONGE_UNROLL
      for (int r = 0; r < ThreadRows; ++r)
      {
        moments[r] +=
          shared.Weights[j][Slot(thread, r)] * Gap(shared.Y[d][j], shared.X[d][Slot(thread, r)]);
      }
    }
    MONGE_UNROLL
    for (int r = 0; r < ThreadRows; ++r)
    {
      if (const int i = Slot(thread, r); i < rows)
      {
        out[i] = out[i] * shared.Factors[i] + moments[r];
      }
    }
  }
};
}
