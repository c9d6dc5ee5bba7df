// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Tiling.h"

namespace monge::cuda
{
/// SoftMinJob, with a block per tile. Dimension 0 stands for any, and needs Real = double.
template <class Real, int Dimension, bool WithVectors>
struct SoftMinKernel
{
  static constexpr int Threads = TileThreads;
  static constexpr bool Single = std::is_same_v<Real, float>;
  static constexpr int Axes = WindowAxes<Dimension>;
  static constexpr int Groups = 8;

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
  int FirstTile;
  int FirstAxis;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const RowTile tile = this->Job.Pairs.Tiles[this->FirstTile + block.Index()];
    typename Block::template PerThread<Rows> rows;
    block.ForEachThread([&](int thread) { this->Start(tile, thread, rows[thread]); });

    for (Cursor cursor(this->Job.Pairs, tile);;)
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
    this->Finish(block, shared, tile, rows);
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

  /// Two passes over the thread's columns: the highest exponent, then the exponentials.
  MONGE_DEVICE void Consume(const RowTile& tile, int thread, const Shared& shared, int count,
    int anchor, double top, Rows& rows) const
  {
    const int lane = thread / RowGroups;
    if (lane >= count)
    {
      return;
    }
    const Real rate = static_cast<Real>(-this->Rate() / 2);
    Real shift[ThreadRows];
    Real sum[ThreadRows] = {};
    Real moment[ThreadRows][Axes] = {};
    for (Real& high : shift)
    {
      high = -HUGE_VALF;
    }
    for (int j = lane; j < count; j += Lanes)
    {
      const Column<Real> column = shared.Columns[j];
      MONGE_UNROLL
      for (int r = 0; r < ThreadRows; ++r)
      {
        shift[r] = Max(
          shift[r], this->Exponent(column, rows.U[r], RowOf(tile, thread, r), shared.Ids[j], rate));
      }
    }

    MONGE_UNROLL
    for (int r = 0; r < ThreadRows; ++r)
    {
      double term = top;
      for (int d = 0; Single && d < Axes; ++d)
      {
        const double x = this->Offset(tile, RowOf(tile, thread, r), d);
        term += x * (this->Y(anchor, d) - this->X(Anchor(tile.Rows), d) - x / 2);
      }
      term *= this->Rate();
      const double peak = Max(rows.Peak[r], term + shift[r]);
      const double factor = Exp2(static_cast<Real>(rows.Peak[r] - peak));
      rows.Peak[r] = peak;
      rows.Sum[r] *= factor;
      for (int d = 0; WithVectors && d < Axes; ++d)
      {
        rows.Moment[r][d] *= factor;
      }
      shift[r] = static_cast<Real>(term - peak);
    }

    for (int j = lane; j < count; j += Lanes)
    {
      const Column<Real> column = shared.Columns[j];
      MONGE_UNROLL
      for (int r = 0; r < ThreadRows; ++r)
      {
        const Real term = Exp2(shift[r] +
          this->Exponent(column, rows.U[r], RowOf(tile, thread, r), shared.Ids[j], rate));
        sum[r] += term;
        for (int d = 0; WithVectors && d < Axes; ++d)
        {
          moment[r][d] += term * (Single ? column.W[d] : column.W[d] - rows.U[r][d]);
        }
      }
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
  }

  /// Brings the lanes to a common peak, adds them, and writes the results.
  template <class Block, class AllRows>
  MONGE_DEVICE void Finish(Block& block, Shared& shared, const RowTile& tile, AllRows& rows) const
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
          this->Job.Values[tile.Rows.Begin + i] = -(peaks[i] + std::log2(sum)) / this->Rate();
        }
      });
    MONGE_UNROLL
    for (int d = 0; d < (WithVectors ? Axes : 0); ++d)
    {
      double* out = this->Job.Vectors + std::size_t(this->Axis(d)) * this->Job.Rows.Count;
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
