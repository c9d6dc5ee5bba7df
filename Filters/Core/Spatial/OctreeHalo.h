// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Spatial/Octree.h"

namespace monge
{
/// Fetches the other ranks' points that this one's meet directly: those in boxes within reach, if
/// one of the two boxes is a leaf. `points` has this rank's, in the caller's order. Returns them in
/// the tree's order, followed by the fetched ones, by axis; and sets each box's Borrowed.
Vector WithNearPoints(Backend& backend, Octree& tree, const PointsView& points);
}
