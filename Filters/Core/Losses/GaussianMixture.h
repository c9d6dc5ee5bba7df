// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Loss.h"

namespace monge
{
/// -scale^2 sum_i a_i log sum_j b_j exp(-|x_i - y_j|^2 / (2 scale^2)): how unlikely the source is
/// under Gaussians around the target's points.
///
/// A large target is replaced by Blocks, as coarse as keeps the velocity's relative error within
/// `tolerance`, and the loss's within a tenth of it, on a sample of exact rows; 0 keeps the points.
/// Throws InvalidInput unless the scale is positive.
LossRecipe GaussianMixture(double scale = 0.1, double tolerance = 1e-3);
}
