// SPDX-License-Identifier: BSD-3-Clause
#include "Geometry/Surface.h"

#include "Base/Error.h"
#include "Geometry/Rotations.h"
#include "Spatial/NeighborSearch.h"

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

double AreaOf(const Points& vertices, const Triangle& t)
{
  const Vector3 corner = At(vertices, t[0]);
  return (At(vertices, t[1]) - corner).cross(At(vertices, t[2]) - corner).norm() / 2;
}

Vector3 NearestInTriangle(const Points& positions, const Triangle& t, const Vector3& query)
{
  Matrix3 corners;
  corners << At(positions, t[0]) - query, At(positions, t[1]) - query, At(positions, t[2]) - query;
  const Vector3 normal = (corners.col(1) - corners.col(0)).cross(corners.col(2) - corners.col(0));
  Vector3 inside;
  Vector3 best = Vector3::Unit(0);
  for (int k = 0; k < 3; ++k)
  {
    const Vector3 from = corners.col((k + 1) % 3);
    const Vector3 to = corners.col((k + 2) % 3);
    inside[k] = from.cross(to).dot(normal);
    const double share =
      std::clamp(from.dot(from - to) / std::max((to - from).squaredNorm(), 1e-300), 0.0, 1.0);
    const Vector3 onSide =
      (1 - share) * Vector3::Unit((k + 1) % 3) + share * Vector3::Unit((k + 2) % 3);
    if ((corners * onSide).squaredNorm() < (corners * best).squaredNorm())
    {
      best = onSide;
    }
  }
  return inside.minCoeff() > 0 ? inside / inside.sum() : best;
}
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
    total += AreaOf(surface.Positions, t);
  }
  return total;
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
  constexpr int nearVertices = 6;
  std::vector<std::vector<int>> around(positions.Size());
  for (std::size_t k = 0; k < surface.Faces.size(); ++k)
  {
    for (const int vertex : surface.Faces[k])
    {
      around[vertex].push_back(static_cast<int>(k));
    }
  }
  std::vector<int> used;
  for (std::size_t i = 0; i < around.size(); ++i)
  {
    if (surface.Faces.empty() || !around[i].empty())
    {
      used.push_back(static_cast<int>(i));
    }
  }
  const Points candidates = Subset(positions, used);
  const NeighborSearch search(candidates);

  std::vector<SurfacePoint> places;
  for (std::size_t q = 0; q < queries.Size(); ++q)
  {
    const std::vector<Neighbor> near = search.Nearest(queries[q], nearVertices);
    SurfacePoint best{ { used[near[0].Index] }, { 1 } };
    double least = near[0].SquaredDistance;
    for (const Neighbor& neighbor : near)
    {
      for (const int k : around[used[neighbor.Index]])
      {
        const Vector3 weights = NearestInTriangle(positions, surface.Faces[k], At(queries, q));
        const SurfacePoint place{ surface.Faces[k], { weights[0], weights[1], weights[2] } };
        if (const double square = SquaredDistance(place.In(positions).data(), queries[q], 3);
            square < least)
        {
          least = square;
          best = place;
        }
      }
    }
    places.push_back(best);
  }
  return places;
}
}
