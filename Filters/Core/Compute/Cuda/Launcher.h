// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Mailbox.h"
#include "Compute/Cuda/MergeKernel.h"
#include "Compute/Cuda/StepKernels.h"

#include <algorithm>

namespace monge::gpu
{
/// Cuts work into launches that fill a card, and yet are short enough to let the user abort, and to
/// spare a GPU that also drives a display. The cuts are the same on every card, so that the order
/// of the sums is too.
template <class Runtime>
class Launcher
{
public:
  static constexpr int BlocksToFillACard = 1024;

  Launcher(Backend& backend, Runtime& runtime)
    : Mail(runtime)
    , Owner(backend)
    , Device(runtime)
  {
  }

  /// `length` is its share of the longest launch.
  template <class Kernel>
  void Launch(const Kernel& kernel, int blocks, double length = 0)
  {
    constexpr double mostQueued = 8;
    if (this->Mail.Queued >= mostQueued)
    {
      this->Mail.Wait();
    }
    this->Owner.Host().Poll();
    if (blocks > 0)
    {
      this->Device.Launch(kernel, blocks);
    }
    this->Mail.Queued += length;
  }

  template <class Step>
  void LaunchStep(const Step& step, int count, [[maybe_unused]] void* result = nullptr)
  {
    if constexpr (HasTeam<Step>)
    {
      this->Launch(TeamKernel<Step>{ step }, count);
    }
    else if constexpr (HasResult<Step>)
    {
      using Result = ResultOf<Step>;
      const int share = std::max(std::min(GrainOf<Step>, 2048), count / BlocksToFillACard + 1);
      const int blocks = std::max((count + share - 1) / share, 1);
      const Buffer<Result> parts =
        blocks > 1 ? this->Owner.template Allocate<Result>(blocks) : Buffer<Result>();
      this->LaunchStep(ReduceShares<Step>{ step, count, share,
                         blocks > 1 ? parts.Data() : static_cast<Result*>(result) },
        blocks);
      if (blocks > 1)
      {
        this->LaunchStep(ReduceShares<MergeResults<Result>>{ { parts.Data() }, blocks, blocks,
                           static_cast<Result*>(result) },
          1);
      }
    }
    else
    {
      this->Launch(ItemKernel<Step>{ step, count },
        (count + ItemKernel<Step>::Threads - 1) / ItemKernel<Step>::Threads);
    }
  }

  /// Most cards are many times slower in double.
  static double PairsPerLaunch(bool single, int dimension)
  {
    return (single ? 3e10 : 1.5e9) / std::max(dimension, 3);
  }

  /// Calls launch(first, count) for even runs of the items, each of at most `most`.
  template <class F>
  static void InRuns(int count, double most, const F& launch)
  {
    const auto runs = static_cast<std::int64_t>(std::ceil(count / std::max(std::floor(most), 1.0)));
    for (std::int64_t run = 0; run < runs; ++run)
    {
      const auto first = static_cast<int>(run * count / runs);
      launch(first, static_cast<int>((run + 1) * count / runs) - first);
    }
  }

  /// `kernel` lacks only its Parts. `epsilon` is MergeKernel's.
  template <class Kernel>
  void LaunchTiles(Kernel kernel, double epsilon)
  {
    const PairwiseJob& job = kernel.Job;
    const int tiles = job.Pairs.TileCount;
    const double pairsPerTile = (job.Pairs.PairCount + 1) / std::max(tiles, 1);
    const double most =
      std::min(PairsPerLaunch(job.Single, job.Rows.Dimension) / pairsPerTile, 1.0 * tiles);
    const double fewest = std::max(std::floor(most), 1.0);
    const double wanted =
      most < tiles ? std::ceil(BlocksToFillACard / fewest) : std::floor(BlocksToFillACard / fewest);
    const int parts = std::max(
      1, static_cast<int>(std::min(wanted, std::ceil(pairsPerTile / (TileRows * TileThreads)))));
    const Vector results = this->Owner.Allocate(parts > 1
        ? static_cast<std::size_t>(fewest) * parts * TileRows * (job.Rows.Dimension + 1)
        : 0);
    InRuns(tiles, most,
      [&](int first, int count)
      {
        kernel.Parts = { parts, first, results.Data() };
        this->Launch(kernel, parts * count,
          count * pairsPerTile / PairsPerLaunch(job.Single, job.Rows.Dimension));
        const MergeKernel merge{ job, kernel.Parts, epsilon };
        this->Launch(merge, parts > 1 ? count * merge.Results() : 0);
      });
  }

  Mailbox<Runtime> Mail;

private:
  Backend& Owner;
  Runtime& Device;
};
}
