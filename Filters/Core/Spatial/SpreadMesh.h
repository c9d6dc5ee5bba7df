// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Meshes of which each rank has some faces, with their corners.

#include "Spatial/Partition.h"
#include "Spatial/TriangleTree.h"

namespace monge
{
/// The box around a mesh's faces, whose Range counts them.
TreeNode BoxOfFaces(const Measure& mesh);

/// Sends each face to the rank of a compact region, if the mesh is Spread, and returns the regions.
/// Faces that have the same corners go to one rank.
Partition RedistributeFaces(Backend& backend, Measure& mesh);

/// Takes the number of a point, its nearest place, and the flag of the face there.
using HitVisitor = std::function<void(std::size_t point, const op::SurfaceHit& hit, bool flag)>;

/// Finds the nearest place to each of this rank's points, on the faces of any rank. `flags` are for
/// its own faces, or none. A point is not read again once it has been visited.
void SearchFaces(Backend& backend, const Measure& mesh, const std::vector<bool>& flags,
  const Points& points, const HitVisitor& visit);
}
