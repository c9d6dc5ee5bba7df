// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/ResidentMeasure.h"

#include "Compute/HostAccess.h"
#include "Compute/Steps/Vectors.h"
#include "Parallel/SpreadPoints.h"

namespace monge
{
namespace
{

ResidentMeasure Part(Backend& backend, const ResidentMeasure& measure, const Buffer<int>& indices)
{
  Vector positions = backend.Allocate(indices.Size() * measure.Axes);
  Vector weights = backend.Allocate(indices.Size());
  backend.Each(indices.Size(),
    op::TakePoints{ measure.View(), indices.Data(), positions.Data(), weights.Data() });
  return { std::move(positions), std::move(weights), measure.Axes };
}

/// The heaviest of the ranks' anchors.
Vector CommonAnchor(Backend& backend, Communicator& ranks, const ResidentMeasure& measure)
{
  Measure own = Subset(backend, measure, std::vector(measure.Size() > 0 ? 1 : 0, measure.Anchor));
  const double weight = Mass(own);
  const double heaviest = MaxOver(&ranks, weight);
  TakeFromFirst(&ranks, own.Size() > 0 && weight == heaviest, own);
  return backend.Upload(own.Positions.Values);
}

/// The shares of all ranks' weights that fall to this one's, as shares of those.
std::vector<double> OwnShares(Communicator& ranks, double own, const std::vector<double>& shares)
{
  std::vector<double> ends = OfEach(&ranks, own);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const double start = ranks.Rank > 0 ? ends[ranks.Rank - 1] : 0;
  std::vector<double> kept;
  for (const double share : shares)
  {
    const double place = std::min(share * ends.back(), std::nextafter(ends.back(), 0.0));
    if (place >= start && place < ends[ranks.Rank])
    {
      kept.push_back((place - start) / own);
    }
  }
  return kept;
}
}

ResidentMeasure Share(Backend& backend, const Measure& measure)
{
  Communicator* ranks = backend.Host().Holders();
  const auto [lightest, heaviest] = std::ranges::minmax_element(measure.Weights);
  return { backend.Share(measure.Positions.Values), backend.Share(measure.Weights),
    measure.Dimension(), SumOver(ranks, Mass(measure)),
    OnAny(ranks, measure.Size() > 0 && *lightest <= 0),
    static_cast<int>(heaviest - measure.Weights.begin()) };
}

Measure Download(Backend& backend, const ResidentMeasure& measure)
{
  const auto weights = backend.Fetch(measure.Weights.Data(), measure.Weights.Size());
  Measure copy = measure.Surface ? *measure.Surface : Measure();
  copy.Positions = Download(backend, measure.Positions, measure.Axes);
  copy.Weights = *weights;
  return copy;
}

Points Download(Backend& backend, const SharedVector& vectors, int dimension)
{
  Points points(0, dimension);
  points.Values = backend.Download(vectors);
  return points;
}

Later<std::vector<double>> Centroid(Backend& backend, const ResidentMeasure& measure)
{
  Communicator* ranks = backend.Host().Holders();
  const Vector common = ranks != nullptr ? CommonAnchor(backend, *ranks, measure) : Vector();
  const double* anchor = ranks != nullptr ? common.Data() : measure.View().Point(measure.Anchor);
  std::vector<Later<Totals>> moments;
  for (int axis = 0; axis < measure.Axes; axis += 3)
  {
    moments.push_back(
      backend.Reduce(measure.Size(), op::FirstMoments{ measure.View(), anchor, axis }));
  }
  return backend.Fetch(anchor, measure.Axes)
    .Then(
      [moments, mass = measure.Mass](std::vector<double> centroid)
      {
        for (std::size_t d = 0; d < centroid.size(); ++d)
        {
          centroid[d] += moments[d / 3]->Sum[d % 3] / mass;
        }
        return centroid;
      });
}

double Extent(Backend& backend, const ResidentMeasure& measure)
{
  const Vector center = backend.Upload(*Centroid(backend, measure));
  return 2 *
    std::sqrt(
      backend.Reduce(measure.Size(), op::SecondMoment{ measure.View(), center.Data() })->Sum[0] /
      measure.Mass);
}

Buffer<int> Support(Backend& backend, const ResidentMeasure& measure)
{
  Buffer<int> marks = backend.Allocate<int>(measure.Weights.Size() + 1);
  backend.Each(measure.Size(), op::MarkMassive{ measure.Weights.Data(), marks.Data() });
  backend.Scan(marks);
  Buffer<int> support = backend.Allocate<int>(*backend.Fetch(marks.Data() + measure.Size()));
  backend.Each(measure.Size(), op::ListMarked{ marks.Data(), support.Data() });
  return support;
}

ResidentMeasure Massive(Backend& backend, const ResidentMeasure& measure)
{
  ResidentMeasure massive =
    measure.HasMassless ? Part(backend, measure, Support(backend, measure)) : measure;
  massive.Mass = measure.Mass;
  return massive;
}

Measure Subset(Backend& backend, const ResidentMeasure& measure, const std::vector<int>& indices)
{
  return Download(backend, Part(backend, measure, backend.Upload(indices)));
}

Measure Strided(Backend& backend, const ResidentMeasure& measure, std::size_t most)
{
  Communicator* ranks = backend.Host().Holders();
  return Joined(ranks, Subset(backend, measure, Strided(Portion(ranks, measure.Size()), most)));
}

ResidentMeasure Joined(Backend& backend, const ResidentMeasure& measure)
{
  Measure all = Joined(backend.Host().Holders(), Download(backend, measure));
  const auto heaviest =
    static_cast<int>(std::ranges::max_element(all.Weights) - all.Weights.begin());
  ResidentMeasure whole = measure;
  whole.Positions = Adopt(backend, std::move(all.Positions.Values));
  whole.Weights = Adopt(backend, std::move(all.Weights));
  whole.Anchor = heaviest;
  return whole;
}

SharedVector Subset(
  Backend& backend, const SharedVector& vectors, int dimension, const Buffer<int>& indices)
{
  Vector subset = backend.Allocate(indices.Size() * dimension);
  backend.Each(indices.Size(),
    op::TakePoints{
      { vectors.Data(), nullptr, 0, dimension }, indices.Data(), subset.Data(), nullptr });
  return subset;
}

ResidentMeasure Uniform(Backend& backend, SharedVector positions, int dimension)
{
  const std::size_t count = positions.Size() / dimension;
  return { std::move(positions),
    backend.Filled(count, 1 / std::max(static_cast<double>(count), 1.0)), dimension, 1 };
}

SharedVector Mapped(Backend& backend, op::MapPoints map, Later<Totals>* faults)
{
  Vector mapped = backend.Allocate(static_cast<std::size_t>(map.In.Count) * map.Dimension);
  map.Out = mapped.Data();
  const Later<Totals> totals = backend.Reduce(map.In.Count, map);
  if (faults != nullptr)
  {
    *faults = totals;
  }
  return mapped;
}

ResidentMeasure Translated(
  Backend& backend, ResidentMeasure measure, const std::vector<double>& shift)
{
  if (shift.empty())
  {
    return measure;
  }
  std::vector<double> back(shift.size());
  std::ranges::transform(shift, back.begin(), std::negate());
  const Vector origin = backend.Upload(back);
  measure.Positions =
    Mapped(backend, { .In = measure.View(), .Origin = origin.Data(), .Dimension = measure.Axes });
  return measure;
}

Buffer<int> PickByWeight(
  Backend& backend, const double* weights, int count, const std::vector<double>& shares)
{
  Vector sums = backend.Allocate(count);
  backend.Each(count, op::Combine{ sums.Data(), 1, weights, 0, weights });
  backend.Accumulate(sums);
  Communicator* ranks = backend.Host().Holders();
  const Vector places = backend.Upload(ranks != nullptr
      ? OwnShares(*ranks, count > 0 ? *backend.Fetch(sums.Data() + count - 1) : 0, shares)
      : shares);
  Buffer<int> picks = backend.Allocate<int>(places.Size());
  backend.Each(places.Size(), op::PickByShares{ sums.Data(), count, places.Data(), picks.Data() });
  return picks;
}
}
