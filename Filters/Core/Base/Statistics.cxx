// SPDX-License-Identifier: BSD-3-Clause
#include "Base/Statistics.h"

#include "Base/Error.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
double OrderStatistic(std::vector<double>& values, std::size_t rank)
{
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(values.begin(), at, values.end());
  return *at;
}
}

double Quantile(std::vector<double> values, double share)
{
  return OrderStatistic(
    values, static_cast<std::size_t>(share * static_cast<double>(values.size() - 1)));
}

double Median(std::vector<double> values, double fallback)
{
  return values.empty() ? fallback : OrderStatistic(values, values.size() / 2);
}

long double WeightUpTo(double percentile, long double mass)
{
  // The slack keeps 90% of ten equal weights at the ninth.
  constexpr long double slack = 1e-12;
  return percentile < 100 ? mass * (percentile / 100 - slack) : 2 * mass;
}

double WeightedPercentile(
  const std::vector<double>& values, const std::vector<double>& weights, double percentile)
{
  std::vector<std::pair<double, double>> items;
  items.reserve(values.size());
  long double mass = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
  {
    if (weights[i] > 0)
    {
      items.emplace_back(values[i], weights[i]);
    }
    mass += weights[i];
  }

  // Halve the range that holds the answer.
  long double wanted = WeightUpTo(percentile, mass);
  auto begin = items.begin();
  auto end = items.end();
  while (end - begin > 1)
  {
    const auto middle = begin + (end - begin) / 2;
    std::nth_element(begin, middle, end);
    const long double below = std::accumulate(
      begin, middle, 0.0L, [](long double sum, const auto& item) { return sum + item.second; });
    if (below >= wanted)
    {
      end = middle;
    }
    else
    {
      wanted -= below;
      begin = middle;
    }
  }
  return begin->first;
}

std::vector<double> Shares(std::vector<double> weights, std::size_t count, const char* members)
{
  if (weights.empty())
  {
    weights.assign(count, 1);
  }
  if (weights.size() != count)
  {
    throw InvalidInput("Weights has ", weights.size(), " values, but there are ", count, " ",
      members, ". Give one for each, or none.");
  }
  double total = 0;
  for (const double weight : weights)
  {
    RequireNonNegative("Each of Weights", weight);
    total += weight;
  }
  RequirePositive("The sum of Weights", total);
  for (double& weight : weights)
  {
    weight /= total;
  }
  return weights;
}
}
