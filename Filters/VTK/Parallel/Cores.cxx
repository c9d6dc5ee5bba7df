// SPDX-License-Identifier: BSD-3-Clause
#include "Parallel/Cores.h"

#include "Base/Error.h"
#include "Parallel/Context.h"

#include <atomic>
#include <cstring>

#ifdef __linux__
#include <sched.h>
#endif

namespace monge
{
namespace
{
struct Cores
{
  int Bound;   ///< Those that this process runs on.
  int Allowed; ///< Those that its job may use.
};

Cores CountCores()
{
  const auto all = static_cast<int>(std::thread::hardware_concurrency());
  Cores cores{ all, all };
#ifdef __linux__
  // A thread that asks for every core is given those of its job. It ends at once.
  std::thread(
    [&]
    {
      cpu_set_t set;
      const auto count = [&]
      { return sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : all; };
      cores.Bound = count();
      std::memset(&set, 0xFF, sizeof(set));
      cores.Allowed = sched_setaffinity(0, sizeof(set), &set) == 0 ? count() : cores.Bound;
    })
    .join();
#endif
  return cores;
}
}

int ThreadsOfARank(int ranksOnMachine, Report& report)
{
  const Cores cores = CountCores();
  const int share = std::max(cores.Allowed / ranksOnMachine, 1);
  const int threads = std::min(share, Context().Threads());
  static std::atomic<bool> hasWarned{ false };
  if (threads == cores.Bound && cores.Bound < share && !hasWarned.exchange(true))
  {
    report.Warn(Text("A rank is bound to ", cores.Bound, " of its share of ", share,
      " cores, and the others are idle. Start the job with mpiexec --bind-to none, or set "
      "NumberOfThreads if that is meant."));
  }
  return threads;
}
}
