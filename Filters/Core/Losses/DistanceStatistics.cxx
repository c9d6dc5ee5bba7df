// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/DistanceStatistics.h"

#include "Base/Error.h"
#include "Losses/ClosestPoint.h"
#include "Parallel/SpreadPoints.h"

namespace monge
{
std::vector<double> ReportDistanceStatistics(
  Backend& backend, const Measure& source, const Measure& target, double percentile, Report& report)
{
  RequirePercentile("DistancePercentile", percentile);
  Communicator* ranks = backend.Host().Holders();
  const auto describe =
    [&](const Measure& from, const std::vector<double>& gaps, const std::string& prefix)
  {
    const double mass = SumOver(ranks, Mass(from));
    double mean = 0;
    double square = 0;
    double largest = 0;
    for (std::size_t i = 0; i < gaps.size(); ++i)
    {
      mean += from.Weights[i] / mass * gaps[i];
      square += from.Weights[i] / mass * gaps[i] * gaps[i];
      largest = from.Weights[i] > 0 ? std::max(largest, gaps[i]) : largest;
    }
    report.Set(prefix + "MeanDistance", SumOver(ranks, mean));
    report.Set(prefix + "RmsDistance", std::sqrt(SumOver(ranks, square)));
    report.Set(prefix + "MaximumDistance", MaxOver(ranks, largest));
    report.Set(
      prefix + "PercentileDistance", WeightedPercentile(ranks, gaps, from.Weights, percentile));
  };
  std::vector<std::vector<double>> ways = Separation(backend, source, target, 2);
  describe(target, ways[1], "Reverse");
  describe(source, ways[0], "");
  return std::move(ways[0]);
}
}
