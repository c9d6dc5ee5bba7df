// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Scalar.h"

namespace monge::cuda
{
/// NearestJob, with a thread per row. Sorted rows keep a warp on nearly one path through the tree.
struct NearestKernel
{
  static constexpr int Threads = 128;

  struct Shared
  {
  };

  NearestJob Job;
  Stripes Own;
  int FirstRow;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& /*shared*/) const
  {
    block.ForEachThread(
      [&](int thread)
      {
        const int row = this->FirstRow + block.Index() * Threads + thread;
        if (row < this->Job.Rows.Count && this->Own.Has(row))
        {
          this->Search(row);
        }
      });
  }

private:
  MONGE_DEVICE double ToBox(int row, int node) const
  {
    const TreeNode& box = this->Job.Nodes[node];
    double square = 0;
    for (int d = 0; d < TreeAxes && d < this->Job.Rows.Dimension; ++d)
    {
      square = AddSquaredGapToBox(this->Job.Rows.Axis(d)[row], box.Low[d], box.High[d], square);
    }
    return square;
  }

  MONGE_DEVICE void Search(int row) const
  {
    double best = HUGE_VAL;
    int index = 0;
    int stack[TreeDepth];
    stack[0] = 0;
    for (int size = 1; size > 0;)
    {
      const int top = stack[--size];
      if (this->ToBox(row, top) >= best)
      {
        continue;
      }
      const TreeNode& node = this->Job.Nodes[top];
      if (node.Left != 0)
      {
        const int second = this->ToBox(row, node.Left) <= this->ToBox(row, node.Left + 1) ? 1 : 0;
        stack[size++] = node.Left + second;
        stack[size++] = node.Left + 1 - second;
        continue;
      }
      for (int j = node.Range.Begin; j < node.Range.End; ++j)
      {
        double square = 0;
        for (int d = 0; d < this->Job.Rows.Dimension; ++d)
        {
          square = AddSquaredGap(this->Job.Rows.Axis(d)[row], this->Job.Columns.Axis(d)[j], square);
        }
        index = square < best ? j : index;
        best = Min(best, square);
      }
    }
    this->Job.Indices[row] = index;
    this->Job.SquaredDistances[row] = best;
  }
};
}
