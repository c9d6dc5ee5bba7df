// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Spatial/Cloud.h"
#include "Spatial/Partition.h"

#include <optional>

namespace monge
{
/// A measure that is ready to search, and to be searched. If it is Spread, it has at most three
/// dimensions, and each rank has the points of its region.
class SearchCloud
{
public:
  SearchCloud(Backend& backend, const Partition& regions, ResidentMeasure measure);

  /// The points that have mass, which are the only ones that can be found.
  const Cloud& Massive() const { return this->Some ? *this->Some : *this->All; }

  Redistribution Way;
  std::unique_ptr<const Cloud> All;
  Buffer<int> MassiveIds; ///< Their numbers in the measure, unless they are all.
  Measure Sample;         ///< Of those, on all ranks, if it is Spread.

private:
  std::unique_ptr<const Cloud> Some;
};

/// For each point of one cloud, a nearest one among the Massive of another, on any rank.
struct NearestPoints : ResidentNeighbors
{
  NearestPoints(const Cloud& from, const SearchCloud& to);

  /// What the indices count: the own rank's points, and then those that have been Fetched.
  PointsView Columns() const;

  std::unique_ptr<const Route> Fetched;

private:
  void SearchOtherRanks(Communicator& ranks, const Cloud& from, const SearchCloud& to);

  const Cloud& Own;
  std::vector<double> Halo; ///< Point after point.
  mutable Vector Both;
};
}
