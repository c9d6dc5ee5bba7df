// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// TreeJob. Large nodes are sorted a level at a time, all in one radix sort. A block then takes each
// subtree, and places a point by counting those of its node that lie before it.

#include "Compute/SortJob.h"
#include "Compute/Step.h"
#include "Compute/TreeJob.h"

#include <cstring>

namespace monge::gpu
{
/// In points.
constexpr int SubtreeSize = 512;

/// The node that holds a place, `depth` levels under another; or -1 if that is a leaf or under one.
MONGE_DEVICE int InnerNodeAt(const TreeNode* nodes, int node, int depth, int place)
{
  for (; depth > 0 && nodes[node].Left != 0; --depth)
  {
    node = nodes[node].Left + (place < nodes[nodes[node].Left].Range.End ? 0 : 1);
  }
  return nodes[node].Left != 0 ? node : -1;
}

MONGE_DEVICE int WidestAxis(const TreeJob& job, Span range)
{
  constexpr int samples = 64;
  double largest = -1;
  int widest = 0;
  for (int d = 0; d < job.Dimension; ++d)
  {
    Totals axis;
    for (int i = range.Begin; i < range.End; i += 1 + range.Size() / samples)
    {
      axis.Bound(job.Point(job.Order[i])[d]);
    }
    const double width = (axis.High - axis.Low) * (d < TreeAxes ? BoundedAxisPreference : 1);
    widest = width > largest ? d : widest;
    largest = Greater(largest, width);
  }
  return widest;
}

struct NumberPoints
{
  int* Order;

  MONGE_DEVICE void operator()(int i) const { this->Order[i] = i; }
};

struct ChooseAxes
{
  TreeJob Job;
  int FirstNode;
  int* Axes;

  MONGE_DEVICE void operator()(int k) const
  {
    this->Axes[this->FirstNode + k] =
      WidestAxis(this->Job, this->Job.Nodes[this->FirstNode + k].Range);
  }
};

/// Keys each point by its node, and then by its coordinate's bits, turned so that they sort as it
/// does.
struct KeyByNode
{
  TreeJob Job;
  int Level;
  const int* Axes;
  SortKey* Keys;

  MONGE_DEVICE void operator()(int i) const
  {
    const int node = InnerNodeAt(this->Job.Nodes, 0, this->Level, i);
    const int axis = this->Axes[node];
    const double origin =
      this->Job.Point(this->Job.Order[this->Job.Nodes[2 * node + 2].Range.Begin])[axis];
    const float offset = FloatKey(this->Job.Point(this->Job.Order[i])[axis] - origin);
    std::uint32_t bits = 0;
    memcpy(&bits, &offset, sizeof(bits));
    this->Keys[i] = static_cast<SortKey>(node + 1 - (1 << this->Level)) << 32 |
      (bits >> 31 != 0 ? ~bits : bits | 1U << 31);
  }
};

struct SubtreeKernel
{
  static constexpr int Threads = SubtreeSize;

  struct Shared
  {
    float Keys[SubtreeSize];
    int Ids[SubtreeSize];
  };

  TreeJob Job; ///< With the order so far.
  int Level;
  int* Axes;
  int* Order; ///< Which it leaves, and may be the job's own.

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const int root = (1 << this->Level) - 1 + block.Index();
    const Span whole = this->Job.Nodes[root].Range;
    TreeJob job = this->Job;
    job.Order = this->Order;
    const auto forPoints = [&](const auto& f)
    {
      block.ForEachThread(
        [&](int thread)
        {
          if (thread < whole.Size())
          {
            f(thread, whole.Begin + thread);
          }
        });
    };
    forPoints([&](int /*thread*/, int i) { job.Order[i] = this->Job.Order[i]; });
    typename Block::template PerThread<int> nodes;
    for (int depth = 0; this->Level + depth + 1 < job.Shape.Levels(); ++depth)
    {
      forPoints(
        [&](int thread, int i)
        {
          const int node = nodes[thread] = InnerNodeAt(job.Nodes, root, depth, i);
          if (node >= 0 && job.Nodes[node].Range.Begin == i)
          {
            this->Axes[node] = WidestAxis(job, job.Nodes[node].Range);
          }
        });
      forPoints(
        [&](int thread, int i)
        {
          if (const int node = nodes[thread]; node >= 0)
          {
            const int axis = this->Axes[node];
            shared.Ids[thread] = job.Order[i];
            shared.Keys[thread] = FloatKey(job.Point(job.Order[i])[axis] -
              job.Point(job.Order[job.Nodes[node].Range.Begin])[axis]);
          }
        });
      forPoints(
        [&](int thread, int /*i*/)
        {
          const Span range = nodes[thread] >= 0 ? job.Nodes[nodes[thread]].Range : Span();
          int place = range.Begin;
          for (int k = range.Begin - whole.Begin; k < range.End - whole.Begin; ++k)
          {
            place += (k < thread ? shared.Keys[k] <= shared.Keys[thread]
                                 : shared.Keys[k] < shared.Keys[thread])
              ? 1
              : 0;
          }
          if (range.Size() > 0)
          {
            job.Order[place] = shared.Ids[thread];
          }
        });
    }
  }
};
}
