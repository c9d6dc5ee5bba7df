// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/SpreadMesh.h"

#include "Compute/HostAccess.h"
#include "Parallel/SpreadPoints.h"
#include "Spatial/RankBoxes.h"
#include "Spatial/SearchHalo.h"

namespace monge
{
namespace
{
/// Points that are searched at a time, so that their hits stay small beside a large scan.
constexpr std::size_t SearchBatch = 1 << 18;
constexpr double BytesPerFace = 200;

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

/// Calls f(first, points, hits) for each batch.
template <class F>
void InBatches(Context& host, const TriangleTree& tree, const Points& points, const F& f)
{
  const std::size_t count = points.Size();
  for (std::size_t first = 0; first < count; first += SearchBatch)
  {
    host.Progress(static_cast<double>(first) / static_cast<double>(count));
    Points some;
    some.Values.assign(points[first], points[std::min(first + SearchBatch, count)]);
    f(first, some, tree.Search(some));
  }
}

/// Points search their own rank's faces first if they lie among them. Those that may have a nearer
/// one elsewhere, or one that meets it, search again among all that can matter to them.
class SpreadSearch
{
public:
  SpreadSearch(Backend& backend, Communicator& ranks, const Measure& mesh, const HitVisitor& visit)
    : Device(backend)
    , Ranks(ranks)
    , Mesh(mesh)
    , Visit(visit)
    , Boxes(ranks, BoxOfFaces(mesh))
    , Slack(TriangleTree::MeetingDistance(this->Boxes.Whole))
  {
  }

  void Run(const std::vector<char>& flags, const Points& points)
  {
    const Context::Scope scope(this->Device.Host(), Holding::Alone);
    const Route way = this->SearchOwn(flags, points);
    this->Ranks.RequireRoom(BytesPerFace * static_cast<double>(way.Arrivals()),
      "Holding the faces of Target that may be nearest to a rank's points",
      "Use more machines, or decimate Target.");
    const std::vector<char> nearFlags = way.Send(flags.data());
    const TriangleTree near(
      this->Device, SendFaces(this->Ranks, way, this->Mesh), &this->Boxes.Whole);
    InBatches(this->Device.Host(), near, Subset(points, this->Rest),
      [&](std::size_t first, const Points& /*some*/, const std::vector<op::SurfaceHit>& hits)
      {
        for (const op::SurfaceHit& hit : hits)
        {
          this->Visit(this->Rest[first++], hit, nearFlags[hit.Face] != 0);
        }
      });
  }

private:
  /// Returns the way of the faces that the Rest need.
  Route SearchOwn(const std::vector<char>& flags, const Points& points)
  {
    Backend& device = this->Device;
    const TriangleTree own(device, this->Mesh, &this->Boxes.Whole);
    std::vector<double> bounds;
    const auto settle =
      [&](std::size_t first, const Points& some, const std::vector<op::SurfaceHit>& hits)
    {
      std::vector<double> squares(hits.size());
      std::ranges::transform(hits, squares.begin(),
        [&](const op::SurfaceHit& hit)
        { return Square(std::sqrt(op::Dot3(hit.Offset, hit.Offset)) + 2 * this->Slack); });
      const std::vector<int> unsettled = this->Boxes.Unsettled(RowsView::ByPoint(some), squares);
      auto next = unsettled.begin();
      for (int k = 0; k < std::ssize(hits); ++k)
      {
        if (next == unsettled.end() || *next != k)
        {
          this->Visit(first + k, hits[k], flags[hits[k].Face] != 0);
          continue;
        }
        this->Rest.push_back(static_cast<int>(first) + *next++);
        bounds.push_back(squares[k]);
      }
    };
    if (this->Boxes.AreMostlyAtHome(RowsView::ByPoint(points)))
    {
      InBatches(device.Host(), own, points, settle);
    }
    else
    {
      this->Rest = Strided(points.Size(), points.Size());
    }

    const Cloud rows(device, Uniform(device, Adopt(device, Subset(points, this->Rest).Values), 3));
    const HostValues nodes(device, own.Nodes);
    const HostValues faces(device, own.Faces);
    return SearchHalo(this->Ranks, { rows, bounds.empty() ? bounds : rows.OnHost().Sort(bounds) },
      this->SampleOfCorners(), { *nodes, *faces, this->Slack });
  }

  Measure SampleOfCorners() const
  {
    const Measure& mesh = this->Mesh;
    std::vector<int> corners =
      Strided(Portion(&this->Ranks, mesh.Faces.size()), HaloSampleSize(this->Ranks));
    std::ranges::transform(corners, corners.begin(), [&](int f) { return mesh.Faces[f][f % 3]; });
    return Joined(&this->Ranks, Uniform(Subset(mesh.Positions, corners)));
  }

  Backend& Device;
  Communicator& Ranks;
  const Measure& Mesh;
  const HitVisitor& Visit;
  RankBoxes Boxes;
  double Slack;
  std::vector<int> Rest; ///< The points that must look on other ranks.
};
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

Partition RedistributeFaces(Backend& backend, Measure& mesh)
{
  Communicator* ranks = backend.Host().Holders();
  if (ranks == nullptr)
  {
    return {};
  }
  Points sample;
  for (const int face :
    Strided(Portion(ranks, mesh.Faces.size()), Partition::SampleSize(ranks->Size)))
  {
    std::ranges::copy(MiddleOf(mesh, mesh.Faces[face]), std::back_inserter(sample.Values));
  }
  sample.Values = Joined(ranks, sample.Values);
  Partition regions(ranks->Size, sample);
  std::vector<int> destinations(mesh.Faces.size());
  std::ranges::transform(mesh.Faces, destinations.begin(),
    [&](const Triangle& face) { return regions.RankOf(MiddleOf(mesh, face).data()); });
  mesh = SendFaces(*ranks, Route(*ranks, destinations), mesh);
  return regions;
}

void SearchFaces(Backend& backend, const Measure& mesh, const std::vector<bool>& flags,
  const Points& points, const HitVisitor& visit)
{
  std::vector<char> own(flags.begin(), flags.end());
  own.resize(mesh.Faces.size());
  if (Communicator* ranks = backend.Host().Holders())
  {
    return SpreadSearch(backend, *ranks, mesh, visit).Run(own, points);
  }
  InBatches(backend.Host(), TriangleTree(backend, mesh), points,
    [&](std::size_t first, const Points& /*some*/, const std::vector<op::SurfaceHit>& hits)
    {
      for (const op::SurfaceHit& hit : hits)
      {
        visit(first++, hit, own[hit.Face] != 0);
      }
    });
}
}
