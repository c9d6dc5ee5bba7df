// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Tiling.h"

namespace monge::cuda
{
/// Joins the results of a tile's column splits, in order, with a block per tile.
struct MergeKernel
{
  static constexpr int Threads = TileRows;

  struct Shared
  {
  };

  PairwiseJob Job;
  Splits Parts;
  double Epsilon; ///< Of a soft-minimum; 0 for a plain sum.

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& /*shared*/) const
  {
    const Span rows = this->Job.Pairs.Tiles[block.Index()].Rows;
    block.ForEachThread(
      [&](int thread)
      {
        if (thread < rows.Size())
        {
          this->Merge(rows.Begin + thread);
        }
      });
  }

private:
  MONGE_DEVICE void Merge(int row) const
  {
    const bool soft = this->Epsilon > 0;
    const auto value = [&](int part) { return this->Parts.Values(this->Job, part)[row]; };
    double least = HUGE_VAL;
    for (int part = 0; part < this->Parts.Count; ++part)
    {
      least = Min(least, value(part));
    }
    const auto weight = [&](int part)
    { return soft ? std::exp((least - value(part)) / this->Epsilon) : 1.0; };
    double total = 0;
    for (int part = 0; part < this->Parts.Count; ++part)
    {
      total += soft ? weight(part) : value(part);
    }
    this->Job.Values[row] = soft ? least - this->Epsilon * std::log(total) : total;

    for (int d = 0; this->Job.Vectors != nullptr && d < this->Job.Rows.Dimension; ++d)
    {
      double sum = 0;
      for (int part = 0; part < this->Parts.Count; ++part)
      {
        // A part with no column has an infinite value, and no mean.
        if (const double share = weight(part); share != 0)
        {
          sum += share * this->Parts.Vectors(this->Job, part, d)[row];
        }
      }
      this->Job.Vectors[static_cast<std::size_t>(d) * this->Job.Rows.Count + row] =
        soft ? sum / total : sum;
    }
  }
};
}
