// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Tiling.h"

namespace monge::cuda
{
/// KernelSumJob, with a block per tile and split. Dimension 0 stands for any, and needs Real =
/// double.
template <class Real, int Dimension, Profile Shape>
struct KernelSumKernel
{
  static constexpr int Threads = TileThreads;
  static constexpr int Axes = WindowAxes<Dimension>;

  struct Shared
  {
    Column<Real> Columns[Batch];
    int Ids[Batch];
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
  int FirstTile;
  int FirstAxis;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const RowTile tile = this->Job.Pairs.Tiles[this->FirstTile + block.Index() / this->Parts.Count];
    const int part = block.Index() % this->Parts.Count;
    const double unit = 1 / this->Job.Kernel.Scale;
    const auto offset = [&](const PointsView& points, int i, int d)
    {
      const int axis = this->Axis(d);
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

    for (Cursor cursor(this->Job.Pairs, tile, part, this->Parts.Count);;)
    {
      const int count = cursor.Stage(block,
        [&](int /*thread*/, int j, int column)
        {
          shared.Ids[j] = column;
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
      block.ForEachThread(
        [&](int thread) { this->Consume(tile, thread, shared, count, unit, rows[thread]); });
    }

    const auto writeTo = [&](double* out, double factor)
    {
      return [=](int i, double total)
      {
        if (i < tile.Rows.Size())
        {
          out[tile.Rows.Begin + i] = factor * total;
        }
      };
    };
    SumLanes(
      block, shared.Scratch, [&](int thread, int r) { return rows[thread].Sum[r]; },
      writeTo(this->Parts.Values(this->Job, part), 1));
    MONGE_UNROLL
    for (int d = 0; d < Axes; ++d)
    {
      if (this->Job.Vectors != nullptr)
      {
        SumLanes(
          block, shared.Scratch, [&](int thread, int r) { return rows[thread].Force[r][d]; },
          writeTo(this->Parts.Vectors(this->Job, part, this->Axis(d)), unit));
      }
    }
  }

private:
  MONGE_DEVICE int Axis(int d) const
  {
    return Dimension > 0 ? d : (this->FirstAxis + d) % this->Job.Rows.Dimension;
  }

  MONGE_DEVICE void Consume(
    const RowTile& tile, int thread, const Shared& shared, int count, double unit, Rows& rows) const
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
        if constexpr (Dimension == 0)
        {
          double square = 0;
          for (int d = 0; d < this->Job.Rows.Dimension; ++d)
          {
            square = AddSquaredGap(this->Job.Rows.Axis(d)[RowOf(tile, thread, r)],
              this->Job.Columns.Axis(d)[shared.Ids[j]], square);
          }
          s += square * unit * unit;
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
