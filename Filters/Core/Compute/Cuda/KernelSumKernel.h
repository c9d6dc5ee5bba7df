// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Tiling.h"

namespace monge::gpu
{
/// KernelSumJob in two or three dimensions, with a block per tile and split.
template <class Real, int Dimension, Profile Shape>
struct KernelSumKernel
{
  static constexpr int Threads = TileThreads;
  static constexpr int Axes = Dimension;

  struct Shared
  {
    Column<Real> Columns[Batch];

    double Scratch[Lanes][TileRows];
  };

  struct Rows
  {
    Real U[ThreadRows][Axes];
    double Sum[ThreadRows];
    double Force[ThreadRows][Axes];
  };

  KernelSumJob Job;
  Splits Parts;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const RowTile tile = this->Parts.TileOf(this->Job, block.Index());
    if (tile.Entries.Size() == 0)
    {
      return;
    }
    const int part = block.Index() % this->Parts.Count;
    const double unit = 1 / this->Job.Kernel.Scale;
    const auto offset = [&](const PointsView& points, int i, int axis)
    {
      const double center =
        std::is_same_v<Real, float> ? this->Job.Rows.Axis(axis)[Anchor(tile.Rows)] : 0;
      return static_cast<Real>((points.Axis(axis)[i] - center) * unit);
    };

    typename Block::template PerThread<Rows> rows;
    block.ForEachThread(
      [&](int thread)
      {
        rows[thread] = {};
        MONGE_UNROLL
        for (int r = 0; r < ThreadRows; ++r)
        {
          for (int d = 0; d < Axes; ++d)
          {
            rows[thread].U[r][d] = offset(this->Job.Rows, RowOf(tile, thread, r), d);
          }
        }
      });

    for (Cursor<> cursor(this->Job.Pairs, tile, part, this->Parts.Count);;)
    {
      const int count = cursor.Stage(block,
        [&](int /*thread*/, int j, int column)
        {
          shared.Columns[j].Value = static_cast<Real>(this->Job.Charges[column]);
          for (int d = 0; d < Axes; ++d)
          {
            shared.Columns[j].W[d] = offset(this->Job.Columns, column, d);
          }
        });
      if (count == 0)
      {
        break;
      }
      block.ForEachThread([&](int thread) { this->Consume(thread, shared, count, rows[thread]); });
    }

    const auto writeTo = [&](double* out, double factor)
    {
      return [=](int i, double total)
      {
        if (i < tile.Rows.Size())
        {
          out[i] = factor * total;
        }
      };
    };
    SumLanes(
      block, shared.Scratch, [&](int thread, int r) { return rows[thread].Sum[r]; },
      writeTo(this->Parts.Out(this->Job, block.Index(), -1), 1));
    MONGE_UNROLL
    for (int d = 0; d < Axes; ++d)
    {
      if (this->Job.Vectors != nullptr)
      {
        SumLanes(
          block, shared.Scratch, [&](int thread, int r) { return rows[thread].Force[r][d]; },
          writeTo(this->Parts.Out(this->Job, block.Index(), d), unit));
      }
    }
  }

private:
  MONGE_DEVICE void Consume(int thread, const Shared& shared, int count, Rows& rows) const
  {
    const Real smoothing = static_cast<Real>(this->Job.Kernel.Smoothing);
    Real sum[ThreadRows] = {};
    Real force[ThreadRows][Axes] = {};
    for (int j = thread / RowGroups; j < count; j += Lanes)
    {
      const Column<Real> column = shared.Columns[j];
      MONGE_UNROLL
      for (int r = 0; r < ThreadRows; ++r)
      {
        Real s = smoothing;
        for (int d = 0; d < Dimension; ++d)
        {
          s = AddSquaredGap(rows.U[r][d], column.W[d], s);
        }

        Real value;
        Real push;
        EvaluateProfile<Shape>(s, value, push);
        sum[r] += column.Value * value;
        push *= column.Value;
        for (int d = 0; d < Axes; ++d)
        {
          force[r][d] += push * (rows.U[r][d] - column.W[d]);
        }
      }
    }
    MONGE_UNROLL
    for (int r = 0; r < ThreadRows; ++r)
    {
      rows.Sum[r] += sum[r];
      for (int d = 0; d < Axes; ++d)
      {
        rows.Force[r][d] += force[r][d];
      }
    }
  }
};
}
