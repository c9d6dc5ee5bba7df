// SPDX-License-Identifier: BSD-3-Clause
#include "Registration/SpreadShapes.h"

#include "Parallel/SpreadPoints.h"

namespace monge
{
namespace
{
/// The finest stage of a fit takes far fewer, so these leave room for a small overlap.
constexpr std::size_t SampledPoints = 500000;
constexpr double BytesPerFace = 500;
}

Measure ShapeToFit(Communicator& ranks, const Measure& part)
{
  const auto count = SumOver<std::int64_t>(&ranks, std::ssize(part.Faces));
  if (count == 0)
  {
    return Strided(&ranks, part, SampledPoints);
  }
  ranks.RequireRoom(BytesPerFace * static_cast<double>(count),
    Text("Registration takes all ", count, " faces of a mesh to every rank, which"),
    "Decimate it, or make a cloud of it with Mask Points.");
  Measure mesh = Joined(&ranks, part);
  std::vector<Triangle> faces = std::move(mesh.Faces);
  mesh.Faces.clear();

  // Only the massless copies along the seams are welded, so the mesh keeps its creases.
  Measure distinct{ mesh.Positions, mesh.Weights };
  const std::vector<int> places = MergeCopies(distinct);
  std::vector<int> massive(distinct.Size(), -1);
  for (auto i = static_cast<int>(mesh.Size()); i-- > 0;)
  {
    massive[places[i]] = mesh.Weights[i] > 0 ? i : massive[places[i]];
  }
  for (Triangle& face : faces)
  {
    for (int& corner : face)
    {
      const int lender = massive[places[corner]];
      corner = mesh.Weights[corner] == 0 && lender >= 0 ? lender : corner;
    }
  }
  mesh.Faces = std::move(faces);
  return mesh;
}
}
