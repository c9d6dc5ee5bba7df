// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/MultiscaleSinkhorn.h"
#include "Transport/Plan.h"

namespace monge
{
/// The plan of a solved Sinkhorn problem, in memory that is linear in the points.
///
/// It is balanced once more on the points themselves. Past about 5e8 pairs that matter, it keeps
/// the potentials of the stand-ins, and each point visits an even sample of its partners; the
/// report then has a PartnerStride above 1.
Plan EntropicPlan(Backend& backend, SinkhornSolution solution, const ResidentMeasure& source,
  const SinkhornOptions& options, const PlanRequest& request);
}
