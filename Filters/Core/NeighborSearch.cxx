// SPDX-License-Identifier: BSD-3-Clause
#include "NeighborSearch.h"

#include <nanoflann.hpp>

namespace monge
{
namespace
{
// NOLINTBEGIN(readability-identifier-naming): nanoflann chooses these names.
struct Adaptor
{
  const Points& Data;
  std::size_t Count;

  std::size_t kdtree_get_point_count() const { return this->Count; }
  double kdtree_get_pt(std::size_t i, std::size_t d) const { return this->Data[i][d]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const
  {
    return false;
  }
};

/// Collects the points within a radius; nanoflann's own collector differs between its versions.
struct Collector
{
  using DistanceType = double;

  double SquaredRadius;
  std::vector<Neighbor> Found;

  std::size_t size() const { return this->Found.size(); }
  static bool full() { return true; }
  static void sort() {}
  double worstDist() const { return this->SquaredRadius; }
  bool addPoint(double square, std::size_t index)
  {
    this->Found.push_back({ static_cast<int>(index), square });
    return true;
  }
};
// NOLINTEND(readability-identifier-naming)
}

struct NeighborSearch::Index
{
  explicit Index(const Points& points)
    : Source{ points, points.Size() }
    , Search(points.Dimension, this->Source)
  {
  }

  Adaptor Source;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Adaptor>, Adaptor>
    Search;
};

NeighborSearch::NeighborSearch(const Points& points)
  : Tree(std::make_unique<Index>(points))
{
}

NeighborSearch::~NeighborSearch() = default;

Neighbor NeighborSearch::Closest(const double* query) const
{
  std::uint32_t index = 0;
  double square = HUGE_VAL;
  this->Tree->Search.knnSearch(query, 1, &index, &square);
  return { static_cast<int>(index), square };
}

std::vector<Neighbor> NeighborSearch::Nearest(const double* query, std::size_t count) const
{
  count = std::min(count, this->Tree->Source.Count);
  std::vector<std::uint32_t> indices(count);
  std::vector<double> squares(count);
  std::vector<Neighbor> found(
    count > 0 ? this->Tree->Search.knnSearch(query, count, indices.data(), squares.data()) : 0);
  for (std::size_t k = 0; k < found.size(); ++k)
  {
    found[k] = { static_cast<int>(indices[k]), squares[k] };
  }
  return found;
}

std::vector<Neighbor> NeighborSearch::Within(const double* query, double squaredRadius) const
{
  Collector collector{ squaredRadius, {} };
  this->Tree->Search.findNeighbors(collector, query, {});
  return std::move(collector.Found);
}
}
