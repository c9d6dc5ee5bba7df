// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/Divergence.h"

namespace monge
{
/// The sites at `count` even steps through the running sum of their `shares`. Some may repeat.
Buffer<int> SystematicSample(Backend& backend, const Vector& shares, int count);

/// The squared error, summed over the mass, that stand-ins have left in the velocity of plans that
/// were carried to the points. It is measured at a sample of the source, by sums over the points.
Later<double> SampledError(
  Backend& backend, const Divergence& plans, const Regularization& regularization);
}
