// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Context.h"
#include "Registration/Scan.h"

namespace monge
{
/// Likely rigid maps of one scan onto another, likeliest first, from any pose and a partial
/// overlap.
///
/// Two points with normals have four numbers that no motion changes. Pairs of the two scans with
/// like numbers vote for the motion that joins them (Drost, Ulrich, Navab and Ilic, 2010). The
/// scans have a few hundred points.
std::vector<Transform> VotePoses(
  Context& context, const Scan& source, const Scan& target, std::size_t count);
}
