// SPDX-License-Identifier: BSD-3-Clause
// TreeJob, by quickselect.

#include "Compute/Cpu/Reductions.h"

#include "Parallel/Archive.h"

#include <algorithm>
#include <array>
#include <vector>

namespace monge::cpu
{
namespace
{
/// A point while it is sorted.
struct Item
{
  float X[TreeAxes];
  int Id;
};

/// Moves the items that pass `test` to the front, with no branch to mispredict.
template <class Test>
Item* Partition(Item* begin, const Item* end, const Test& test)
{
  Item* boundary = begin;
  for (Item* item = begin; item != end; ++item)
  {
    const Item moved = *item;
    const bool passes = test(*item);
    *item = *boundary;
    *boundary = moved;
    boundary += passes ? 1 : 0;
  }
  return boundary;
}

/// An estimate of the key that belongs at `nth`.
float Pivot(const Item* begin, const Item* nth, const Item* end, int axis)
{
  constexpr std::ptrdiff_t samples = 63;
  const std::ptrdiff_t size = end - begin;
  if (size < 16 * samples)
  {
    const float a = begin->X[axis];
    const float b = begin[size / 2].X[axis];
    return std::max(std::min(a, b), std::min(std::max(a, b), end[-1].X[axis]));
  }
  std::array<float, samples> keys{};
  for (std::ptrdiff_t k = 0; k < samples; ++k)
  {
    keys[k] = begin[k * size / samples].X[axis];
  }
  // Aiming a little towards the middle leaves `nth` in the smaller part.
  const std::ptrdiff_t rank = (nth - begin) * samples / size;
  auto* chosen = keys.data() + rank + (2 * rank < samples ? 2 : -2);
  std::nth_element(keys.data(), chosen, keys.data() + samples);
  return *chosen;
}

/// As std::nth_element, which is three times slower here for its branches.
void Select(Item* begin, const Item* nth, Item* end, int axis)
{
  while (begin < nth && nth < end)
  {
    const float pivot = Pivot(begin, nth, end, axis);
    Item* boundary = Partition(begin, end, [=](const Item& item) { return item.X[axis] < pivot; });
    if (boundary == begin)
    {
      boundary = Partition(begin, end, [=](const Item& item) { return item.X[axis] <= pivot; });
      if (nth <= boundary)
      {
        return;
      }
    }
    (boundary <= nth ? begin : end) = boundary;
  }
}

int WidestAxis(const Item* begin, const Item* end)
{
  const std::ptrdiff_t stride = 1 + (end - begin) / 256;
  Item low = *begin;
  Item high = *begin;
  for (std::ptrdiff_t i = 0; i < end - begin; i += stride)
  {
    for (int d = 0; d < TreeAxes; ++d)
    {
      low.X[d] = std::min(low.X[d], begin[i].X[d]);
      high.X[d] = std::max(high.X[d], begin[i].X[d]);
    }
  }
  int widest = 0;
  for (int d = 1; d < TreeAxes; ++d)
  {
    widest = high.X[d] - low.X[d] > high.X[widest] - low.X[widest] ? d : widest;
  }
  return widest;
}

/// Above three dimensions, loads the coordinate to split by as the items' first.
void LoadWidestAxis(const TreeJob& points, Item* begin, Item* end)
{
  constexpr std::ptrdiff_t samples = 32;
  const std::ptrdiff_t stride = 1 + (end - begin) / samples;
  std::vector<double> low(points.Point(begin->Id), points.Point(begin->Id + 1));
  std::vector<double> high = low;
  for (std::ptrdiff_t i = 0; i < end - begin; i += stride)
  {
    const double* x = points.Point(begin[i].Id);
    for (int d = 0; d < points.Dimension; ++d)
    {
      low[d] = std::min(low[d], x[d]);
      high[d] = std::max(high[d], x[d]);
    }
  }
  const auto width = [&](int d)
  { return (high[d] - low[d]) * (d < TreeAxes ? BoundedAxisPreference : 1); };
  int widest = 0;
  for (int d = 1; d < points.Dimension; ++d)
  {
    widest = width(d) > width(widest) ? d : widest;
  }
  for (Item* item = begin; item != end; ++item)
  {
    item->X[0] = FloatKey(points.Point(item->Id)[widest] - low[widest]);
  }
}

void Split(const TreeJob& job, const TreeNode& node, Item* items, bool recurse)
{
  if (node.Left == 0)
  {
    return;
  }
  Item* begin = items + node.Range.Begin;
  Item* end = items + node.Range.End;
  const bool many = job.Dimension > TreeAxes;
  if (many)
  {
    LoadWidestAxis(job, begin, end);
  }
  Select(begin, items + job.Nodes[node.Left].Range.End, end, many ? 0 : WidestAxis(begin, end));
  for (int child = node.Left; recurse && child < node.Left + 2; ++child)
  {
    Split(job, job.Nodes[child], items, true);
  }
}
}

void OrderTree(Context& context, const TreeJob& job, void* room)
{
  static_assert(sizeof(Item) == TreeBytesPerPoint);
  constexpr std::size_t chunk = 4096;
  const std::size_t count = job.Shape.Count;
  const double* origin = job.Point(job.Shape.Count / 2);
  Item* items = static_cast<Item*>(room);
  context.ParallelFor(count, chunk,
    [&](std::size_t begin, std::size_t end)
    {
      for (auto i = static_cast<int>(begin); i < static_cast<int>(end); ++i)
      {
        items[i].Id = i;
        for (int d = 0; d < TreeAxes; ++d)
        {
          items[i].X[d] = d < job.Dimension ? FloatKey(job.Point(i)[d] - origin[d]) : 0;
        }
      }
    });

  // Large nodes are split a level at a time; the rest a subtree at a time, which fits a cache.
  constexpr std::size_t subtree = 1024;
  std::size_t width = 1;
  for (bool last = false; !last; width *= 2)
  {
    last = count / width <= std::clamp(count / 16, subtree, chunk);
    const auto split = [&](std::size_t n, std::size_t /*end*/)
    { Split(job, job.Nodes[width - 1 + n], items, last); };
    if (!last || count <= chunk)
    {
      context.ParallelFor(width, 1, split);
      continue;
    }
    context.DistributedFor(width, 1, split,
      [&](std::size_t n, std::size_t /*end*/, Archive& archive)
      {
        const Span range = job.Nodes[width - 1 + n].Range;
        archive.Array(&items[range.Begin], range.Size());
      });
  }
  context.ParallelFor(count, 4 * chunk,
    [&](std::size_t begin, std::size_t end)
    {
      std::transform(
        items + begin, items + end, job.Order + begin, [](const Item& item) { return item.Id; });
    });
}
}
