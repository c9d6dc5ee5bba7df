// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Tiling.h"

namespace monge::gpu
{
/// Joins the results of a tile's column splits, in order, with a block for each tile and each
/// result.
struct MergeKernel
{
  static constexpr int Threads = TileRows;

  struct Shared
  {
  };

  PairwiseJob Job;
  Splits Parts;
  double Epsilon; ///< Of a soft-minimum; 0 for a plain sum.

  MONGE_PORTABLE int Results() const
  {
    return this->Job.Vectors != nullptr ? this->Job.Rows.Dimension + 1 : 1;
  }

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& /*shared*/) const
  {
    const int first = block.Index() / this->Results() * this->Parts.Count;
    const int axis = block.Index() % this->Results() - 1;
    const RowTile tile = this->Parts.TileOf(this->Job, first);
    block.ForEachThread(
      [&](int thread)
      {
        if (thread < tile.Rows.Size() && tile.Entries.Size() > 0)
        {
          (axis < 0 ? this->Job.Values
                    : this->Job.Vectors +
                ByAxis(axis, 0, this->Job.Rows.Count))[tile.Rows.Begin + thread] =
            this->Merge(first, axis, thread);
        }
      });
  }

private:
  MONGE_DEVICE double Merge(int first, int axis, int row) const
  {
    const bool soft = this->Epsilon > 0;
    const auto result = [&](int part, int d)
    { return this->Parts.Out(this->Job, first + part, d)[row]; };
    double least = HUGE_VAL;
    for (int part = 0; soft && part < this->Parts.Count; ++part)
    {
      least = Min(least, result(part, -1));
    }
    double total = 0;
    double sum = 0;
    for (int part = 0; part < this->Parts.Count; ++part)
    {
      // A part with no column has an infinite value, and no mean.
      const double share = soft ? std::exp((least - result(part, -1)) / this->Epsilon) : 1;
      total += share;
      sum += share != 0 ? share * result(part, axis) : 0;
    }
    return !soft ? sum : (axis < 0 ? least - this->Epsilon * std::log(total) : sum / total);
  }
};
}
