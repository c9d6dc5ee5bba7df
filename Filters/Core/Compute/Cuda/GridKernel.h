// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A GridJob's steps. Spreading and gathering take a block for each batch, and the steps on bricks a
// thread for each node. No two threads add to one node, so the sums have a fixed order.

#include "Compute/Cuda/Scalar.h"
#include "Compute/GridJob.h"

namespace monge::gpu
{
/// A thread has a line of the patch along its slowest axis, or in a plane one node.
template <int Dimension>
struct SpreadKernel
{
  static constexpr int Points = 64;
  static constexpr int Threads = 3 * Points;
  static constexpr int Planes = Dimension == 3 ? PatchSide : 1;

  /// Each point's weights along each axis, over the whole patch. The first has its mass too.
  struct Shared
  {
    double Weights[Dimension][Points][PatchSide];
  };

  struct Line
  {
    double Nodes[Planes];
  };

  op::Spread<Dimension> Step;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const Span batch{ this->Step.BatchStarts[block.Index()],
      this->Step.BatchStarts[block.Index() + 1] };
    typename Block::template PerThread<Line> lines;
    block.ForEachThread([&](int thread) { lines[thread] = {}; });
    for (int first = batch.Begin; first < batch.End; first += Points)
    {
      const int count = Lesser(Points, batch.End - first);
      block.ForEachThread(
        [&](int thread)
        {
          const int d = thread / Points;
          const int p = thread % Points;
          if (d >= Dimension || p >= count)
          {
            return;
          }
          const double place = this->Step.Points.Places[ByPoint(first + p, d, Dimension)];
          const int cell = static_cast<int>(place);
          const double mass = d == 0 ? this->Step.MassOf(first + p) : 1;
          QuinticSpline spline;
          spline.At(place - cell);
          for (double& weight : shared.Weights[d][p])
          {
            weight = 0;
          }
          for (int k = 0; k < SplineOrder; ++k)
          {
            shared.Weights[d][p][cell + k] = mass * spline.Weights[k];
          }
        });
      block.ForEachThread(
        [&](int thread)
        {
          for (int p = 0; thread < PatchSide * PatchSide && p < count; ++p)
          {
            const double share = shared.Weights[Dimension - 2][p][thread / PatchSide] *
              shared.Weights[Dimension - 1][p][thread % PatchSide];
            MONGE_UNROLL
            for (int a = 0; a < Planes; ++a)
            {
              lines[thread].Nodes[a] += Dimension == 3 ? share * shared.Weights[0][p][a] : share;
            }
          }
        });
    }
    double* patch = this->Step.Patches + block.Index() * PatchSize(Dimension);
    block.ForEachThread(
      [&](int thread)
      {
        MONGE_UNROLL
        for (int a = 0; a < Planes; ++a)
        {
          if (thread < PatchSide * PatchSide)
          {
            patch[(a * PatchSide + thread / PatchSide) * PatchRow + thread % PatchSide] =
              lines[thread].Nodes[a];
          }
        }
      });
  }
};

/// The place in a patch of a node of the brick at one of its corners, or -1 if it does not reach
/// it.
template <int Dimension>
MONGE_DEVICE int InPatch(int corner, int node)
{
  const int a = Dimension == 3 ? node / (BrickSide * BrickSide) + (corner >> 2) * BrickSide : 0;
  const int b = node / BrickSide % BrickSide + (corner >> 1 & 1) * BrickSide;
  const int c = node % BrickSide + (corner & 1) * BrickSide;
  return a < PatchSide && b < PatchSide && c < PatchSide ? (a * PatchSide + b) * PatchRow + c : -1;
}

/// A block for each brick.
template <class Step, int Dimension>
struct BrickKernel
{
  static constexpr int Threads = Power(BrickSide, Dimension);

  struct Shared
  {
  };

  Step Apply;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& /*shared*/) const
  {
    block.ForEachThread([&](int node) { At(this->Apply, block.Index(), node); });
  }

  static MONGE_DEVICE void At(const op::MergePatches<Dimension>& step, int brick, int node)
  {
    double sum = 0;
    for (int k = step.Starts[brick]; k < step.Starts[brick + 1]; ++k)
    {
      const int place = InPatch<Dimension>(step.Covers[k] % 8, node);
      sum += place < 0 ? 0 : step.Patches[step.Covers[k] / 8 * PatchSize(Dimension) + place];
    }
    step.Bricks[ByPoint(brick, node, Threads)] = sum;
  }

  static MONGE_DEVICE void At(const op::Convolve<Dimension>& step, int brick, int node)
  {
    double sum = 0;
    for (int k = 0; k <= 2 * step.Reach; ++k)
    {
      const int source = step.Sources[brick * (2 * step.Reach + 1) + k];
      for (int from = 0; source >= 0 && from < BrickSide; ++from)
      {
        sum += step.Taps[(k + 1) * BrickSide + from - node % BrickSide] *
          step.In[ByPoint(source, (from * Threads + node) / BrickSide, Threads)];
      }
    }
    step.Out[ByPoint(brick, node, Threads)] = sum;
  }
};

/// The patch lies in shared memory, and a thread takes a point at a time.
template <int Dimension, bool WithShifts>
struct GatherKernel
{
  static constexpr int Threads = 128;
  static constexpr int Nodes = Power(BrickSide, Dimension);

  struct Shared
  {
    double Patch[PatchSize(Dimension)];
  };

  op::Gather<Dimension, WithShifts> Step;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const int batch = block.Index();
    block.ForEachThread(
      [&](int thread)
      {
        for (std::size_t k = thread; k < PatchSize(Dimension); k += Threads)
        {
          shared.Patch[k] = 0;
        }
      });
    block.ForEachThread(
      [&](int thread)
      {
        for (int k = thread; k < Nodes << Dimension; k += Threads)
        {
          if (const int place = InPatch<Dimension>(k / Nodes, k % Nodes); place >= 0)
          {
            shared.Patch[place] = this->Step.Bricks[ByPoint(
              this->Step.Corners[(batch << Dimension) + k / Nodes], k % Nodes, Nodes)];
          }
        }
      });
    block.ForEachThread(
      [&](int thread)
      {
        for (int k = this->Step.BatchStarts[batch] + thread; k < this->Step.BatchStarts[batch + 1];
             k += Threads)
        {
          this->Step.Interpolate(k, shared.Patch);
        }
      });
  }
};
}
