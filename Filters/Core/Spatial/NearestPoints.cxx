// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/NearestPoints.h"

#include "Compute/HostAccess.h"
#include "Spatial/RankBoxes.h"
#include "Spatial/SearchHalo.h"

namespace monge
{
namespace
{
std::vector<double> SendPoints(const Route& way, const PointsView& points)
{
  std::vector<double> packed;
  packed.reserve(way.Departures().size() * points.Dimension);
  for (const int i : way.Departures())
  {
    for (int d = 0; d < points.Dimension; ++d)
    {
      packed.push_back(points.Axis(d)[i]);
    }
  }
  return way.SendPacked(packed.data(), points.Dimension);
}
}

SearchCloud::SearchCloud(Backend& backend, const Partition& regions, ResidentMeasure measure)
  : Way(backend, regions, measure)
{
  const ResidentMeasure massive = monge::Massive(backend, measure);
  if (Communicator* ranks = backend.Host().Holders())
  {
    this->Sample = Strided(backend, massive, HaloSampleSize(*ranks));
  }
  this->All = std::make_unique<Cloud>(backend, measure);
  if (measure.HasMassless)
  {
    this->MassiveIds = Support(backend, measure);
    this->Some = std::make_unique<Cloud>(backend, massive);
  }
}

NearestPoints::NearestPoints(const Cloud& from, const SearchCloud& to)
  : Own(to.Massive())
{
  if (Communicator* ranks = from.Device.Host().Holders())
  {
    this->SearchOtherRanks(*ranks, from, to);
    return;
  }
  static_cast<ResidentNeighbors&>(*this) = SearchNearest(from.Device, from.View(), this->Own);
}

/// Rows that lie among their rank's own points search those first, which leaves only the few at the
/// region's border to look farther. Rows that lie elsewhere fetch all that they need.
void NearestPoints::SearchOtherRanks(Communicator& ranks, const Cloud& from, const SearchCloud& to)
{
  Backend& device = from.Device;
  const Context::Scope scope(device.Host(), Holding::Alone);
  const HostValues nodes(device, this->Own.Nodes);
  const RankBoxes boxes(ranks, nodes[0]);
  const RowsView view = RowsView::ByAxis(from.OnHost().View());

  std::vector<int> indices(from.Size());
  std::vector<double> squares(from.Size(), HUGE_VAL);
  std::vector<int> places; // Of the rows that look farther, unless they are all.
  std::unique_ptr<Cloud> rest;
  std::vector<double> bounds;
  if (boxes.AreMostlyAtHome(view))
  {
    const ResidentNeighbors found = SearchNearest(device, from.View(), this->Own);
    indices = device.Download(found.Indices);
    squares = device.Download(found.SquaredDistances);
    const std::vector<int> unsettled = boxes.Unsettled(view, squares);
    rest = std::make_unique<Cloud>(device, from.Sample(device.Upload(unsettled)));
    for (const int k : rest->OnHost().Order)
    {
      bounds.push_back(squares[places.emplace_back(unsettled[k])]);
    }
  }
  const Cloud& rows = rest ? *rest : from;
  this->Fetched = std::make_unique<Route>(
    SearchHalo(ranks, { rows, std::move(bounds), rest == nullptr }, to.Sample, { *nodes }));
  constexpr double bytesPerPoint = 100;
  ranks.RequireRoom(bytesPerPoint * static_cast<double>(this->Fetched->Arrivals()),
    "Nearly all the points of one cloud are about as near to some of the other, and finding the "
    "nearest",
    "Thin the points with Mask Points.");
  this->Halo = SendPoints(*this->Fetched, this->Own.OnHost().View());

  if (!this->Halo.empty())
  {
    const Cloud halo(device, Uniform(device, device.Share(this->Halo), from.Dimension()));
    const ResidentNeighbors found = SearchNearest(device, rows.View(), halo);
    const HostValues nearest(device, found.Indices);
    const HostValues gaps(device, found.SquaredDistances);
    const std::span<const int> order = halo.OnHost().Order;
    for (int k = 0; k < rows.Size(); ++k)
    {
      if (const int i = rest ? places[k] : k; gaps[k] < squares[i])
      {
        squares[i] = gaps[k];
        indices[i] = this->Own.Size() + order[nearest[k]];
      }
    }
  }
  this->Indices = Adopt(device, std::move(indices));
  this->SquaredDistances = Adopt(device, std::move(squares));
}

PointsView NearestPoints::Columns() const
{
  if (this->Halo.empty())
  {
    return this->Own.View();
  }
  const int axes = this->Own.Dimension();
  if (this->Both.Size() == 0)
  {
    const PointsView own = this->Own.OnHost().View();
    std::vector<double> both;
    both.reserve(this->Own.Coordinates.Size() + this->Halo.size());
    for (int d = 0; d < axes; ++d)
    {
      both.insert(both.end(), own.Axis(d), own.Axis(d) + own.Count);
      for (std::size_t k = d; k < this->Halo.size(); k += axes)
      {
        both.push_back(this->Halo[k]);
      }
    }
    this->Both = Adopt(this->Own.Device, std::move(both));
  }
  return { this->Both.Data(), static_cast<int>(this->Both.Size() / axes), axes };
}
}
