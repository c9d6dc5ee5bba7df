// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Loss.h"

namespace monge
{
/// sum_i a_i |x_i - y_i|^2 / 2. Evaluating it throws InvalidInput if the sizes differ.
LossRecipe Paired();
}
