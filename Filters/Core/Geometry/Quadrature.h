// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/ResidentMeasure.h"

namespace monge
{
/// Points that stand for each surface's area: the centers of patches that are small enough for
/// `count` of them, each weighing its share. A cloud's are its own points. One wait serves all.
std::vector<ResidentMeasure> Quadratures(
  Backend& backend, const std::vector<const Measure*>& surfaces, int count);
}
