// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

namespace monge
{
/// The value that a share of the values lie under. There is one at least.
double Quantile(std::vector<double> values, double share);

/// The upper of two middle values, or `fallback` if there is none.
double Median(std::vector<double> values, double fallback);

/// The least value that, with those below it, holds `percentile` percent of the weight.
double WeightedPercentile(
  const std::vector<double>& values, const std::vector<double>& weights, double percentile);

/// The weight that this value and those below it must reach.
long double WeightUpTo(double percentile, long double mass);

/// The user's Weights of some `members`, scaled to sum to 1. With none, they count alike. Throws
/// InvalidInput.
std::vector<double> Shares(std::vector<double> weights, std::size_t count, const char* members);
}
