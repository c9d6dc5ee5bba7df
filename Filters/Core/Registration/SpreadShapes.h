// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Measure.h"
#include "Parallel/Communicator.h"

namespace monge
{
/// What a registration needs of a shape that is spread over ranks, on each of them: a sample of a
/// cloud, or all of a mesh, with the seams between the ranks closed.
Measure ShapeToFit(Communicator& ranks, const Measure& part);
}
