// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// SoftMinJob in two or three dimensions, with a block per tile and split. Lengths are scaled so
// that a pair's exponent is Height - |x - y|^2, in bits.

#include "Compute/Cuda/FloatPair.h"
#include "Compute/Cuda/Tiling.h"

namespace monge::gpu
{
MONGE_PORTABLE double UnitsPerLength(const SoftMinJob& job)
{
  return std::sqrt(Log2E / 2 / job.Epsilon);
}

/// A column in those units, from the middle row.
struct alignas(16) PairedColumn
{
  FloatPair Y[3];
  FloatPair Height;
};

/// The only double arithmetic that a float soft-minimum does for each column is here, once a job.
struct PairColumns
{
  SoftMinJob Job;
  double Unit;
  PairedColumn* Out;

  MONGE_DEVICE double Scaled(const PointsView& points, int i, int d) const
  {
    return this->Unit * (points.Axis(d)[i] - this->Job.Rows.Axis(d)[this->Job.Rows.Count / 2]);
  }

  MONGE_DEVICE void operator()(int j) const
  {
    PairedColumn column{};
    for (int d = 0; d < 3; ++d)
    {
      column.Y[d] =
        FloatPair::Of(d < this->Job.Rows.Dimension ? this->Scaled(this->Job.Columns, j, d) : 0);
    }
    column.Height = FloatPair::Of(2 * this->Unit * this->Unit * this->Job.Heights[j]);
    this->Out[j] = column;
  }
};

/// In float, it takes the large terms of Staging.h as FloatPairs: a column's on the thread that
/// stages it, and a row's on one warp for the whole block.
template <class Real, int Dimension, bool WithVectors>
struct SoftMinKernel
{
  static constexpr int Threads = TileThreads;
  static constexpr bool Single = std::is_same_v<Real, float>;
  static constexpr int Groups = 8;
  static constexpr int Unrolling = Single ? 4 : 1;
  using Wide = WideOf<Real>;

  struct Shared
  {
    Column<Real> Columns[Batch];
    Wide Heights[Single ? Batch : 1];
    int Ids[Single ? Batch : 1];
    Real Tops[Groups];
    Real Scratch[Lanes][TileRows];
    Wide Peaks[Lanes][TileRows];
    Wide X[Dimension][TileRows];
    Wide Terms[TileRows];
    Real Reaches[Dimension][TileRows]; ///< From each row to the batch's anchor.
    double RowTotal[TileRows];
  };

  /// Sum and Moment are in units of 2^Peak.
  struct Rows
  {
    Real U[ThreadRows][Dimension];
    Wide Peak[ThreadRows];
    Wide Sum[ThreadRows];
    Wide Moment[ThreadRows][Dimension];
    bool HasPeaks;
  };

  SoftMinJob Job;
  Splits Parts;
  double Unit;
  const PairedColumn* Paired; ///< If Single.

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const RowTile tile = this->Parts.TileOf(this->Job, block.Index());
    if (tile.Entries.Size() == 0)
    {
      return;
    }
    const int center = tile.Rows.Size() / 2;
    block.ForEachThread(
      [&](int thread)
      {
        if (const int d = thread / TileRows; d < Dimension)
        {
          const int row = Lesser(tile.Rows.Begin + thread % TileRows, tile.Rows.End - 1);
          if constexpr (Single)
          {
            shared.X[d][thread % TileRows] = FloatPair::Of(
              PairColumns{ this->Job, this->Unit, nullptr }.Scaled(this->Job.Rows, row, d));
          }
          else
          {
            shared.X[d][thread % TileRows] = this->Job.Rows.Axis(d)[row];
          }
        }
      });
    typename Block::template PerThread<Rows> rows;
    block.ForEachThread(
      [&](int thread)
      {
        rows[thread] = {};
        MONGE_UNROLL
        for (int k = 0; k < ThreadRows * Dimension; ++k)
        {
          const Wide* x = shared.X[k % Dimension];
          const Wide own = x[Slot(thread, k / Dimension)];
          if constexpr (Single)
          {
            rows[thread].U[k / Dimension][k % Dimension] = 2 * Gap(own, x[center]);
          }
          else
          {
            rows[thread].U[k / Dimension][k % Dimension] = own;
          }
        }
      });

    for (Cursor<> cursor(
           this->Job.Pairs, tile, block.Index() % this->Parts.Count, this->Parts.Count);
         ;)
    {
      const int count = cursor.Stage(
        block, [&](int /*thread*/, int j, int column) { this->Stage(shared, center, j, column); });
      if (count == 0)
      {
        break;
      }
      if constexpr (Single)
      {
        this->Center(block, shared, center, count);
      }
      block.ForEachThread([&](int thread) { this->Consume(thread, shared, count, rows[thread]); });
    }
    this->Finish(block, shared, tile, rows);
  }

private:
  static MONGE_DEVICE int Slot(int thread, int r) { return thread % RowGroups * ThreadRows + r; }

