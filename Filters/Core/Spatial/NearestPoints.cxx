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

NearestQuery::NearestQuery(const Cloud& from, const SearchCloud& to)
  : From(from)
  , Own(to.Massive())
{
  if (Communicator* ranks = from.Device.Host().Holders())
  {
    this->FetchHalo(*ranks, to.Sample);
  }
}

/// Rows that lie among their rank's own points search those first, which leaves only the few at the
/// region's border to look farther. Rows that lie elsewhere fetch all that they need.
void NearestQuery::FetchHalo(Communicator& ranks, const Measure& sample)
{
  const Cloud& from = this->From;
  Backend& device = from.Device;
  const Context::Scope scope(device.Host(), Holding::Alone);
  const HostValues nodes(device, this->Own.Nodes);
  const RankBoxes boxes(ranks, nodes[0]);
  const RowsView view = RowsView::ByAxis(from.OnHost().View());

  std::vector<double> bounds;
  if (boxes.AreMostlyAtHome(view))
  {
    const ResidentNeighbors found = SearchNearest(device, from.View(), this->Own);
    this->Indices = device.Download(found.Indices);
    this->Squares = device.Download(found.SquaredDistances);
    const std::vector<int> unsettled = boxes.Unsettled(view, this->Squares);
    this->Rest = std::make_unique<Cloud>(device, from.Sample(device.Upload(unsettled)));
    for (const int k : this->Rest->OnHost().Order)
    {
      bounds.push_back(this->Squares[this->Places.emplace_back(unsettled[k])]);
    }
  }
  const SearchingRows rows{ this->Rest ? *this->Rest : from, std::move(bounds), !this->Rest };
  this->Fetched = std::make_unique<Route>(SearchHalo(ranks, rows, sample, { *nodes }));
  constexpr double bytesPerPoint = 100;
  ranks.RequireRoom(bytesPerPoint * static_cast<double>(this->Fetched->Arrivals()),
    "Nearly all the points of one cloud are about as near to some of the other, and finding the "
    "nearest",
    "Thin the points with Mask Points.");
  this->Halo = SendPoints(*this->Fetched, this->Own.OnHost().View());
}

NearestPoints::NearestPoints(const Cloud& from, const SearchCloud& to)
  : NearestPoints(NearestQuery(from, to))
{
}

NearestPoints::NearestPoints(NearestQuery query)
  : Fetched(std::move(query.Fetched))
  , Own(query.Own)
  , Halo(std::move(query.Halo))
{
  Backend& device = this->Own.Device;
  if (!this->Fetched)
  {
    static_cast<ResidentNeighbors&>(*this) = SearchNearest(device, query.From.View(), this->Own);
    return;
  }
  query.Indices.resize(query.From.Size());
  query.Squares.resize(query.From.Size(), HUGE_VAL);
  if (!this->Halo.empty())
  {
    this->SearchFetched(query);
  }
  this->Indices = Adopt(device, std::move(query.Indices));
  this->SquaredDistances = Adopt(device, std::move(query.Squares));
}

void NearestPoints::SearchFetched(NearestQuery& query) const
{
  Backend& device = this->Own.Device;
  const Context::Scope scope(device.Host(), Holding::Alone);
  const Cloud& rows = query.Rest ? *query.Rest : query.From;
  const Cloud halo(device, Uniform(device, device.Share(this->Halo), rows.Dimension()));
  const ResidentNeighbors found = SearchNearest(device, rows.View(), halo);
  const HostValues nearest(device, found.Indices);
  const HostValues gaps(device, found.SquaredDistances);
  const std::span<const int> order = halo.OnHost().Order;
  for (int k = 0; k < rows.Size(); ++k)
  {
    if (const int i = query.Rest ? query.Places[k] : k; gaps[k] < query.Squares[i])
    {
      query.Squares[i] = gaps[k];
      query.Indices[i] = this->Own.Size() + order[nearest[k]];
    }
  }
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
