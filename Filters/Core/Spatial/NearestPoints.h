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

/// The part of a search for which the ranks must meet. The rest is each one's own, so those that
/// make several queries before they search wait for each other only once.
class NearestQuery
{
public:
  NearestQuery(const Cloud& from, const SearchCloud& to);

private:
  friend struct NearestPoints;

  void FetchHalo(Communicator& ranks, const Measure& sample);

  const Cloud& From;
  const Cloud& Own;
  std::vector<int> Indices; ///< The best so far.
  std::vector<double> Squares;
  std::unique_ptr<const Cloud> Rest; ///< The rows that look farther, unless they are all.
  std::vector<int> Places;           ///< Of those.
  std::unique_ptr<const Route> Fetched;
  std::vector<double> Halo;
};

/// For each point of one cloud, a nearest one among the Massive of another, on any rank.
struct NearestPoints : ResidentNeighbors
{
  NearestPoints(const Cloud& from, const SearchCloud& to);
  explicit NearestPoints(NearestQuery query);

  /// What the indices count: the own rank's points, and then those that have been Fetched.
  PointsView Columns() const;

  std::unique_ptr<const Route> Fetched;

private:
  void SearchFetched(NearestQuery& query) const;

  const Cloud& Own;
  std::vector<double> Halo; ///< Point after point.
  mutable Vector Both;
};
}