  static MONGE_DEVICE Wide Widened(Real x)
  {
    if constexpr (Single)
    {
      return { x, 0 };
    }
    else
    {
      return x;
    }
  }

  static MONGE_DEVICE Wide Times(Wide x, Real factor)
  {
    if constexpr (Single)
    {
      return { x.High * factor, x.Low * factor };
    }
    else
    {
      return x * factor;
    }
  }

  MONGE_DEVICE void Stage(Shared& shared, int center, int j, int column) const
  {
    if constexpr (Single)
    {
      const PairedColumn y = this->Paired[column];
      FloatPair height = y.Height;
      for (int d = 0; d < Dimension; ++d)
      {
        height = height - Squared(y.Y[d] - shared.X[d][center]);
      }
      shared.Heights[j] = height;
      shared.Ids[j] = column;
    }
    else
    {
      shared.Columns[j].Value = 2 * this->Unit * this->Unit * this->Job.Heights[column];
      for (int d = 0; d < Dimension; ++d)
      {
        shared.Columns[j].W[d] = this->Job.Columns.Axis(d)[column];
      }
    }
  }

  /// Takes the batch's columns as offsets from one of them, and their terms from the highest.
  template <class Block>
  MONGE_DEVICE void Center(Block& block, Shared& shared, int center, int count) const
  {
    // Terms may be too large for a float to tell apart, so they are compared as offsets from one.
    const FloatPair base = shared.Heights[count / 2];
    float* partial = &shared.Scratch[0][0];
    block.ForEachThread(
      [&](int thread)
      {
        float top = 0;
        for (int j = thread; j < count; j += Threads)
        {
          top = Max(top, Gap(shared.Heights[j], base));
        }
        partial[thread] = top;
      });
    block.ForEachThread(
      [&](int thread)
      {
        if (thread < Groups)
        {
          float top = 0;
          for (int k = thread; k < Threads; k += Groups)
          {
            top = Max(top, partial[k]);
          }
          shared.Tops[thread] = top;
        }
      });
    block.ForEachThread(
      [&](int thread)
      {
        float rise = 0;
        for (const float part : shared.Tops)
        {
          rise = Max(rise, part);
        }
        const FloatPair top = base + FloatPair{ rise, 0 };
        const PairedColumn anchor = this->Paired[shared.Ids[count / 2]];
        for (int j = thread; j < count; j += Threads)
        {
          const PairedColumn y = this->Paired[shared.Ids[j]];
          Column<float> column{ {}, Gap(shared.Heights[j], top) };
          for (int d = 0; d < Dimension; ++d)
          {
            column.W[d] = Gap(y.Y[d], anchor.Y[d]);
          }
          shared.Columns[j] = column;
        }
        if (thread < TileRows)
        {
          FloatPair term = top;
          for (int d = 0; d < Dimension; ++d)
          {
            term = term +
              (Squared(anchor.Y[d] - shared.X[d][center]) -
                Squared(anchor.Y[d] - shared.X[d][thread]));
            shared.Reaches[d][thread] = Gap(anchor.Y[d], shared.X[d][thread]);
          }
          shared.Terms[thread] = term;
        }
      });
  }

  /// Calls f(column, r, exponent) for each of the thread's pairs in the batch.
  template <class F>
  MONGE_DEVICE void ForPairs(
    int thread, const Shared& shared, int count, const Rows& rows, const F& f) const
  {
    const Real rate = Single ? 0 : static_cast<Real>(-this->Unit * this->Unit);
    MONGE_UNROLL_BY(Unrolling)
    for (int j = thread / RowGroups; j < count; j += Lanes)
    {
      const Column<Real> column = shared.Columns[j];
      MONGE_UNROLL
      for (int r = 0; r < ThreadRows; ++r)
      {
        Real exponent = column.Value;
        for (int d = 0; d < Dimension; ++d)
        {
          exponent = AddExponent<Single>(rows.U[r][d], column.W[d], rate, exponent);
        }
        f(column, r, exponent);
      }
    }
  }

  static MONGE_DEVICE Wide TermOf(const Shared& shared, int thread, int r)
  {
    return Single ? shared.Terms[Slot(thread, r)] : Wide{};
  }

