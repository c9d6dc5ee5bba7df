// SPDX-License-Identifier: BSD-3-Clause
#include "Shapes/ShapeGraph.h"

#include <algorithm>
#include <cmath>

namespace monge
{
namespace
{
FiberPair PairOf(int a, int b, double distance)
{
  return { std::min(a, b), std::max(a, b), distance };
}

/// Prim's algorithm, which suits a dense table.
void AddSpanningForest(
  Context& context, int count, const ShapeDistance& distance, std::vector<FiberPair>& pairs)
{
  std::vector<double> gaps(count, HUGE_VAL);
  std::vector<int> via(count, -1);
  std::vector<bool> joined(count);
  for (int last = 0; last >= 0;)
  {
    context.Poll();
    joined[last] = true;
    if (via[last] >= 0)
    {
      pairs.push_back(PairOf(last, via[last], gaps[last]));
    }
    int next = -1;
    for (int s = 0; s < count; ++s)
    {
      if (joined[s])
      {
        continue;
      }
      if (const double gap = distance(last, s); gap < gaps[s])
      {
        gaps[s] = gap;
        via[s] = last;
      }
      next = next < 0 || gaps[s] < gaps[next] ? s : next;
    }
    last = next;
  }
}
}

std::vector<FiberPair> ConnectedNeighbors(
  Context& context, int count, int neighbors, const ShapeDistance& distance)
{
  std::vector<std::vector<std::pair<double, int>>> nearest(count);
  context.ParallelFor(count, 1,
    [&](std::size_t s, std::size_t /*end*/)
    {
      std::vector<std::pair<double, int>> row;
      for (int other = 0; other < count; ++other)
      {
        const double gap =
          other == static_cast<int>(s) ? NAN : distance(static_cast<int>(s), other);
        if (std::isfinite(gap))
        {
          row.emplace_back(gap, other);
        }
      }
      const auto end = row.begin() + std::min<std::ptrdiff_t>(neighbors, row.size());
      std::partial_sort(row.begin(), end, row.end());
      nearest[s].assign(row.begin(), end);
    });
  std::vector<FiberPair> pairs;
  for (int s = 0; s < count; ++s)
  {
    for (const auto& [gap, other] : nearest[s])
    {
      pairs.push_back(PairOf(s, other, gap));
    }
  }
  AddSpanningForest(context, count, distance, pairs);
  MakeDistinct(pairs);
  return pairs;
}
}
