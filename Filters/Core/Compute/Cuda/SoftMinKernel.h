// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Tiling.h"

namespace monge::cuda
{
/// SoftMinJob, with a block per tile and split. Dimension 0 stands for any, and needs Real =
/// double.
template <class Real, int Dimension, bool WithVectors>
struct SoftMinKernel
{
  static constexpr int Threads = TileThreads;
  static constexpr bool Single = std::is_same_v<Real, float>;
  static constexpr int Axes = WindowAxes<Dimension>;
  static constexpr int Groups = 8;
  static constexpr int Unrolling = Single ? 4 : 1;

  struct Shared
  {
    Column<Real> Columns[Batch];
    double Heights[Batch];
    int Ids[Batch];
    double Tops[Groups];
    double Scratch[Lanes][TileRows];
    double RowTotal[TileRows];
  };

  /// Sum and Moment are in units of 2^Peak.
  struct Rows
  {
    Real U[ThreadRows][Axes];
    double Peak[ThreadRows];
    double Sum[ThreadRows];
    double Moment[ThreadRows][Axes];
  };

  SoftMinJob Job;
  Splits Parts;
  int FirstTile;
  int FirstAxis;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const RowTile tile = this->Job.Pairs.Tiles[this->FirstTile + block.Index() / this->Parts.Count];
    const int part = block.Index() % this->Parts.Count;
    typename Block::template PerThread<Rows> rows;
    block.ForEachThread([&](int thread) { this->Start(tile, thread, rows[thread]); });

    for (Cursor cursor(this->Job.Pairs, tile, part, this->Parts.Count);;)
    {
      const int count = cursor.Stage(block,
        [&](int /*thread*/, int j, int column)
        {
          double square = 0;
          for (int d = 0; Single && d < Axes; ++d)
          {
            square = AddSquaredGap(this->Y(column, d), this->X(Anchor(tile.Rows), d), square);
          }
          shared.Ids[j] = column;
          shared.Heights[j] = this->Job.Heights[column] - square / 2;
        });
      if (count == 0)
      {
        break;
      }
      const double top = Single ? Highest(block, shared, count) : 0;
      const int anchor = shared.Ids[count / 2];
      block.ForEachThread(
        [&](int thread)
        {
          for (int j = thread; j < count; j += Threads)
          {
            shared.Columns[j].Value = static_cast<Real>(this->Rate() * (shared.Heights[j] - top));
            for (int d = 0; d < Axes; ++d)
            {
              const double y = this->Y(shared.Ids[j], d);
              shared.Columns[j].W[d] =
                static_cast<Real>(Single ? this->Rate() * (y - this->Y(anchor, d)) : y);
            }
          }
        });
      block.ForEachThread(
        [&](int thread) { this->Consume(tile, thread, shared, count, anchor, top, rows[thread]); });
    }
    this->Finish(block, shared, tile, part, rows);
  }

private:
  MONGE_DEVICE double Rate() const { return Log2E / this->Job.Epsilon; }

  MONGE_DEVICE int Axis(int d) const
  {
    return Dimension > 0 ? d : (this->FirstAxis + d) % this->Job.Rows.Dimension;
  }
  MONGE_DEVICE double X(int row, int d) const { return this->Job.Rows.Axis(this->Axis(d))[row]; }
  MONGE_DEVICE double Y(int j, int d) const { return this->Job.Columns.Axis(this->Axis(d))[j]; }

  MONGE_DEVICE double Offset(const RowTile& tile, int row, int d) const
  {
    return this->X(row, d) - (Single ? this->X(Anchor(tile.Rows), d) : 0);
  }

  MONGE_DEVICE void Start(const RowTile& tile, int thread, Rows& rows) const
  {
    MONGE_UNROLL
    for (int r = 0; r < ThreadRows; ++r)
    {
      rows.Peak[r] = -HUGE_VAL;
      rows.Sum[r] = 0;
      for (int d = 0; d < Axes; ++d)
      {
        rows.U[r][d] = static_cast<Real>(this->Offset(tile, RowOf(tile, thread, r), d));
        rows.Moment[r][d] = 0;
      }
    }
  }

  template <class Block>
  static MONGE_DEVICE double Highest(Block& block, Shared& shared, int count)
  {
    double* partial = &shared.Scratch[0][0];
    const auto highest = [](const double* values, int first, int end, int stride)
    {
      double top = -HUGE_VAL;
      for (int j = first; j < end; j += stride)
      {
        top = Max(top, values[j]);
      }
      return top;
    };
    block.ForEachThread(
      [&](int thread) { partial[thread] = highest(shared.Heights, thread, count, Threads); });
    block.ForEachThread(
      [&](int thread)
      {
        if (thread < Groups)
        {
          shared.Tops[thread] = highest(partial, thread, Threads, Groups);
        }
      });
    return highest(shared.Tops, 0, Groups, 1);
  }

  MONGE_DEVICE Real Exponent(
    const Column<Real>& column, const Real (&u)[Axes], int row, int id, Real rate) const
  {
    Real exponent = column.Value;
    for (int d = 0; d < Dimension; ++d)
    {
      exponent = AddExponent<Single>(u[d], column.W[d], rate, exponent);
    }
    if constexpr (Dimension == 0)
    {
      for (int d = 0; d < this->Job.Rows.Dimension; ++d)
      {
        exponent = AddExponent<false>(
          this->Job.Rows.Axis(d)[row], this->Job.Columns.Axis(d)[id], rate, exponent);
      }
    }
    return exponent;
  }

