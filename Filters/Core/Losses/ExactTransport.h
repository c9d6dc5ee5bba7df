// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Loss.h"

namespace monge
{
/// The least cost, at |x - y|^2 / 2, of moving the source onto the target. Reports DualityGap, a
/// proven bound on how far the value can be from the optimum.
LossRecipe ExactTransport();
}
