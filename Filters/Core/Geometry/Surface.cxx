// SPDX-License-Identifier: BSD-3-Clause
#include "Geometry/Surface.h"

#include "Base/Error.h"
#include "Geometry/Rotations.h"
#include "Parallel/Pooling.h"
#include "Spatial/NeighborSearch.h"
#include "Spatial/TriangleTree.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
/// Areas and their squares stay within double's range between this length and its inverse.
constexpr double LargestLength = 1e70;
/// Faces whose area is under this share of their sides' squares are lines, up to float's rounding.
constexpr double LeastFatness = 1e-6;
}

std::string ShapeFault(const Measure& surface)
{
  const std::size_t count = surface.Positions.Size();
  if (count == 0)
  {
    return "it has no points";
  }
  for (std::size_t i = 0; i < count; ++i)
  {
    if (!(At(surface.Positions, i).cwiseAbs().array() < LargestLength).all())
    {
      return Text("its point ", i, " is not finite");
    }
  }
  double square = 0;
  for (const Triangle& t : surface.Faces)
  {
    square += (At(surface.Positions, t[0]) - At(surface.Positions, t[1])).squaredNorm();
  }
  if (!surface.Faces.empty())
  {
    return Area(surface) > LeastFatness * square ? "" : "it is degenerate: its faces have no area";
  }
  return count >= 3 && Extent(Uniform(surface.Positions)) > 1 / LargestLength
    ? ""
    : "it is degenerate: it has fewer than three points, or all coincide";
}

double Area(const Measure& surface)
{
  double total = 0;
  for (const Triangle& t : surface.Faces)
  {
    total += VectorArea(surface.Positions, t).norm();
  }
  return total;
}

bool HasArea(const Measure& surface)
{
  return surface.Dimension() == 3 &&
    std::ranges::any_of(surface.Faces,
      [&](const Triangle& face) { return VectorArea(surface.Positions, face).norm() > 0; });
}

std::array<double, 3> SurfacePoint::In(const Points& values) const
{
  std::array<double, 3> result{};
  for (int k = 0; k < 3; ++k)
  {
    Eigen::Map<Vector3>(result.data()) += this->Weights[k] * At(values, this->Vertices[k]);
  }
  return result;
}

std::vector<SurfacePoint> NearestSurfacePoints(
  const Measure& surface, const Points& positions, const Points& queries)
{
  Context serial(1);
  const auto cpu = MakeCpuBackend(serial);
  std::vector<SurfacePoint> places;
  if (surface.Faces.empty())
  {
    const NeighborSearch search(positions);
    for (std::size_t q = 0; q < queries.Size(); ++q)
    {
      places.push_back({ { search.Closest(queries[q]).Index }, { 1 } });
    }
    return places;
  }
  const op::Mesh mesh{ positions[0], surface.Faces[0].data() };
  for (const op::SurfaceHit& hit :
    TriangleTree(*cpu, { .Positions = positions, .Faces = surface.Faces }).Search(queries))
  {
    SurfacePoint place{ surface.Faces[hit.Face] };
    double offset[3];
    op::SeenTriangle(mesh.Face(hit.Face), queries[places.size()])
      .Nearest(place.Weights.data(), offset);
    places.push_back(place);
  }
  return places;
}

Measure SampleByArea(const Measure& surface, std::size_t count)
{
  // Each face gets its share of a lattice (that of the plastic number), so the points hardly clump.
  constexpr double strides[2] = { 0.7548776662466927, 0.5698402909980532 };
  const double perArea = static_cast<double>(count) / Area(surface);
  Measure samples;
  double due = -0.5;
  for (const Triangle& face : surface.Faces)
  {
    const Vector3 area = VectorArea(surface.Positions, face);
    for (due += perArea * area.norm(); due > static_cast<double>(samples.Size());)
    {
      const auto index = static_cast<double>(samples.Size() + 1);
      const auto part = [&](double stride) { return stride * index - std::floor(stride * index); };
      const double across = part(strides[0]);
      const double down = std::sqrt(part(strides[1]));
      const SurfacePoint place{ face, { 1 - down, down * across, down * (1 - across) } };
      std::ranges::copy(place.In(surface.Positions), std::back_inserter(samples.Positions.Values));
      std::ranges::copy(area.normalized(), std::back_inserter(samples.Normals.Values));
      double weight = 0;
      for (int k = 0; k < 3; ++k)
      {
        weight += place.Weights[k] * surface.Weights[face[k]];
      }
      samples.Weights.push_back(weight);
    }
  }
  return samples;
}

double SurfaceExtent(const Measure& surface, Communicator* ranks)
{
  // The midpoints of the sides integrate a square exactly.
  std::array<double, 3> corner{};
  if (!surface.Faces.empty())
  {
    std::copy_n(surface.Positions[surface.Faces[0][0]], 3, corner.begin());
  }
  TakeFromFirst(ranks, !surface.Faces.empty(), corner);
  const Vector3 origin(corner.data());
  Vector3 first = Vector3::Zero();
  double second = 0;
  double total = 0;
  for (const Triangle& face : surface.Faces)
  {
    const double area = VectorArea(surface.Positions, face).norm();
    for (int k = 0; k < 3; ++k)
    {
      const Vector3 middle =
        (At(surface.Positions, face[k]) + At(surface.Positions, face[(k + 1) % 3])) / 2 - origin;
      first += area * middle;
      second += area * middle.squaredNorm();
      total += area;
    }
  }
  SumEach(ranks, { first.data(), 3 });
  second = SumOver(ranks, second);
  total = SumOver(ranks, total);
  return 2 * std::sqrt(std::max(second / total - (first / total).squaredNorm(), 0.0));
}
}