  /// Calls f(column, r, exponent) for each of the thread's pairs in the batch.
  template <class F>
  MONGE_DEVICE void ForPairs(const RowTile& tile, int thread, const Shared& shared, int count,
    const Rows& rows, const F& f) const
  {
    const Real rate = static_cast<Real>(-this->Rate() / 2);
    MONGE_UNROLL_BY(Unrolling)
    for (int j = thread / RowGroups; j < count; j += Lanes)
    {
      const Column<Real> column = shared.Columns[j];
      MONGE_UNROLL
      for (int r = 0; r < ThreadRows; ++r)
      {
        f(column, r,
          this->Exponent(column, rows.U[r], RowOf(tile, thread, r), shared.Ids[j], rate));
      }
    }
  }

  /// Lifts each row's Peak to its highest exponent in the batch.
  MONGE_DEVICE void RaisePeaks(const RowTile& tile, int thread, const Shared& shared, int count,
    const double (&terms)[ThreadRows], Rows& rows) const
  {
    Real highest[ThreadRows];
    for (Real& high : highest)
    {
      high = -HUGE_VALF;
    }
    this->ForPairs(tile, thread, shared, count, rows,
      [&](const Column<Real>& /*column*/, int r, Real exponent)
      { highest[r] = Max(highest[r], exponent); });
    MONGE_UNROLL
    for (int r = 0; r < ThreadRows; ++r)
    {
      const double peak = Max(rows.Peak[r], terms[r] + highest[r]);
      const double factor = Exp2(static_cast<Real>(rows.Peak[r] - peak));
      rows.Peak[r] = peak;
      rows.Sum[r] *= factor;
      for (int d = 0; WithVectors && d < Axes; ++d)
      {
        rows.Moment[r][d] *= factor;
      }
    }
  }

  /// Most batches stay near or under the peaks so far, and need one pass. The others are summed
  /// again once the peaks are raised.
  MONGE_DEVICE void Consume(const RowTile& tile, int thread, const Shared& shared, int count,
    int anchor, double top, Rows& rows) const
  {
    constexpr Real largestSum = 1 << 12;
    if (thread / RowGroups >= count)
    {
      return;
    }
    double terms[ThreadRows];
    MONGE_UNROLL
    for (int r = 0; r < ThreadRows; ++r)
    {
      terms[r] = top;
      for (int d = 0; Single && d < Axes; ++d)
      {
        const double x = this->Offset(tile, RowOf(tile, thread, r), d);
        terms[r] += x * (this->Y(anchor, d) - this->X(Anchor(tile.Rows), d) - x / 2);
      }
      terms[r] *= this->Rate();
    }

    for (bool raise = rows.Peak[0] == -HUGE_VAL;; raise = true)
    {
      if (raise)
      {
        this->RaisePeaks(tile, thread, shared, count, terms, rows);
      }
      Real shift[ThreadRows];
      Real sum[ThreadRows] = {};
      Real moment[ThreadRows][Axes] = {};
      MONGE_UNROLL
      for (int r = 0; r < ThreadRows; ++r)
      {
        shift[r] = static_cast<Real>(terms[r] - rows.Peak[r]);
      }
      this->ForPairs(tile, thread, shared, count, rows,
        [&](const Column<Real>& column, int r, Real exponent)
        {
          const Real term = Exp2(shift[r] + exponent);
          sum[r] += term;
          for (int d = 0; WithVectors && d < Axes; ++d)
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
        rows.Sum[r] += sum[r];
        for (int d = 0; WithVectors && d < Axes; ++d)
        {
          rows.Moment[r][d] += Single ? moment[r][d] * (Ln2 * this->Job.Epsilon) +
              sum[r] * (this->Y(anchor, d) - this->X(RowOf(tile, thread, r), d))
                                      : moment[r][d];
        }
      }
      return;
    }
  }

  /// Brings the lanes to a common peak, adds them, and writes the results.
  template <class Block, class AllRows>
  MONGE_DEVICE void Finish(
    Block& block, Shared& shared, const RowTile& tile, int part, AllRows& rows) const
  {
    double* peaks = shared.Heights;
    block.ForEachThread(
      [&](int thread)
      {
        MONGE_UNROLL
        for (int r = 0; r < ThreadRows; ++r)
        {
          shared.Scratch[thread / RowGroups][thread % RowGroups * ThreadRows + r] =
            rows[thread].Peak[r];
        }
      });
    block.ForEachThread(
      [&](int thread)
      {
        if (thread < TileRows)
        {
          peaks[thread] = -HUGE_VAL;
          for (const auto& lane : shared.Scratch)
          {
            peaks[thread] = Max(peaks[thread], lane[thread]);
          }
        }
      });
    const auto factor = [&](int thread, int r)
    { return Exp2(rows[thread].Peak[r] - peaks[thread % RowGroups * ThreadRows + r]); };

    SumLanes(
      block, shared.Scratch,
      [&](int thread, int r) { return factor(thread, r) * rows[thread].Sum[r]; },
      [&](int i, double sum)
      {
        shared.RowTotal[i] = sum;
        if (i < tile.Rows.Size())
        {
          this->Parts.Values(this->Job, part)[tile.Rows.Begin + i] =
            peaks[i] == -HUGE_VAL ? HUGE_VAL : -(peaks[i] + std::log2(sum)) / this->Rate();
        }
      });
    MONGE_UNROLL
    for (int d = 0; d < (WithVectors ? Axes : 0); ++d)
    {
      double* out = this->Parts.Vectors(this->Job, part, this->Axis(d));
      SumLanes(
        block, shared.Scratch,
        [&](int thread, int r) { return factor(thread, r) * rows[thread].Moment[r][d]; },
        [&](int i, double moment)
        {
          if (i < tile.Rows.Size())
          {
            out[tile.Rows.Begin + i] = moment / shared.RowTotal[i];
          }
        });
    }
  }
};
}
