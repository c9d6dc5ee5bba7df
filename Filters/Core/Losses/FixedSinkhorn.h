// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Sinkhorn.h"

namespace monge
{
struct FixedSchedule
{
  int Iterations = 20;
  double StartScale = 1; ///< The blur falls geometrically from this length.
};

/// The Sinkhorn divergence after a set number of averaged, dense steps, converged or not: the
/// schedule of GeomLoss and of Feydy's tutorial. Reports the Residual that it reached, and
/// Converged if that is within the tolerance.
LossRecipe FixedSinkhorn(const SinkhornOptions& options, const FixedSchedule& schedule = {});
}
