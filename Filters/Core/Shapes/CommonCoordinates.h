// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Diffusion/Bundle.h"

namespace monge
{
/// Where each point of a bundle of aligned shapes lies on their mean shape.
///
/// This is the limit of diffusing the positions horizontally, less the blur of the soft links: the
/// displacements solve a Poisson equation with the horizontal Laplacian. Unlike its eigenvectors,
/// they keep lengths, reach the rim, and cannot be taken over by which shape a point is on.
Points CommonCoordinates(Context& context, const Bundle& bundle);
}
