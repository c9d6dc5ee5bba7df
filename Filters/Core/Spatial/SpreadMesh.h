// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Meshes of which each rank has some faces, with their corners.

#include "Parallel/Route.h"
#include "Spatial/TriangleTree.h"

namespace monge
{
/// The box around a mesh's faces, whose Range counts them.
TreeNode BoxOfFaces(const Measure& mesh);

/// Sends each face to the rank of a compact region, if the mesh is Spread. Faces that have the same
/// corners go to one rank.
Measure RedistributeFaces(Backend& backend, Measure mesh);

/// A tree of the faces, from any rank, that may be nearest to one of this rank's points. If the
/// mesh is not Spread, those are all.
class NearFaces
{
public:
  NearFaces(Backend& backend, const Measure& mesh, const Points& points);

  const TriangleTree* operator->() const { return this->Tree.get(); }

  /// From a flag for each of this rank's own faces to one for each Face that a hit may name.
  std::vector<char> Flags(const std::vector<bool>& own) const;

private:
  std::unique_ptr<const Route> Way;
  std::unique_ptr<const TriangleTree> Tree;
};
}
