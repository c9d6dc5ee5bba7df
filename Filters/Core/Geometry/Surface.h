// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Measure.h"

#include <array>

namespace monge
{
class Communicator;

/// Why a mesh, or a cloud if it has no faces, cannot be taken as a shape; or nothing.
std::string ShapeFault(const Measure& surface);

double Area(const Measure& surface);

/// Whether it is in space, and that is not 0.
bool HasArea(const Measure& surface);

/// The Extent of its area, which is not 0, however it is meshed.
double SurfaceExtent(const Measure& surface, Communicator* ranks = nullptr);

/// About so many points spread evenly over that area, with their faces' normals, and with weights
/// between those of the corners.
Measure SampleByArea(const Measure& surface, std::size_t count);

/// A place on a surface: three vertices and their weights.
struct SurfacePoint
{
  std::array<int, 3> Vertices{};
  std::array<double, 3> Weights{};

  /// Interpolates one vector for each vertex.
  std::array<double, 3> In(const Points& values) const;
};

/// The places nearest to some points, with the surface's vertices at `positions`.
std::vector<SurfacePoint> NearestSurfacePoints(
  const Measure& surface, const Points& positions, const Points& queries);
}
