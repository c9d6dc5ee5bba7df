// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/Partition.h"

#include "Compute/HostAccess.h"
#include "Parallel/SpreadPoints.h"

namespace monge
{
namespace
{
/// They balance the ranks to about 2% and 1%.
constexpr std::size_t SamplesPerRank = 2048;
constexpr std::size_t FewestSamples = 16384;
/// Two samples of one cloud differ in a rank's share by less than so many standard deviations.
constexpr double SamplingDeviations = 4;
/// Coordinates that differ by less than this share of their range are one layer of a lattice.
constexpr double LayerWidth = 1e-6;
/// Where a plane lies between two samples. No layer that the sample has missed lies there.
constexpr double GoldenShare = 0.3819660112501051;

std::vector<double> SortedAlong(const Points& sample, std::span<const int> members, int axis)
{
  std::vector<double> values(members.size());
  std::ranges::transform(members, values.begin(), [&](int i) { return sample[i][axis]; });
  std::ranges::sort(values);
  return values;
}

/// Between the quartiles, which no outlier widens; but a pile may close those.
double WidthOf(const std::vector<double>& sorted)
{
  return std::max(sorted[sorted.size() * 3 / 4] - sorted[sorted.size() / 4],
    LayerWidth * (sorted.back() - sorted.front()));
}

/// The count nearest to `wanted` that has a gap after it, or 0.
std::size_t NearestGap(const std::vector<double>& sorted, std::size_t wanted)
{
  const double least = LayerWidth * WidthOf(sorted);
  for (std::size_t away = 0; away < sorted.size(); ++away)
  {
    for (const std::size_t k : { wanted + away, wanted - std::min(away, wanted) })
    {
      if (k > 0 && k < sorted.size() && sorted[k] - sorted[k - 1] > least)
      {
        return k;
      }
    }
  }
  return 0;
}
}

std::size_t Partition::SampleSize(int ranks)
{
  return std::max(FewestSamples, SamplesPerRank * ranks);
}

Partition::Partition(int ranks, const Points& sample)
  : Nodes{ { { 0, ranks } } }
{
  std::vector<int> members(sample.Size());
  std::iota(members.begin(), members.end(), 0);
  this->Bisect(0, sample, members);
  this->OwnImbalance = this->Imbalance(sample);
}

Partition::Partition(Backend& backend, const std::vector<ResidentMeasure>& measures)
{
  Communicator* ranks = backend.Host().Holders();
  if (ranks == nullptr)
  {
    return;
  }
  std::vector<double> sizes(measures.size());
  std::ranges::transform(measures, sizes.begin(),
    [&](const ResidentMeasure& measure) { return SumOver<double>(ranks, measure.Size()); });
  const double share =
    static_cast<double>(SampleSize(ranks->Size)) / std::accumulate(sizes.begin(), sizes.end(), 0.0);
  Measure sample{ Points(0, measures[0].Dimension()) };
  for (std::size_t k = 0; k < measures.size(); ++k)
  {
    Append(sample, Strided(backend, measures[k], std::llround(share * sizes[k])));
  }
  *this = Partition(ranks->Size, sample.Positions);
}

void Partition::Bisect(int node, const Points& sample, std::span<int> members)
{
  const Span ranks = this->Nodes[node].Ranks;
  if (ranks.Size() == 1 || members.size() < 2)
  {
    return;
  }
  int axis = 0;
  std::vector<double> sorted = SortedAlong(sample, members, 0);
  for (int d = 1; d < std::min(sample.Dimension, TreeAxes); ++d)
  {
    if (std::vector<double> other = SortedAlong(sample, members, d);
        WidthOf(other) > WidthOf(sorted))
    {
      axis = d;
      sorted = std::move(other);
    }
  }
  const std::size_t below = NearestGap(sorted, members.size() * (ranks.Size() / 2) / ranks.Size());
  if (below == 0)
  {
    return;
  }
  const double plane =
    std::max(sorted[below - 1] + GoldenShare * (sorted[below] - sorted[below - 1]),
      std::nextafter(sorted[below - 1], HUGE_VAL));
  const int middle = ranks.Begin +
    std::clamp(static_cast<int>((below * ranks.Size() + members.size() / 2) / members.size()), 1,
      ranks.Size() - 1);
  const auto left = static_cast<int>(this->Nodes.size());
  this->Nodes[node] = { ranks, axis, plane, left };
  this->Nodes.insert(this->Nodes.end(), { { { ranks.Begin, middle } }, { { middle, ranks.End } } });
  std::ranges::partition(members, [&](int i) { return sample[i][axis] < plane; });
  this->Bisect(left, sample, members.first(below));
  this->Bisect(left + 1, sample, members.subspan(below));
}

double Partition::Imbalance(const Points& sample) const
{
  std::vector<double> counts(this->Nodes[0].Ranks.Size());
  for (std::size_t i = 0; i < sample.Size(); ++i)
  {
    ++counts[this->RankOf(sample[i], i)];
  }
  return std::ranges::max(counts) * static_cast<double>(counts.size()) /
    std::max(static_cast<double>(sample.Size()), 1.0);
}

Partition Partition::For(Backend& backend, const ResidentMeasure& measure) const
{
  if (this->Nodes.empty())
  {
    return *this;
  }
  const int ranks = this->Nodes[0].Ranks.Size();
  const Points sample = Strided(backend, measure, SampleSize(ranks)).Positions;
  const double noise = std::sqrt(2.0 * ranks / static_cast<double>(sample.Size()));
  return this->Imbalance(sample) <= (1 + SamplingDeviations * noise) * this->OwnImbalance
    ? *this
    : Partition(ranks, sample);
}

int Partition::RankOf(const double* x, std::size_t number) const
{
  const Node* node = this->Nodes.data();
  while (node->Axis >= 0)
  {
    node = &this->Nodes[node->Left + (x[node->Axis] < node->Plane ? 0 : 1)];
  }
  const Span ranks = node->Ranks;
  return ranks.Begin + (ranks.Size() > 1 ? static_cast<int>(number % ranks.Size()) : 0);
}

void Partition::ListRanksNear(const double* x, double reach, std::vector<int>& ranks) const
{
  ranks = { 0 }; // Nodes, until each is a leaf.
  for (std::size_t k = 0; k < ranks.size();)
  {
    const Node& node = this->Nodes[ranks[k]];
    if (node.Axis < 0)
    {
      ranks[k++] = node.Ranks.Begin;
      continue;
    }
    const bool isBelow = x[node.Axis] < node.Plane;
    ranks[k] = node.Left + (isBelow ? 0 : 1);
    if (std::abs(x[node.Axis] - node.Plane) <= reach)
    {
      ranks.push_back(node.Left + (isBelow ? 1 : 0));
    }
  }
}

Redistribution::Redistribution(Backend& backend, const Partition& regions, ResidentMeasure& measure)
{
  Communicator* ranks = backend.Host().Holders();
  if (ranks == nullptr)
  {
    return;
  }
  const HostValues positions(backend, measure.Positions);
  std::vector<int> destinations(measure.Size());
  backend.Host().ParallelFor(destinations.size(), 16384,
    [&](std::size_t begin, std::size_t end)
    {
      for (std::size_t i = begin; i < end; ++i)
      {
        destinations[i] = regions.RankOf(&positions[i * measure.Axes], i);
      }
    });
  this->Way = std::make_shared<Route>(*ranks, destinations);
  measure.Positions = Adopt(backend, this->Way->Send(positions.Data(), measure.Axes));
  measure.Weights = Adopt(backend, this->Way->Send(HostValues(backend, measure.Weights).Data()));
  measure.Anchor = 0;
}

SharedVector Redistribution::Back(Backend& backend, SharedVector values, int width) const
{
  return this->Way ? Adopt(backend, this->Returned(HostValues(backend, values).Data(), width))
                   : std::move(values);
}

ResidentMeasure Redistributed(Backend& backend, const Partition& regions, ResidentMeasure measure)
{
  const Redistribution way(backend, regions, measure);
  return measure;
}
}
