// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/Octree.h"

#include "Compute/Steps/Octrees.h"

#include <algorithm>

namespace monge
{
namespace
{
/// In pairs of points: what a box's children cost.
constexpr double SplitCost = 6e5;
/// A box's points meet about this share of the points in the boxes around, and looking at each of
/// those costs LookCost pairs.
constexpr double MetShare = 0.1;
constexpr double LookCost = 4;
/// Sorts points by Morton's order, some levels deeper each time that it is asked to.
class MortonSort
{
public:
  MortonSort(Backend& backend, const PointsView& points, double factor)
    : Order(backend.Allocate<int>(points.Count))
    , Device(backend)
    , Points(points)
    , Factor(factor)
    , Keys(backend.Allocate<SortKey>(points.Count))
  {
  }

  /// Finds where the boxes' octants begin, which are boxes at `depth`.
  void FindOctants(std::vector<Octree::Box>& boxes, int depth)
  {
    if (depth > this->Keyed)
    {
      this->Deepen();
    }
    std::vector<Span> ranges(boxes.size());
    std::ranges::transform(boxes, ranges.begin(), &Octree::Box::Range);
    const Buffer<const Span> resident = this->Device.Share(ranges);
    const Buffer<int> found = this->Device.Allocate<int>(8 * boxes.size());
    this->Device.Each(found.Size(),
      op::FindOctants{
        this->Keys.Data(), resident.Data(), 3 * (this->Keyed - depth), found.Data() });
    const std::vector<int> ends = this->Device.Download(found);
    for (std::size_t b = 0; b < boxes.size(); ++b)
    {
      boxes[b].Octants[0] = boxes[b].Range.Begin;
      std::copy_n(&ends[8 * b], 8, &boxes[b].Octants[1]);
    }
  }

  Buffer<int> Order;

private:
  void Deepen()
  {
    Backend& device = this->Device;
    const int count = this->Points.Count;
    Buffer<int> ranks;
    int bits = 3 * op::KeyLevels;
    if (this->Keyed >= 0)
    {
      ranks = device.Allocate<int>(std::size_t{ 1 } + count);
      device.Each(count, op::MarkKeyEnds{ this->Keys.Data(), count, ranks.Data() });
      device.Scan(ranks);
      bits += BitsFor(*device.Fetch(ranks.Data() + count));
    }
    this->Keyed += op::KeyLevels;
    device.Each(count,
      op::MortonKeys{ this->Points, std::ldexp(this->Factor, this->Keyed), ranks.Data(),
        this->Keys.Data(), this->Order.Data() });
    device.Sort(this->Keys, this->Order, bits);
  }

  Backend& Device;
  PointsView Points;
  double Factor;
  Buffer<SortKey> Keys;
  int Keyed = -1; ///< The last level that the keys hold.
};

void AddChildren(
  const Octree::Box& box, const std::function<Cell(int)>& cellOf, Octree::Level& level)
{
  for (int k = 0; k < 8; ++k)
  {
    if (box.Octants[k] < box.Octants[k + 1])
    {
      level.Cells.Insert(cellOf(k));
      level.Boxes.push_back({ { box.Octants[k], box.Octants[k + 1] } });
    }
  }
}

/// A value of each box, summed over the ranks that have it as their own.
template <class Value>
std::vector<double> Summed(const Octree::Level& level, const Value& valueOf)
{
  std::vector<double> values(level.Boxes.size());
  std::ranges::transform(level.Boxes, values.begin(), valueOf);
  if (level.Halo)
  {
    level.Halo->Sum(values);
  }
  return values;
}

void ChooseLeaves(Context& host, Octree::Level& level)
{
  if (Communicator* ranks = host.Holders())
  {
    level.Halo = std::make_unique<CellHalo>(*ranks, level.Cells, level.Reach);
    level.Boxes.resize(level.Cells.Size());
  }
  const std::vector<double> counts =
    Summed(level, [](const Octree::Box& box) { return box.Range.Size(); });
  host.ParallelFor(level.OwnBoxes, 1 + level.OwnBoxes / 256,
    [&](std::size_t begin, std::size_t end)
    {
      for (std::size_t b = begin; b < end; ++b)
      {
        const double own = counts[b];
        double around = -own;
        level.ForNeighbors(b, [&](int other) { around += counts[other]; });
        level.Boxes[b].IsLeaf = own * (own + MetShare * around) + LookCost * around <= SplitCost;
      }
    });
  const std::vector<double> splits =
    Summed(level, [](const Octree::Box& box) { return box.IsLeaf ? 0 : 1; });
  for (std::size_t b = level.OwnBoxes; b < splits.size(); ++b)
  {
    level.Boxes[b].IsLeaf = splits[b] == 0;
  }
}
}

void Octree::Level::ForNeighbors(std::size_t b, const std::function<void(int)>& f) const
{
  const Cell& own = this->Cells[b];
  for (std::int64_t z = own[2] - this->Reach; z <= own[2] + this->Reach; ++z)
  {
    for (std::int64_t y = own[1] - this->Reach; y <= own[1] + this->Reach; ++y)
    {
      for (std::int64_t x = own[0] - this->Reach; x <= own[0] + this->Reach; ++x)
      {
        if (const int found = this->Cells.Find({ x, y, z }); found >= 0)
        {
          f(found);
        }
      }
    }
  }
}

Octree::Octree(
  Backend& backend, const PointsView& points, double factor, const std::function<int(int)>& reach)
{
  MortonSort sort(backend, points, factor);

  // The first boxes are those around the origin, numbered -1 and 0.
  Level level{ .Factor = factor };
  std::vector<Box> all{ { { 0, points.Count } } };
  sort.FindOctants(all, 0);
  AddChildren(
    all[0],
    [](int k) {
      return Cell{ -(k & 1), -(k >> 1 & 1), -(k >> 2) };
    },
    level);
  for (int depth = 0; OnAny(backend.Host().Holders(), !level.Boxes.empty()); ++depth)
  {
    level.OwnBoxes = level.Cells.Size();
    level.Reach = depth + 1 < MostLevels ? reach(depth) : 0;
    if (level.Reach > 0)
    {
      sort.FindOctants(level.Boxes, depth + 1);
      ChooseLeaves(backend.Host(), level);
    }

    Level finer{ .Factor = 2 * level.Factor };
    for (int b = 0; b < level.OwnBoxes; ++b)
    {
      if (const Cell& cell = level.Cells[b]; !level.Boxes[b].IsLeaf)
      {
        AddChildren(
          level.Boxes[b],
          [&](int k) {
            return Cell{ 2 * cell[0] + (k & 1), 2 * cell[1] + (k >> 1 & 1),
              2 * cell[2] + (k >> 2) };
          },
          finer);
      }
    }
    this->Levels.push_back(std::move(level));
    level = std::move(finer);
  }
  this->Order = std::move(sort.Order);
}
}
