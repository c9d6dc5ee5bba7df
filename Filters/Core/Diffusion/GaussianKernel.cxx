// SPDX-License-Identifier: BSD-3-Clause
#include "Diffusion/GaussianKernel.h"

#include "Base/Error.h"
#include "Base/Statistics.h"
#include "Diffusion/KernelSites.h"

#include <algorithm>

namespace monge
{
namespace
{
/// The neighbor whose distance is a point's scale, as in self-tuning bandwidths.
constexpr std::size_t ScaleNeighbor = 7;
/// On a surface, the kernel has fallen to about 1e-8 at this neighbor.
constexpr std::size_t LocalNeighbors = 128;
/// The dimension is estimated from so many neighbors of so many points.
constexpr std::size_t DimensionNeighbors = 32;
constexpr int DimensionSamples = 256;
/// So many points in a row first look for their neighbors within this many times the squared
/// distance to the first one's.
constexpr std::size_t GuessRun = 16;
constexpr double GuessMargin = 1.3;
/// For more neighbors there is no guess, which would delay the refusal of too large a kernel.
constexpr std::size_t MostGuessed = 512;
constexpr const char* Cure = "Lower BaseBandwidth, set BaseNeighbors, or thin the points.";

/// In a small set, a far neighbor would lie in another cluster.
std::size_t WithinCluster(std::size_t rank, const MetricSpace& space)
{
  return std::clamp<std::size_t>(space.Size() / 4, 1, rank);
}

/// Of the sites that are left once the near copies and strays have gone. A point with no measured
/// neighbor takes the median.
std::vector<double> LocalScales(
  Context& context, KernelSites& sites, const GaussianOptions& options, Report& report)
{
  sites.MergeNearCopies(context);
  std::optional<Neighborhoods> near;
  if (options.MergesStrays && sites.Copies.size() > LocalNeighbors)
  {
    near.emplace(context, *sites.Space, ScaleNeighbor);
    if (const std::vector<int> strays = sites.RemoveStrays(context, *near); !strays.empty())
    {
      near.reset();
      report.Warn(Text("Input has strays, far from all other points: ", NamePoints(strays),
        ". Each takes the coordinates of the nearest other point, and counts for nothing. "
        "Remove them, or set BaseBandwidth to keep them in the walk."));
    }
  }
  const std::size_t rank = WithinCluster(
    std::min<std::size_t>(ScaleNeighbor, options.Neighbors.value_or(ScaleNeighbor)), *sites.Space);
  if (!near || near->Rank != rank)
  {
    near.emplace(context, *sites.Space, rank);
  }
  std::vector<double> scales = std::move(near->Scales);
  std::vector<double> positive = scales;
  std::erase(positive, 0.0);
  std::replace(scales.begin(), scales.end(), 0.0, Median(positive, 1));
  return scales;
}

/// Levina and Bickel's estimate, from how fast the count of neighbors grows with their distance.
int IntrinsicDimension(const MetricSpace& space)
{
  // Where all distances are alike, the scales say nothing of a density.
  constexpr double most = 32;
  double count = 0;
  double sum = 0;
  for (int i = 0; i < space.Size(); i += 1 + space.Size() / DimensionSamples)
  {
    const std::vector<Neighbor> near =
      space.Nearest(i, std::max<std::size_t>(WithinCluster(DimensionNeighbors, space), 2) + 1);
    for (std::size_t k = 1; k + 1 < near.size(); ++k, ++count)
    {
      sum += std::log(near.back().SquaredDistance / near[k].SquaredDistance) / 2;
    }
  }
  return static_cast<int>(std::lround(std::clamp(sum > 0 ? count / sum : 1, 1.0, most)));
}

/// The squared distances in reach between the points of which either is among the other's `count`
/// nearest.
SparseMatrix NearestPairs(
  Context& context, const MetricSpace& space, std::size_t count, const std::vector<double>& scales)
{
  const auto farthest = [&](const std::vector<Neighbor>& near) -> Neighbor {
    return near.size() == count ? near.back() : Neighbor{ 0, HUGE_VAL };
  };
  std::vector<double> guesses((scales.size() + GuessRun - 1) / GuessRun, HUGE_VAL);
  const auto guess = [&](std::size_t run, std::size_t /*end*/)
  {
    const std::vector<Neighbor> near =
      space.NearestWithin(static_cast<int>(run * GuessRun), count, HUGE_VAL);
    guesses[run] = GuessMargin * farthest(near).SquaredDistance;
  };
  context.ParallelFor(count <= MostGuessed ? guesses.size() : 0, 1, guess);

  std::vector<Neighbor> lasts(scales.size());
  SparseMatrix pairs = SparseMatrix::FromDistinctRows(
    context, space.Size(),
    [&](int i, std::vector<Entry>& row)
    {
      std::vector<Neighbor> near = space.NearestWithin(i, count, guesses[i / GuessRun]);
      if (near.size() < count && guesses[i / GuessRun] < HUGE_VAL)
      {
        near = space.NearestWithin(i, count, HUGE_VAL);
      }
      lasts[i] = farthest(near);
      for (const auto& [j, square] : near)
      {
        if (square / (scales[i] * scales[j]) < KernelReach)
        {
          row.push_back({ j, square });
        }
      }
    },
    Cure);
  const SparseMatrix oneWay = SparseMatrix::FromDistinctRows(
    context, space.Size(),
    [&](int i, std::vector<Entry>& row)
    {
      pairs.ForLinks(i,
        [&](int j, double square)
        {
          if (lasts[j] < Neighbor{ i, square })
          {
            row.push_back({ j, square });
          }
        });
    },
    Cure);
  pairs.Extend(Transposed(oneWay, space.Size()), Cure);
  return pairs;
}

SparseMatrix PairsWithin(Context& context, const MetricSpace& space, double squaredRadius)
{
  return SparseMatrix::FromDistinctRows(
    context, space.Size(),
    [&](int i, std::vector<Entry>& row)
    {
      for (const auto& [j, square] : space.NearestWithin(i, space.Size() + 1, squaredRadius))
      {
        row.push_back({ j, square });
      }
    },
    Cure);
}

Kernel Build(Context& context, KernelSites sites, const GaussianOptions& options, Report& report)
{
  RequirePositive("BaseBandwidth", options.Bandwidth.value_or(1));
  RequirePositive("BaseNeighbors", options.Neighbors.value_or(1));
  const std::size_t neighbors = options.Neighbors.value_or(LocalNeighbors);
  const bool byRadius = options.Bandwidth && !options.Neighbors;
  if (!byRadius)
  {
    sites.MergeCopies(context);
  }
  Kernel kernel;
  if (!options.Bandwidth)
  {
    kernel.Bandwidths = LocalScales(context, sites, options, report);
    // Local bandwidths give each point the same weight, and a pile of copies would outweigh all.
    std::ranges::fill(sites.Copies, 1);
    kernel.Dimension = IntrinsicDimension(*sites.Space);
  }
  const std::vector<double> scales = options.Bandwidth
    ? std::vector<double>(sites.Copies.size(), std::sqrt(*options.Bandwidth))
    : kernel.Bandwidths;
  report.Set("BaseBandwidth", options.Bandwidth.value_or(std::pow(Median(scales, 1), 2)));

  kernel.H = byRadius ? PairsWithin(context, *sites.Space, KernelReach * *options.Bandwidth)
                      : NearestPairs(context, *sites.Space, neighbors + 1, scales);
  kernel.RowOf = std::move(sites.Of);
  kernel.Copies = std::move(sites.Copies);
  kernel.H.ForEntries(context,
    [&](int i, int j, double& value)
    { value = kernel.Copies[i] * kernel.Copies[j] * std::exp(-value / (scales[i] * scales[j])); });
  return kernel;
}
}

Kernel CloudKernel(
  Context& context, const Points& points, const GaussianOptions& options, Report& report)
{
  Validate(points, "Input");
  return Build(context, KernelSites::OfCloud(points), options, report);
}

Kernel DistanceKernel(
  Context& context, const Points& distances, const GaussianOptions& options, Report& report)
{
  return Build(context, KernelSites::OfTable(CheckedDistances(distances)), options, report);
}

Points CheckedDistances(Points distances)
{
  const int size = distances.Dimension;
  if (distances.Values.empty())
  {
    throw InvalidInput("The table of distances is empty.");
  }
  if (distances.Size() != static_cast<std::size_t>(size))
  {
    throw InvalidInput("The table of distances must be square, but has ", distances.Size(),
      " rows and ", size, " columns of numbers.");
  }
  std::vector<double> known;
  std::copy_if(distances.Values.begin(), distances.Values.end(), std::back_inserter(known),
    [](double d) { return d > 0 && std::isfinite(d); });
  const double slack = Median(known, 0) / 2;

  for (int i = 0; i < size; ++i)
  {
    if (std::abs(distances[i][i]) > slack)
    {
      throw InvalidInput("The table of distances has ", distances[i][i],
        " on its diagonal, in row ", i,
        ". It must hold distances, with its columns in the order of its rows.");
    }
    distances[i][i] = 0;
    for (int j = 0; j < i; ++j)
    {
      double& lower = distances[i][j];
      double& upper = distances[j][i];
      if (lower < 0 || upper < 0)
      {
        throw InvalidInput("The distance between rows ", j, " and ", i, " is negative.");
      }
      if (std::abs(lower - upper) > slack + std::min(lower, upper) / 2)
      {
        throw InvalidInput("The table of distances is not symmetric: rows ", j, " and ", i,
          " have ", upper, " and ", lower, ". If it is a triangle, leave the other half empty.");
      }
      lower = std::isnan(lower) ? upper : (std::isnan(upper) ? lower : (lower + upper) / 2);
      upper = lower;
    }
  }
  return distances;
}

}
