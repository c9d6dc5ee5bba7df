// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/SecantMultigrid.h"
#include "Transport/TiledSoftMin.h"

namespace monge
{
/// A few entries of a plan for each of its points, weighted so that any sum over the plan is
/// unbiased. The graph's nodes are the columns and then the rows. Each column also has an edge of
/// no weight to a partner of the one before, which connects the graph.
struct PlanSample
{
  Graph Entries;
  Buffer<int> Mirrors; ///< By edge: the same one at its other end. The rest is by the rows' edges.

  /// The logarithm of its weight, less the sum of its ends' potentials over eps.
  Vector LogKernel;
  Buffer<float> Spreads; ///< Its column's distance from the row's mean one, in blurs.
};

/// One side of a plan.
struct PlanSide
{
  const Sites& Points;
  const Vector& Potential;
  const SharedVector& Slopes; ///< Rough, or empty.
};

/// By the priority sampling of Duffield, Lund and Thorup. A sharp plan keeps all its heavy entries.
PlanSample SamplePlan(
  Backend& backend, const PlanSide& rows, const PlanSide& columns, double epsilon);
}
