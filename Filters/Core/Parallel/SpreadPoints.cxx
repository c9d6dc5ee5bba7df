// SPDX-License-Identifier: BSD-3-Clause
#include "Parallel/SpreadPoints.h"

#include "Base/Statistics.h"
#include "Parallel/Route.h"

#include <bit>
#include <climits>

namespace monge
{
namespace
{
/// It sorts as the number does.
std::uint64_t KeyOf(double value)
{
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return bits >> 63 == 1 ? ~bits : bits | 1ULL << 63;
}

std::vector<Copies> CountOwnCopies(Points points)
{
  Measure cloud{ .Weights = std::vector<double>(points.Size(), 1) };
  cloud.Positions = std::move(points);
  const std::vector<int> places = MergeCopies(cloud);
  std::vector<int> seen(cloud.Size());
  std::vector<Copies> copies;
  copies.reserve(places.size());
  for (const int place : places)
  {
    copies.push_back({ seen[place]++, static_cast<int>(cloud.Weights[place]) - 1 });
  }
  return copies;
}

/// Each rank's centroid with its mass, if it has any.
Measure Centroids(Communicator* ranks, const Measure& measure)
{
  Measure own{ Points(0, measure.Dimension()) };
  if (const double mass = Mass(measure); mass > 0)
  {
    own.Positions.Values = Centroid(measure);
    own.Weights = { mass };
  }
  return Joined(ranks, std::move(own));
}
}

void Validate(Communicator* ranks, const Measure& measure, const std::string& name)
{
  if (measure.Positions.Size() > 0 || ranks == nullptr)
  {
    ValidateValues(measure, name);
  }
  if (OnAll(ranks, measure.Size() == 0))
  {
    ValidateLayout(measure, name);
  }
  ValidateMass(SumOver(ranks, Mass(measure)), name);
}

std::vector<double> Centroid(Communicator* ranks, const Measure& measure)
{
  return ranks != nullptr ? Centroid(Centroids(ranks, measure)) : Centroid(measure);
}

double Extent(Communicator* ranks, const Measure& measure)
{
  if (ranks == nullptr)
  {
    return Extent(measure);
  }
  const Measure centroids = Centroids(ranks, measure);
  const double share = Mass(measure) / Mass(centroids);
  const double within = SumOver(ranks, share > 0 ? share * std::pow(Extent(measure), 2) : 0);
  return std::sqrt(within + std::pow(Extent(centroids), 2));
}

Measure Joined(Communicator* ranks, Measure own)
{
  if (ranks == nullptr)
  {
    return own;
  }
  const Portion points(ranks, own.Size());
  if (points.Total > INT_MAX)
  {
    throw InvalidInput("Each rank would hold ", points.Total,
      " points, more than it can count. Thin them with Mask Points.");
  }
  for (Triangle& face : own.Faces)
  {
    std::ranges::for_each(face, [&](int& corner) { corner += static_cast<int>(points.First); });
  }
  own.Positions.Values = Joined(ranks, std::move(own.Positions.Values));
  own.Weights = Joined(ranks, std::move(own.Weights));
  own.Faces = Joined(ranks, std::move(own.Faces));
  own.Normals.Values = Joined(ranks, std::move(own.Normals.Values));
  own.Normals.Values.resize(own.Normals.Size() == own.Size() ? own.Normals.Values.size() : 0);
  return own;
}

std::vector<int> Strided(const Portion& own, std::size_t most)
{
  std::vector<int> picks;
  const std::size_t count = std::min<std::size_t>(own.Total, most);
  for (std::size_t k = 0; k < count; ++k)
  {
    if (const auto pick = static_cast<std::int64_t>(StridedPick(k, count, own.Total));
        own.Has(pick))
    {
      picks.push_back(static_cast<int>(pick - own.First));
    }
  }
  return picks;
}

Measure Strided(Communicator* ranks, const Measure& measure, std::size_t most)
{
  Measure sample = Subset(measure, Strided(Portion(ranks, measure.Size()), most));
  sample.Faces.clear();
  return Joined(ranks, std::move(sample));
}

/// A radix selection: each round keeps the bin of the values that holds the answer.
double WeightedPercentile(Communicator* ranks, const std::vector<double>& values,
  const std::vector<double>& weights, double percentile)
{
  if (ranks == nullptr)
  {
    return WeightedPercentile(values, weights, percentile);
  }
  constexpr int binBits = 8;
  std::vector<int> left = Support({ {}, weights });
  long double wanted = -1;
  for (;;)
  {
    std::array<std::uint64_t, 2> own{ UINT64_MAX, 0 };
    for (const int i : left)
    {
      own[0] = std::min(own[0], KeyOf(values[i]));
      own[1] = std::max(own[1], KeyOf(values[i]));
    }
    const std::uint64_t low = MinOver(ranks, own[0]);
    const std::uint64_t span = MaxOver(ranks, own[1]) - low;
    if (span == 0)
    {
      return MinOver(ranks, left.empty() ? HUGE_VAL : values[left[0]]);
    }
    const int shift = std::max(static_cast<int>(std::bit_width(span)) - binBits, 0);
    const auto binOf = [&](int i) { return (KeyOf(values[i]) - low) >> shift; };
    std::vector<long double> sums(1 << binBits);
    for (const int i : left)
    {
      sums[binOf(i)] += weights[i];
    }
    std::vector<double> bins(sums.begin(), sums.end());
    SumEach(ranks, bins);
    if (wanted < 0)
    {
      wanted =
        std::max(WeightUpTo(percentile, std::accumulate(bins.begin(), bins.end(), 0.0L)), 0.0L);
    }
    std::uint64_t bin = 0;
    for (; bin < span >> shift && (bins[bin] == 0 || bins[bin] < wanted); ++bin)
    {
      wanted -= bins[bin];
    }
    std::erase_if(left, [&](int i) { return binOf(i) != bin; });
  }
}

std::vector<Copies> CountCopies(Communicator* ranks, const Points& points)
{
  if (ranks == nullptr)
  {
    return CountOwnCopies(points);
  }
  std::vector<int> destinations(points.Size());
  for (std::size_t i = 0; i < destinations.size(); ++i)
  {
    std::uint64_t hash = 0;
    for (int d = 0; d < points.Dimension; ++d)
    {
      hash = (hash >> 29 ^ hash ^ KeyOf(points[i][d] + 0.0)) * 0x9E3779B97F4A7C15;
    }
    destinations[i] =
      static_cast<int>(((hash >> 32 ^ hash) * 0x9E3779B97F4A7C15 >> 32) % ranks->Size);
  }
  const Route way(*ranks, destinations);
  Points arrived(0, points.Dimension);
  arrived.Values = way.Send(points.Values.data(), points.Dimension);
  std::vector<Copies> copies(points.Size());
  way.ReplyInto(CountOwnCopies(std::move(arrived)).data(), copies.data());
  return copies;
}
}
