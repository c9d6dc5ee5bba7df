// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Loss.h"

namespace monge
{
/// Half the squared norm of the difference of the two measures, sum_ij q_i q_j k(z_i, z_j) / 2,
/// over the points z of both, with charges q = (a, -b).
///
/// Throws InvalidInput unless the scale is positive and the smoothing is not negative.
LossRecipe KernelNorm(RadialKernel kernel);
}
