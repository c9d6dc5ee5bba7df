// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Measure.h"
#include "Base/Report.h"
#include "Diffusion/Kernel.h"

#include <optional>

namespace monge
{
/// exp(-d^2 / eps) is left out past d^2 / eps = 21, where it is under 1e-9.
constexpr double KernelReach = 21;

struct GaussianOptions
{
  /// eps. If absent, eps_ij = s_i s_j, where s is the distance to the seventh neighbour
  /// (Zelnik-Manor and Perona, 2004), which follows the local density. Among n < 28 points it
  /// is neighbour n / 4.
  std::optional<double> Bandwidth;
  /// Keeps a pair only if one is among the other's nearest so many. If absent, all pairs in reach
  /// are kept; with local bandwidths, of at most 128 neighbours.
  std::optional<int> Neighbors;
  /// With local bandwidths, and more points than those 128, a stray takes the row of the nearest
  /// other point, with a warning.
  bool MergesStrays = true;
};

/// exp(-d^2 / eps) between points, with 1 on the diagonal. Copies of a point count as one
/// neighbor, and under local bandwidths as one point: see KernelSites. Reports the median
/// BaseBandwidth.
Kernel CloudKernel(
  Context& context, const Points& points, const GaussianOptions& options, Report& report);

/// The same from a square table of distances, in which NaN is a pair that was not measured.
Kernel DistanceKernel(
  Context& context, const Points& distances, const GaussianOptions& options, Report& report);

/// The table made symmetric, with a diagonal of 0. Throws InvalidInput unless it is square, has no
/// negative entry, and is nearly symmetric with a small diagonal already.
Points CheckedDistances(Points distances);

}
