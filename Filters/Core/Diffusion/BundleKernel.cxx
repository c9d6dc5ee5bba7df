// SPDX-License-Identifier: BSD-3-Clause
#include "Diffusion/BundleKernel.h"

#include "Base/Error.h"
#include "Base/Statistics.h"
#include "Diffusion/GaussianKernel.h"
#include "Diffusion/KernelSites.h"

#include <map>
#include <numeric>
#include <utility>

namespace monge
{
namespace
{
/// Gives the median to the groups that have no positive value of their own.
std::vector<double> PositiveMedians(const std::vector<std::vector<double>>& groups)
{
  std::vector<double> medians;
  std::vector<double> known;
  for (std::vector<double> values : groups)
  {
    values.erase(std::remove(values.begin(), values.end(), 0.0), values.end());
    medians.push_back(Median(std::move(values), 0));
    if (medians.back() > 0)
    {
      known.push_back(medians.back());
    }
  }
  std::replace(medians.begin(), medians.end(), 0.0, Median(known, 1));
  return medians;
}

std::vector<double> BaseScales(const Bundle& bundle)
{
  std::map<std::pair<int, int>, double> pairs;
  std::pair<int, int> last{ -1, -1 };
  for (const Link& link : bundle.Links)
  {
    const std::pair<int, int> pair =
      std::minmax(bundle.FiberOf[link.From], bundle.FiberOf[link.To]);
    if (std::exchange(last, pair) != pair)
    {
      pairs.emplace(pair, link.BaseDistance);
    }
  }
  std::vector<std::vector<double>> distances(bundle.FiberCount);
  for (const auto& [pair, distance] : pairs)
  {
    distances[pair.first].push_back(distance);
    distances[pair.second].push_back(distance);
  }
  return PositiveMedians(distances);
}

SparseMatrix Horizontal(Context& context, const Bundle& bundle, const std::vector<double>& scales)
{
  const std::size_t size = bundle.FiberOf.size();
  std::vector<std::size_t> starts(size + 1);
  for (const Link& link : bundle.Links)
  {
    ++starts[link.From];
    ++starts[link.To];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Entry> entries(starts.back());
  for (const Link& link : bundle.Links)
  {
    const double bandwidth = scales[bundle.FiberOf[link.From]] * scales[bundle.FiberOf[link.To]];
    const double value = link.Weight * std::exp(-link.BaseDistance * link.BaseDistance / bandwidth);
    entries[--starts[link.From]] = { link.To, value };
    entries[--starts[link.To]] = { link.From, value };
  }
  return SparseMatrix::FromRows(
    context, static_cast<int>(size),
    [&](int i, std::vector<Entry>& row)
    {
      row.push_back({ i, 1 });
      row.insert(row.end(), entries.data() + starts[i], entries.data() + starts[i + 1]);
    },
    "Lower BaseNeighbors.");
}

/// Between the distinct points of a fiber.
std::vector<double> SquaredGaps(Context& context, const Points& fiber)
{
  KernelSites sites = KernelSites::OfCloud(fiber);
  sites.MergeCopies(context);
  sites.MergeNearCopies(context);
  std::vector<double> gaps(sites.Copies.size());
  for (int i = 0; i < std::ssize(gaps); ++i)
  {
    // On a line, the second neighbour is as near as the first; on a surface it is more typical.
    gaps[i] = sites.Space->Nearest(i, 3).back().SquaredDistance;
  }
  return gaps;
}

SparseMatrix WithinFibers(
  Context& context, const Bundle& bundle, std::optional<double> bandwidth, Report& report)
{
  const std::vector<std::vector<int>> members = bundle.Members();
  std::vector<Points> fibers(members.size());
  std::vector<std::unique_ptr<NeighborSearch>> searches(members.size());
  std::vector<std::vector<double>> gaps(members.size());
  context.ParallelFor(members.size(), 1,
    [&](std::size_t f, std::size_t /*end*/)
    {
      fibers[f] = Subset(bundle.FiberCoordinates, members[f]);
      searches[f] = std::make_unique<NeighborSearch>(fibers[f]);
      if (!bandwidth)
      {
        gaps[f] = SquaredGaps(context, fibers[f]);
      }
    });
  const std::vector<double> bandwidths =
    bandwidth ? std::vector<double>(members.size(), *bandwidth) : PositiveMedians(gaps);
  report.Set("FiberBandwidth", Median(bandwidths, 1));

  return SparseMatrix::FromRows(
    context, static_cast<int>(bundle.FiberOf.size()),
    [&](int i, std::vector<Entry>& row)
    {
      const int f = bundle.FiberOf[i];
      for (const auto& [j, square] :
        searches[f]->Within(bundle.FiberCoordinates[i], KernelReach * bandwidths[f]))
      {
        row.push_back({ members[f][j], std::exp(-square / bandwidths[f]) });
      }
    },
    "Lower FiberBandwidth.");
}
}

Kernel BundleKernel(
  Context& context, const Bundle& bundle, const BundleKernelOptions& options, Report& report)
{
  bundle.Check();
  RequirePositive("BaseBandwidth", options.BaseBandwidth.value_or(1));
  RequirePositive("FiberBandwidth", options.FiberBandwidth.value_or(1));
  const std::vector<double> scales = options.BaseBandwidth
    ? std::vector<double>(bundle.FiberCount, std::sqrt(*options.BaseBandwidth))
    : BaseScales(bundle);
  report.Set("BaseBandwidth", options.BaseBandwidth.value_or(std::pow(Median(scales, 1), 2)));

  Kernel kernel{ Horizontal(context, bundle, scales), {} };
  if (options.Coupled)
  {
    kernel.G = WithinFibers(context, bundle, options.FiberBandwidth, report);
  }
  return kernel;
}
}
