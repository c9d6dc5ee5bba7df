// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Frame.h"
#include "Losses/Loss.h"

namespace monge
{
struct DeviationOptions
{
  std::optional<double> Tolerance; ///< By default a thousandth of the surface's size.
  std::optional<double> Reach;     ///< Points that lie farther off count in no statistic.
  double Percentile = 95;
  Lengths LengthsAre = Lengths::Absolute;
};

/// Of each point from a surface.
struct Deviations
{
  std::vector<double> Signed; ///< Positive on the side that its OrientedSurface faces.
  Points Closest;
  /// 0 past a rim, where the sign is only that of the last face's plane, and on a one-sided sheet.
  std::vector<int> HasSign;
  Report Details; ///< Statistics by weight.
};

/// The exact signed distances from points to a mesh's faces. Both may be Spread. Throws
/// InvalidInput.
Deviations SurfaceDistance(
  Backend& backend, const Measure& points, Measure surface, const DeviationOptions& options = {});

/// Half the mean squared distance from the source's points to the target's faces.
LossRecipe SurfaceLoss();

/// For a loss between points: warns if the target's vertices are far from points that lie close to
/// its faces. `distances` are the source's to those vertices.
void WarnOfIgnoredFaces(Backend& backend, const Measure& source, const Measure& target,
  const std::vector<double>& distances, Report& report);
}
