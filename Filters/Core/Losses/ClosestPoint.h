// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Losses made of each point's distance to the nearest point of the other cloud. They are exact, in
// double. A point with no mass is nobody's nearest point.

#include "Losses/Loss.h"
#include "Parallel/Pooling.h"

namespace monge
{
/// sum_i a_i min_j |x_i - y_j|^2 / 2.
LossRecipe ClosestPoint();

/// The mean of ClosestPoint in the two directions.
LossRecipe Chamfer();

/// The larger of the two directions' weighted percentiles of the distance. It has no velocity.
/// Throws InvalidInput unless the percentile is in [0, 100].
LossRecipe Hausdorff(double percentile = 100);

class SearchCloud;

/// The distances from each point of two valid measures to the other's nearest point that has mass.
class Separation
{
public:
  Separation(Backend& backend, const Measure& source, const Measure& target);
  ~Separation();
  Separation(const Separation&) = delete;
  Separation& operator=(const Separation&) = delete;

  /// From the source, and then from the target, if `ways` is 2.
  std::vector<std::vector<double>> Distances(int ways) const;

private:
  std::vector<double> AtOwnPoints(int side, const SharedVector& squares) const;
  Holding Held() const { return this->Parts.empty() ? Holding::Spread : Holding::Whole; }

  Backend& Device;
  std::vector<Portion>
    Parts; ///< This rank's, if there are so many dimensions that all is gathered.
  std::unique_ptr<SearchCloud> Sides[2];
};

/// One way.
std::vector<double> ClosestDistances(Backend& backend, const Measure& from, const Measure& to);
}
