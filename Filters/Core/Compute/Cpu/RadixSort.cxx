// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Cpu/RadixSort.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace monge::cpu
{
namespace
{
/// More buckets would be written to more places than a cache holds.
constexpr int WidestDigit = 11;

/// A share for each thread, unless that is too short to pay. Whole numbers add up alike in any.
std::size_t ShareOf(const Context& host, int count)
{
  constexpr std::size_t shortest = 16384;
  return std::max(shortest, static_cast<std::size_t>(count) / host.Threads() + 1);
}
}

void Scan(Context& host, const ScanJob& job)
{
  const std::size_t share = ShareOf(host, job.Count);
  std::vector<int> sums(job.Count / share + 1);
  job.Values[job.Count - 1] = 0;
  host.ParallelFor((job.Count - 1) / share * share, share,
    [&](std::size_t begin, std::size_t end)
    { sums[begin / share + 1] = std::accumulate(job.Values + begin, job.Values + end, 0); });
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  host.ParallelFor(job.Count, share,
    [&](std::size_t begin, std::size_t end)
    {
      int sum = sums[begin / share];
      for (std::size_t i = begin; i < end; ++i)
      {
        sum += std::exchange(job.Values[i], sum);
      }
    });
}

int RadixSort(Context& host, const SortJob& job)
{
  const int widest = std::min(WidestDigit, BitsFor(job.Count));
  const int passes = (job.Bits + widest - 1) / widest;
  const int width = (job.Bits + passes - 1) / passes;
  const std::size_t buckets = std::size_t{ 1 } << width;
  const std::size_t share = ShareOf(host, job.Count);
  std::vector<int> places;
  for (int pass = 0; pass < passes; ++pass)
  {
    const int shift = pass * width;
    const SortKey mask = (SortKey{ 1 } << std::min(width, job.Bits - shift)) - 1;
    const SortKey* keys = job.Keys[pass % 2];
    const int* values = job.Values[pass % 2];
    SortKey* sortedKeys = job.Keys[1 - pass % 2];
    int* sortedValues = job.Values[1 - pass % 2];
    places.assign((job.Count + share - 1) / share * buckets, 0);
    host.ParallelFor(job.Count, share,
      [=, &places](std::size_t begin, std::size_t end)
      {
        int* counts = &places[begin / share * buckets];
        std::for_each(
          keys + begin, keys + end, [=](SortKey key) { ++counts[key >> shift & mask]; });
      });
    int next = 0;
    for (std::size_t bucket = 0; bucket < buckets; ++bucket)
    {
      for (std::size_t k = bucket; k < places.size(); k += buckets)
      {
        next += std::exchange(places[k], next);
      }
    }
    host.ParallelFor(job.Count, share,
      [=, &places](std::size_t begin, std::size_t end)
      {
        int* own = &places[begin / share * buckets];
        std::for_each(keys + begin, keys + end,
          [=](const SortKey& key)
          {
            const int place = own[key >> shift & mask]++;
            sortedKeys[place] = key;
            sortedValues[place] = values[&key - keys];
          });
      });
  }
  return passes % 2;
}
}
