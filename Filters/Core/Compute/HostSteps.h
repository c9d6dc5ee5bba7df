// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How the CPU runs a step.

#include "Compute/Step.h"
#include "Parallel/Context.h"

#include <vector>

namespace monge::cpu
{
template <class Step>
ResultOf<Step> ReduceRange(const Step step, int begin, int end)
{
  // Independent running totals, so that an addition need not wait for the one before.
  using Result = ResultOf<Step>;
  constexpr int ways = std::is_same_v<Result, Totals> ? 4 : 1;
  Result results[ways];
  int i = begin;
  for (; i + ways <= end; i += ways)
  {
    for (int k = 0; k < ways; ++k)
    {
      step(i + k, results[k]);
    }
  }
  for (; i < end; ++i)
  {
    step(i, results[0]);
  }
  for (int k = 1; k < ways; ++k)
  {
    results[0].Merge(results[k]);
  }
  return results[0];
}

template <class Step>
void RunRange(const Step step, int begin, int end)
{
  for (int i = begin; i < end; ++i)
  {
    if constexpr (HasTeam<Step>)
    {
      SerialTeam<typename Step::Scratch> team;
      step(i, team);
    }
    else
    {
      step(i);
    }
  }
}

template <class Step>
void RunStep(Context& host, const StepJob& job)
{
  constexpr std::size_t grain = GrainOf<Step>;
  const Step& step = *static_cast<const Step*>(job.Step);
  if constexpr (HasResult<Step>)
  {
    using Result = ResultOf<Step>;
    std::vector<Result> parts((job.Count + grain - 1) / grain);
    host.ParallelFor(job.Count, grain,
      [&](std::size_t begin, std::size_t end) {
        parts[begin / grain] = ReduceRange(step, static_cast<int>(begin), static_cast<int>(end));
      });
    Result result;
    for (const Result& part : parts)
    {
      result.Merge(part);
    }
    *static_cast<Result*>(job.Result) = result;
  }
  else
  {
    host.ParallelFor(job.Count, grain,
      [&](std::size_t begin, std::size_t end)
      { RunRange(step, static_cast<int>(begin), static_cast<int>(end)); });
  }
}
}
