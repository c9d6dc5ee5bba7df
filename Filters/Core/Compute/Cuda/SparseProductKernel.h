// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Scalar.h"

namespace monge::gpu
{
/// SparseProductJob, with a thread per number of the result. The threads of a row read one entry
/// of the matrix together, and neighbouring numbers of X.
struct SparseProductKernel
{
  static constexpr int Threads = 256;

  struct Shared
  {
  };

  SparseProductJob Job;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& /*shared*/) const
  {
    const SparseProductJob& job = this->Job;
    block.ForEachThread(
      [&](int thread)
      {
        const std::size_t width = job.Width;
        const std::size_t at = static_cast<std::size_t>(block.Index()) * Threads + thread;
        const std::size_t row = at / width;
        if (row >= static_cast<std::size_t>(job.Rows))
        {
          return;
        }
        const double* x = job.X + (at - row * width);
        double sum = job.Addend != nullptr ? job.Addend[at] : 0;
        for (int entry = job.Starts[row]; entry < job.Starts[row + 1]; ++entry)
        {
          sum += job.Entries[entry] * x[job.Columns[entry] * width];
        }
        job.Out[at] = job.A * (job.RowScales != nullptr ? job.RowScales[row] : 1) * sum +
          (job.Y != nullptr ? job.B * job.Y[at] : 0) + (job.Z != nullptr ? job.C * job.Z[at] : 0);
      });
  }
};
}
