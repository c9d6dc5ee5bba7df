// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/OctreeHalo.h"

#include "Compute/HostAccess.h"
#include "Compute/Steps/Vectors.h"

#include <set>

namespace monge
{
namespace
{
/// The points that one rank has in a box.
struct Consignment
{
  Cell Box;
  int Depth;
  int Count;
};

/// Of a level: each rank with each own box that it needs.
std::set<std::pair<int, int>> BoxesWanted(const Octree::Level& level)
{
  std::set<std::pair<int, int>> wanted;
  for (std::size_t k = 0; level.Halo && k < level.Halo->Arrived.size(); ++k)
  {
    const int theirs = level.Halo->Arrived[k];
    const int rank = level.Halo->Way.Sender(k);
    level.ForNeighbors(theirs,
      [&](int own)
      {
        if (own < level.OwnBoxes && (level.Boxes[own].IsLeaf || level.Boxes[theirs].IsLeaf))
        {
          wanted.emplace(rank, own);
        }
      });
  }
  return wanted;
}

/// The place of each point that arrives, after `first` others and box after box.
std::vector<int> PlaceArrivals(Octree& tree, const std::vector<Consignment>& arrived, int first)
{
  const auto borrowed = [&](const Consignment& part) -> Span&
  {
    Octree::Level& level = tree.Levels[part.Depth];
    return level.Boxes[level.Cells.Find(part.Box)].Borrowed;
  };
  for (const Consignment& part : arrived)
  {
    borrowed(part).End += part.Count;
  }
  for (Octree::Level& level : tree.Levels)
  {
    for (Octree::Box& box : level.Boxes)
    {
      const int count = box.Borrowed.End;
      box.Borrowed = { first, first };
      first += count;
    }
  }
  std::vector<int> places;
  for (const Consignment& part : arrived)
  {
    std::generate_n(
      std::back_inserter(places), part.Count, [&next = borrowed(part).End] { return next++; });
  }
  return places;
}
}

Vector WithNearPoints(Backend& backend, Octree& tree, const PointsView& points)
{
  const auto sorted = [&](int count)
  {
    Vector values = backend.Allocate(ByAxis(points.Dimension, 0, count));
    backend.Each(points.Count, op::Take{ values.Data(), count, points, tree.Order.Data() });
    return values;
  };
  Communicator* ranks = backend.Host().Holders();
  if (ranks == nullptr)
  {
    return sorted(points.Count);
  }
  std::vector<Consignment> boxes;
  std::vector<std::vector<int>> boxLists(ranks->Size);
  std::vector<std::vector<int>> pointLists(ranks->Size);
  for (int depth = 0; depth < std::ssize(tree.Levels); ++depth)
  {
    const Octree::Level& level = tree.Levels[depth];
    for (const auto& [rank, b] : BoxesWanted(level))
    {
      const Span range = level.Boxes[b].Range;
      boxLists[rank].push_back(static_cast<int>(boxes.size()));
      boxes.push_back({ level.Cells[b], depth, range.Size() });
      std::generate_n(std::back_inserter(pointLists[rank]), range.Size(),
        [next = range.Begin]() mutable { return next++; });
    }
  }
  const std::vector<int> places =
    PlaceArrivals(tree, Route(*ranks, boxLists).Send(boxes.data()), points.Count);
  const Route way(*ranks, pointLists);
  const int count = points.Count + static_cast<int>(places.size());
  Vector values = sorted(count);
  for (int d = 0; d < points.Dimension; ++d)
  {
    EditOnHost(backend, values.Data() + ByAxis(d, 0, count), count,
      [&](std::span<double> axis)
      {
        const std::vector<double> arrived = way.Send(axis.data());
        for (std::size_t k = 0; k < arrived.size(); ++k)
        {
          axis[places[k]] = arrived[k];
        }
      });
  }
  return values;
}
}
