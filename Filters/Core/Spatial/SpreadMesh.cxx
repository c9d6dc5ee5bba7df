// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/SpreadMesh.h"

#include "Parallel/SpreadPoints.h"
#include "Spatial/Partition.h"
#include "Spatial/SearchHalo.h"

#include <utility>

namespace monge
{
namespace
{
/// The faces that arrive along a route, with their corners.
Measure SendFaces(Communicator& ranks, const Route& way, const Measure& mesh)
{
  std::vector<std::vector<int>> corners(ranks.Size);
  std::vector<Triangle> faces;
  faces.reserve(way.Departures().size());
  std::vector<int> places(mesh.Size(), -1);
  for (int rank = 0; rank < ranks.Size; ++rank)
  {
    for (std::size_t k = way.FirstDeparture(rank); k < way.FirstDeparture(rank + 1); ++k)
    {
      for (int& corner : faces.emplace_back(mesh.Faces[way.Departures()[k]]))
      {
        if (places[corner] < 0)
        {
          places[corner] = static_cast<int>(corners[rank].size());
          corners[rank].push_back(corner);
        }
        corner = places[corner];
      }
    }
    std::ranges::for_each(corners[rank], [&](int corner) { places[corner] = -1; });
  }
  const Route cornersWay(ranks, corners);
  Measure arrived{ .Weights = cornersWay.Send(mesh.Weights.data()),
    .Faces = way.SendPacked(faces.data()) };
  arrived.Positions.Values = cornersWay.Send(mesh.Positions.Values.data(), 3);
  for (int rank = 0; rank < ranks.Size; ++rank)
  {
    for (std::size_t k = way.FirstArrival(rank); k < way.FirstArrival(rank + 1); ++k)
    {
      for (int& corner : arrived.Faces[k])
      {
        corner += static_cast<int>(cornersWay.FirstArrival(rank));
      }
    }
  }
  return arrived;
}

/// Of the face's box, which does not depend on the order of its corners.
std::array<double, 3> MiddleOf(const Measure& mesh, const Triangle& face)
{
  std::array<double, 3> middle{};
  for (int d = 0; d < 3; ++d)
  {
    const auto [low, high] = std::minmax(
      { mesh.Positions[face[0]][d], mesh.Positions[face[1]][d], mesh.Positions[face[2]][d] });
    middle[d] = (low + high) / 2;
  }
  return middle;
}

TreeNode BoxOfAll(Communicator& ranks, const TreeNode& own)
{
  TreeNode whole;
  for (const TreeNode& box : OfEach(&ranks, own))
  {
    for (int d = 0; box.Range.Size() > 0 && whole.Range.Size() > 0 && d < 3; ++d)
    {
      whole.Low[d] = std::min(whole.Low[d], box.Low[d]);
      whole.High[d] = std::max(whole.High[d], box.High[d]);
    }
    whole = whole.Range.Size() > 0 ? whole : box;
  }
  return whole;
}

/// The way to each rank of the faces that its points may need.
Route FacesWanted(Backend& backend, Communicator& ranks, const Measure& mesh, const Points& points,
  const TreeNode& whole)
{
  std::vector<int> corners = Strided(Portion(&ranks, mesh.Faces.size()), HaloSampleSize(ranks));
  std::ranges::transform(corners, corners.begin(), [&](int f) { return mesh.Faces[f][f % 3]; });
  const Measure sample = Joined(&ranks, Uniform(Subset(mesh.Positions, corners)));

  const Context::Scope scope(backend.Host(), Holding::Alone);
  auto tree = std::make_unique<TriangleTree>(backend, mesh, &whole);
  const std::vector<TreeNode> nodes = backend.Download(tree->Nodes);
  const std::vector<int> faces = backend.Download(tree->Faces);
  tree = nullptr;
  const Cloud rows(backend, Uniform(backend, backend.Share(points.Values), 3));
  return SearchHalo(
    ranks, { rows }, sample, { nodes, faces, TriangleTree::MeetingDistance(whole) });
}
}

TreeNode BoxOfFaces(const Measure& mesh)
{
  Totals ranges[3];
  for (const Triangle& face : mesh.Faces)
  {
    for (int k = 0; k < 9; ++k)
    {
      ranges[k % 3].Bound(mesh.Positions[face[k / 3]][k % 3]);
    }
  }
  return { { 0, static_cast<int>(mesh.Faces.size()) }, 0,
    { ranges[0].Low, ranges[1].Low, ranges[2].Low },
    { ranges[0].High, ranges[1].High, ranges[2].High } };
}

Measure RedistributeFaces(Backend& backend, Measure mesh)
{
  Communicator* ranks = backend.Host().Holders();
  if (ranks == nullptr)
  {
    return mesh;
  }
  Points sample;
  for (const int face :
    Strided(Portion(ranks, mesh.Faces.size()), Partition::SampleSize(ranks->Size)))
  {
    std::ranges::copy(MiddleOf(mesh, mesh.Faces[face]), std::back_inserter(sample.Values));
  }
  sample.Values = Joined(ranks, sample.Values);
  const Partition regions(ranks->Size, sample);
  std::vector<int> destinations(mesh.Faces.size());
  std::ranges::transform(mesh.Faces, destinations.begin(),
    [&](const Triangle& face) { return regions.RankOf(MiddleOf(mesh, face).data()); });
  return SendFaces(*ranks, Route(*ranks, destinations), mesh);
}

NearFaces::NearFaces(Backend& backend, const Measure& mesh, const Points& points)
{
  Communicator* ranks = backend.Host().Holders();
  if (ranks == nullptr)
  {
    this->Tree = std::make_unique<TriangleTree>(backend, mesh);
    return;
  }
  const TreeNode whole = BoxOfAll(*ranks, BoxOfFaces(mesh));
  this->Way = std::make_unique<Route>(FacesWanted(backend, *ranks, mesh, points, whole));
  constexpr double bytesPerFace = 200;
  ranks->RequireRoom(bytesPerFace * static_cast<double>(this->Way->Arrivals()),
    "Holding the faces of Target that may be nearest to a rank's points",
    "Use more machines, or decimate Target.");
  this->Tree = std::make_unique<TriangleTree>(backend, SendFaces(*ranks, *this->Way, mesh), &whole);
}

std::vector<char> NearFaces::Flags(const std::vector<bool>& own) const
{
  const std::vector<char> flags(own.begin(), own.end());
  return this->Way ? this->Way->Send(flags.data()) : flags;
}
}
