// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Diffusion/Bundle.h"

namespace monge
{
/// A bundle whose spectrum is known. Point `FiberResolution * i + k` is sample k of fiber i. Base
/// distances are geodesic, and a point's links to one neighbouring fiber weigh 1 in all.
struct ModelBundle
{
  Bundle Structure;
  Points Positions;
  Points BaseCoordinates;
  std::vector<std::vector<int>> Quads;
  std::vector<std::vector<int>> Loops; ///< Closed lines, with the first point repeated.
};

struct ModelBundleOptions
{
  int BaseResolution = 50;
  int FiberResolution = 20;
  int BaseNeighbors = 24;
};

/// Segments v in [-1, 1] over the circle (cos u, sin u, 0). On the Mobius strip, links across u = 0
/// take v to -v.
ModelBundle MakeStrip(Context& context, bool twisted, const ModelBundleOptions& options);

/// Circles of unit tangent vectors over a Fibonacci lattice, linked by parallel transport.
ModelBundle MakeSphereUnitTangent(Context& context, const ModelBundleOptions& options);
}
