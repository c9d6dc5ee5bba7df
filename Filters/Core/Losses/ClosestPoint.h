// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Losses made of each point's distance to the nearest point of the other cloud. They are exact, in
// double. A point with no mass is nobody's nearest point.

#include "Losses/Loss.h"

namespace monge
{
/// sum_i a_i min_j |x_i - y_j|^2 / 2.
LossRecipe ClosestPoint();

/// The mean of ClosestPoint in the two directions.
LossRecipe Chamfer();

/// The larger of the two directions' weighted percentiles of the distance. It has no velocity.
/// Throws InvalidInput unless the percentile is in [0, 100].
LossRecipe Hausdorff(double percentile = 100);

/// The distances from each point of two valid measures to the other's nearest point that has mass.
/// First from the source, and then from the target, if `ways` is 2.
std::vector<std::vector<double>> Separation(
  Backend& backend, const Measure& source, const Measure& target, int ways);

/// One way.
std::vector<double> ClosestDistances(Backend& backend, const Measure& from, const Measure& to);
}
