// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Spatial/VoxelGrid.h"
#include "Transport/Entropic/Coupling.h"

namespace monge
{
/// Where a sum through a grid is cheaper than one over pairs, and accurate: the bricks that are
/// crowded, and in which no mass moves over a few blurs. Costs are of one soft-minimum, in pairs.
struct BrickRegion
{
  double Spacing = 0;       ///< Of the grid's nodes.
  std::vector<Cell> Bricks; ///< Those in which this rank has points.
  double Cost = HUGE_VAL;   ///< With the pairs that stay off the grid.
};

/// The spacing at which the grid's error in the velocity is well within what `tolerance` promises.
double GridSpacing(double blur, double tolerance);

/// What no region can cost less than.
double LeastGridCost(const Sites& x, const Sites& y);

/// Chooses it for two clouds, from a plan between them or their stand-ins.
BrickRegion ChooseRegion(const Sites& x, const Sites& y, const Coupling& rough,
  const Regularization& regularization, double spacing);

/// The cost without a grid.
double PairCost(const Sites& x, const Sites& y, double blur);
}
