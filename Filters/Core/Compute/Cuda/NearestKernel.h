// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Scalar.h"
#include "Compute/Cuda/TreeWalk.h"

namespace monge::gpu
{
/// NearestJob, with a thread per row. Sorted rows keep a warp on nearly one path through the tree.
/// A row that has used up its Budget leaves its walk to the next launch.
struct NearestKernel
{
  static constexpr int Threads = 128;

  struct Shared
  {
  };

  NearestJob Job;
  Stripes Own;
  int FirstRow;
  int Budget; ///< In columns and boxes.
  bool Resumes;
  TreeWalk* Walks;
  int* IsUnfinished;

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
    TreeWalk walk = this->Resumes ? this->Walks[row] : TreeWalk();
    double best = this->Resumes ? this->Job.SquaredDistances[row] : HUGE_VAL;
    int index = this->Resumes ? this->Job.Indices[row] : 0;
    for (int used = 0; !walk.HasEnded() && used < this->Budget; ++used)
    {
      const TreeNode& node = this->Job.Nodes[walk.Node()];
      const bool helps = this->ToBox(row, walk.Node()) < best;
      if (helps && node.Left != 0)
      {
        walk.Descend(this->ToBox(row, node.Left + 1) < this->ToBox(row, node.Left));
        continue;
      }
      for (int j = node.Range.Begin; helps && j < node.Range.End; ++j, ++used)
      {
        double square = 0;
        for (int d = 0; d < this->Job.Rows.Dimension; ++d)
        {
          square = AddSquaredGap(this->Job.Rows.Axis(d)[row], this->Job.Columns.Axis(d)[j], square);
        }
        index = square < best ? j : index;
        best = Min(best, square);
      }
      walk.Leave();
    }
    this->Job.Indices[row] = index;
    this->Job.SquaredDistances[row] = best;
    this->Walks[row] = walk;
    if (!walk.HasEnded())
    {
      *this->IsUnfinished = 1;
    }
  }
};
}
