// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Diffusion/Bundle.h"

namespace monge
{
/// A distance between two shapes, or NaN if it is not known.
using ShapeDistance = std::function<double(int, int)>;

/// The pairs in which either is among the other's `neighbors` nearest, and those of a minimum
/// spanning forest, so that they connect whatever the known distances do. They are in rising order.
std::vector<FiberPair> ConnectedNeighbors(
  Context& context, int count, int neighbors, const ShapeDistance& distance);
}
