// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernels that run the three kinds of Step.h.

#include "Compute/Step.h"

namespace monge::gpu
{
/// A block as a team. Each of its loops also starts with a barrier, since a slow lane may still be
/// reading what the loop will write.
template <class Block, int Threads, class Scratch>
struct BlockTeam
{
  static constexpr int Lanes = Threads;

  template <class F>
  MONGE_DEVICE void For(Span range, const F& f)
  {
    this->Own.ForEachThread([](int /*thread*/) {});
    this->Own.ForEachThread(
      [&](int thread)
      {
        for (int i = range.Begin + thread; i < range.End; i += Threads)
        {
          f(i);
        }
      });
  }

  template <class Result, class F>
  MONGE_DEVICE Result Reduce(Span range, const F& f)
  {
    static_assert(sizeof(Result) <= sizeof(Scratch));
    auto* parts = reinterpret_cast<Result*>(this->Bytes);
    int count = Clamp(range.Size(), 1, Threads);
    this->For({ 0, count },
      [&](int thread)
      {
        Result result;
        for (int i = range.Begin + thread; i < range.End; i += Threads)
        {
          f(i, result);
        }
        parts[thread] = result;
      });
    while (count > 1)
    {
      const int kept = (count + 1) / 2;
      this->Own.ForEachThread(
        [&](int thread)
        {
          if (thread + kept < count)
          {
            parts[thread].Merge(parts[thread + kept]);
          }
        });
      count = kept;
    }
    return parts[0];
  }

  MONGE_DEVICE Scratch* Slots() { return reinterpret_cast<Scratch*>(this->Bytes); }

  Block& Own;
  unsigned char* Bytes; ///< In shared memory: a Scratch for each lane.
};

/// A thread for each item.
template <class Step>
struct ItemKernel
{
  static constexpr int Threads = 128;

  struct Shared
  {
  };

  Step Apply;
  int Count;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& /*shared*/) const
  {
    block.ForEachThread(
      [&](int thread)
      {
        if (const int item = block.Index() * Threads + thread; item < this->Count)
        {
          this->Apply(item);
        }
      });
  }
};

/// A block for each item.
template <class Step>
struct TeamKernel
{
  static constexpr int Threads = Step::Threads;

  struct alignas(16) Shared
  {
    unsigned char Bytes[Threads * sizeof(typename Step::Scratch)];
  };

  Step Apply;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    BlockTeam<Block, Threads, typename Step::Scratch> team{ block, shared.Bytes };
    this->Apply(block.Index(), team);
  }
};

/// The team step that gives the Result of each Share of another step's items.
template <class Step>
struct ReduceShares
{
  static constexpr int Threads = 128;
  using Scratch = ResultOf<Step>;
  Step Apply;
  int Count;
  int Share;
  Scratch* Results;

  template <class Team>
  MONGE_DEVICE void operator()(int item, Team& team) const
  {
    const int first = item * this->Share;
    const auto result = Reduce<Scratch>(
      team, { first, first + Lesser(this->Share, this->Count - first) }, this->Apply);
    Once(team, [&] { this->Results[item] = result; });
  }
};

template <class Merged>
struct MergeResults
{
  using Result = Merged;
  const Result* Parts;

  MONGE_DEVICE void operator()(int i, Result& result) const { result.Merge(this->Parts[i]); }
};
}
