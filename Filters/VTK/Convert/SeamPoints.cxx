// SPDX-License-Identifier: BSD-3-Clause
#include "Convert/SeamPoints.h"

#include "Parallel/SpreadPoints.h"
#include "Spatial/NeighborSearch.h"
#include "Spatial/Partition.h"

namespace monge
{
void SeamPoints::FindOwners(std::vector<int>& owners) const
{
  if (this->List.empty())
  {
    return;
  }
  const NeighborSearch search(this->Places);
  for (std::size_t k = 0; k < this->List.size(); ++k)
  {
    const SeamPoint& point = this->List[k];
    const SeamPoint* best = &point;
    for (const Neighbor& near :
      point.IsGhost || point.Joins ? search.Within(this->Places[k], 1) : std::vector<Neighbor>())
    {
      const SeamPoint& other = this->List[near.Index];
      if (other.InPiece != point.InPiece && other.Precedence() < best->Precedence() &&
        ((point.IsGhost && !other.IsGhost) || (point.Joins && other.Joins)))
      {
        best = &other;
      }
    }
    owners[point.Stored] = best->Stored;
  }
}

/// The points meet on the rank of their region, and also go to those whose regions are near.
std::vector<StoredPoint> SeamPoints::FindLenders(Communicator& ranks) const
{
  constexpr double longestChain = 3; // In tolerances, from a copy over others to its lender.
  Points sample = Subset(
    this->Places, Strided(Portion(&ranks, this->List.size()), Partition::SampleSize(ranks.Size)));
  sample.Values = Joined(&ranks, sample.Values);
  const Partition regions(ranks.Size, sample);
  std::vector<std::vector<int>> lists(ranks.Size);
  std::vector<int> near;
  for (int k = 0; k < std::ssize(this->List); ++k)
  {
    regions.ListRanksNear(this->Places[k], longestChain, near);
    std::ranges::for_each(near, [&](int rank) { lists[rank].push_back(k); });
  }
  const Route way(ranks, lists);
  SeamPoints met{ way.Send(this->List.data()) };
  met.Places.Values = way.Send(this->Places.Values.data(), this->Places.Dimension);

  std::vector<StoredPoint> origins;
  std::vector<int> owners;
  for (SeamPoint& point : met.List)
  {
    point.InPiece = way.Sender(origins.size());
    origins.push_back({ static_cast<int>(point.InPiece), point.Stored });
    point.Stored = owners.emplace_back(static_cast<int>(owners.size()));
  }
  met.FindOwners(owners);
  std::vector<StoredPoint> answers(owners.size());
  for (int k = 0; k < std::ssize(owners); ++k)
  {
    int root = k;
    while (owners[root] != root)
    {
      root = owners[root];
    }
    answers[k] =
      root != k && regions.RankOf(met.Places[k]) == ranks.Rank ? origins[root] : StoredPoint();
  }

  std::vector<StoredPoint> lenders(this->List.size());
  answers = way.Reply(answers.data());
  for (std::size_t k = 0; k < answers.size(); ++k)
  {
    StoredPoint& lender = lenders[way.Departures()[k]];
    lender = answers[k].Rank >= 0 ? answers[k] : lender;
  }
  return lenders;
}
}