  /// Lifts each row's Peak to its highest exponent in the batch.
  MONGE_DEVICE void RaisePeaks(int thread, const Shared& shared, int count, Rows& rows) const
  {
    Real highest[ThreadRows];
    for (Real& high : highest)
    {
      high = -HUGE_VALF;
    }
    this->ForPairs(thread, shared, count, rows,
      [&](const Column<Real>& /*column*/, int r, Real exponent)
      { highest[r] = Max(highest[r], exponent); });
    MONGE_UNROLL
    for (int r = 0; r < ThreadRows; ++r)
    {
      const Wide peak = TermOf(shared, thread, r) + Widened(highest[r]);
      const Real drop = rows.HasPeaks ? Gap(rows.Peak[r], peak) : -HUGE_VALF;
      const Real factor = Exp2(Min(drop, Real{ 0 }));
      rows.Peak[r] = drop < 0 ? peak : rows.Peak[r];
      rows.Sum[r] = Times(rows.Sum[r], factor);
      for (int d = 0; WithVectors && d < Dimension; ++d)
      {
        rows.Moment[r][d] = Times(rows.Moment[r][d], factor);
      }
    }
    rows.HasPeaks = true;
  }

  /// Most batches stay near or under the peaks so far, and need one pass. The others are summed
  /// again once the peaks are raised.
  MONGE_DEVICE void Consume(int thread, const Shared& shared, int count, Rows& rows) const
  {
    constexpr Real largestSum = 1 << 12;
    for (bool raise = !rows.HasPeaks; thread / RowGroups < count; raise = true)
    {
      if (raise)
      {
        this->RaisePeaks(thread, shared, count, rows);
      }
      Real shift[ThreadRows];
      Real sum[ThreadRows] = {};
      Real moment[ThreadRows][Dimension] = {};
      MONGE_UNROLL
      for (int r = 0; r < ThreadRows; ++r)
      {
        shift[r] = Gap(TermOf(shared, thread, r), rows.Peak[r]);
      }
      this->ForPairs(thread, shared, count, rows,
        [&](const Column<Real>& column, int r, Real exponent)
        {
          const Real term = Exp2(shift[r] + exponent);
          sum[r] += term;
          for (int d = 0; WithVectors && d < Dimension; ++d)
          {
            moment[r][d] += term * (Single ? column.W[d] : column.W[d] - rows.U[r][d]);
          }
        });
      Real total = 0;
      for (const Real part : sum)
      {
        total += part;
      }
      if (!raise && !(total <= largestSum))
      {
        continue;
      }
      MONGE_UNROLL
      for (int r = 0; r < ThreadRows; ++r)
      {
        rows.Sum[r] = rows.Sum[r] + Widened(sum[r]);
        for (int d = 0; WithVectors && d < Dimension; ++d)
        {
          rows.Moment[r][d] = rows.Moment[r][d] +
            Widened(moment[r][d] + (Single ? sum[r] * shared.Reaches[d][Slot(thread, r)] : 0));
        }
      }
      return;
    }
  }

  /// Brings the lanes to a common peak, adds them, and writes the results.
  template <class Block, class AllRows>
  MONGE_DEVICE void Finish(Block& block, Shared& shared, const RowTile& tile, AllRows& rows) const
  {
    block.ForEachThread(
      [&](int thread)
      {
        MONGE_UNROLL
        for (int r = 0; r < ThreadRows; ++r)
        {
          shared.Peaks[thread / RowGroups][Slot(thread, r)] =
            rows[thread].HasPeaks ? rows[thread].Peak[r] : Widened(-HUGE_VALF);
        }
      });
    block.ForEachThread(
      [&](int thread)
      {
        if (thread < TileRows)
        {
          Wide peak = shared.Peaks[0][thread];
          for (const auto& lane : shared.Peaks)
          {
            peak = Gap(lane[thread], peak) > 0 ? lane[thread] : peak;
          }
          shared.Terms[thread] = peak;
        }
      });
    const auto scaled = [&](int thread, int r, Wide sum) -> Real
    {
      return rows[thread].HasPeaks
        ? Gap(sum, Wide{}) * Exp2(Gap(rows[thread].Peak[r], shared.Terms[Slot(thread, r)]))
        : 0;
    };
    double* values = this->Parts.Out(this->Job, block.Index(), -1);
    SumLanes(
      block, shared.Scratch,
      [&](int thread, int r) { return scaled(thread, r, rows[thread].Sum[r]); },
      [&](int i, double sum)
      {
        shared.RowTotal[i] = Single ? sum * this->Unit : sum;
        double peak = 0;
        if constexpr (Single)
        {
          peak = shared.Terms[i].Value();
        }
        else
        {
          peak = shared.Terms[i];
        }
        if (i < tile.Rows.Size())
        {
          values[i] = sum == 0 ? HUGE_VAL : -(peak + std::log2(sum)) * (Ln2 * this->Job.Epsilon);
        }
      });
    MONGE_UNROLL
    for (int d = 0; d < (WithVectors ? Dimension : 0); ++d)
    {
      double* out = this->Parts.Out(this->Job, block.Index(), d);
      SumLanes(
        block, shared.Scratch,
        [&](int thread, int r) { return scaled(thread, r, rows[thread].Moment[r][d]); },
        [&](int i, double moment)
        {
          if (i < tile.Rows.Size())
          {
            out[i] = moment / shared.RowTotal[i];
          }
        });
    }
  }
};
}
