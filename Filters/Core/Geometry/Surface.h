// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Measure.h"

#include <array>

namespace monge
{
/// Why a mesh, or a cloud if it has no faces, cannot be taken as a shape; or nothing.
std::string ShapeFault(const Measure& surface);

double Area(const Measure& surface);

/// A place on a surface: three vertices and their weights.
struct SurfacePoint
{
  std::array<int, 3> Vertices{};
  std::array<double, 3> Weights{};

  /// Interpolates one vector for each vertex.
  std::array<double, 3> In(const Points& values) const;
};

/// The places nearest to some points, with the surface's vertices at `positions`. It looks at the
/// triangles around each point's nearest vertices.
std::vector<SurfacePoint> NearestSurfacePoints(
  const Measure& surface, const Points& positions, const Points& queries);
}
