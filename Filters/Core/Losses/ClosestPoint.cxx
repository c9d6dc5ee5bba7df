// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/ClosestPoint.h"

#include "Base/Error.h"
#include "Compute/HostAccess.h"
#include "Compute/Steps/Losses.h"
#include "Compute/Steps/Vectors.h"
#include "Losses/GatheredLoss.h"
#include "Parallel/SpreadPoints.h"
#include "Spatial/NearestPoints.h"

#include <algorithm>
#include <utility>

namespace monge
{
namespace
{
class ClosestPointLoss final : public Loss
{
public:
  ClosestPointLoss(
    Backend& backend, const ResidentMeasure& target, Precision /*precision*/, bool bothWays)
    : Device(backend)
    , Regions(backend, { target })
    , Target(backend, this->Regions, target)
    , Share(bothWays ? 0.5 : 1)
  {
  }

  ResidentEvaluation Evaluate(const ResidentMeasure& source) override
  {
    Backend& device = this->Device;
    const SearchCloud x(device, this->Regions.For(device, source), source);
    const Cloud& cloud = *x.All;
    Vector velocity = device.Allocate(cloud.Coordinates.Size());
    const NearestPoints nearest(cloud, this->Target);
    const Later<Totals> forward = device.Reduce(cloud.Size(),
      op::PullToNearest{ cloud.View(), cloud.Weights.Data(), cloud.Order.Data(), nearest.Columns(),
        nearest.Indices.Data(), nearest.SquaredDistances.Data(), this->Share, velocity.Data() });
    const double backward = this->Share < 1 ? this->PullBack(x, velocity) : 0;
    return { forward->Sum[0] + backward, x.Way.Back(device, std::move(velocity), source.Axes), {} };
  }

private:
  /// Each point of the target pulls its nearest. Returns that part of the loss.
  double PullBack(const SearchCloud& source, Vector& velocity) const
  {
    const Cloud& y = *this->Target.All;
    const NearestPoints nearest(y, source);
    nearest.Fetched ? this->PullAcrossRanks(source, nearest, velocity)
                    : this->Pull(source, nearest, velocity);
    return this->Share / 2 *
      this->Device.Reduce(y.Size(), op::Dot{ y.Weights.Data(), nearest.SquaredDistances.Data() })
        ->Sum[0];
  }

  void Pull(const SearchCloud& source, const NearestPoints& nearest, Vector& velocity) const
  {
    Backend& device = this->Device;
    const Cloud& x = source.Massive();
    const Cloud& y = *this->Target.All;
    Buffer<SortKey> keys = device.Allocate<SortKey>(y.Size());
    Buffer<int> order = device.Allocate<int>(y.Size());
    device.Each(y.Size(), op::KeyByNearest{ nearest.Indices.Data(), keys.Data(), order.Data() });
    device.Sort(keys, order, BitsFor(x.Size() - 1));
    const std::size_t runs = y.Size() / op::Pulls::Run;
    const Vector sums = device.Allocate(runs * x.Dimension());
    const op::Pulls pulls{ x.View(), y.View(), y.Weights.Data(), keys.Data(), order.Data(),
      sums.Data() };
    device.Each(runs, op::SumRunsOfPulls{ pulls });
    device.Each(y.Size(),
      op::AddPulls{ pulls, x.Weights.Data(), x.Order.Data(), source.MassiveIds.Data(), this->Share,
        velocity.Data() });
  }

  /// The pulls on a point of another rank are summed here, and sent back the way that it came.
  void PullAcrossRanks(
    const SearchCloud& source, const NearestPoints& nearest, Vector& velocity) const
  {
    Backend& device = this->Device;
    const HostCloud& x = source.Massive().OnHost();
    const HostCloud& y = this->Target.All->OnHost();
    const PointsView found = nearest.Columns();
    const int axes = x.Dimension;
    const HostValues columns(device, found.Values, ByAxis(axes, 0, found.Count));
    const HostValues indices(device, nearest.Indices);
    Points pulls(found.Count, axes);
    for (int j = 0; j < y.Size(); ++j)
    {
      for (int d = 0; d < axes; ++d)
      {
        pulls[indices[j]][d] +=
          y.Weights[j] * (y.View().Axis(d)[j] - columns[ByAxis(d, indices[j], found.Count)]);
      }
    }
    const std::vector<double> returned = nearest.Fetched->Reply(pulls[x.Size()], axes);
    for (std::size_t k = 0; k < returned.size(); ++k)
    {
      pulls[nearest.Fetched->Departures()[k / axes]][k % axes] += returned[k];
    }
    const std::vector<int> ids = device.Download(source.MassiveIds);
    EditOnHost(device, velocity.Data(), velocity.Size(),
      [&](std::span<double> values)
      {
        for (int i = 0; i < x.Size(); ++i)
        {
          for (int d = 0; d < axes; ++d)
          {
            values[ByPoint(ids.empty() ? x.Order[i] : ids[x.Order[i]], d, axes)] +=
              this->Share * pulls[i][d] / x.Weights[i];
          }
        }
      });
  }

  Backend& Device;
  Partition Regions;
  SearchCloud Target;
  double Share; ///< Of each way.
};

class HausdorffLoss final : public Loss
{
public:
  HausdorffLoss(
    Backend& backend, const ResidentMeasure& target, Precision /*precision*/, double percentile)
    : Device(backend)
    , Regions(backend, { target })
    , Target(backend, this->Regions, target)
    , Percentile(percentile)
  {
  }

  ResidentEvaluation Evaluate(const ResidentMeasure& source) override
  {
    Backend& device = this->Device;
    const auto oneWay = [&](const Cloud& from, const SearchCloud& to)
    {
      return WeightedPercentile(device.Host().Holders(),
        device.Download(NearestPoints(from, to).SquaredDistances), device.Download(from.Weights),
        this->Percentile);
    };
    const SearchCloud x(device, this->Regions.For(device, source), source);
    const double forward = oneWay(*x.All, this->Target);
    return { std::sqrt(std::max(forward, oneWay(*this->Target.All, x))), {}, {} };
  }

private:
  Backend& Device;
  Partition Regions;
  SearchCloud Target;
  double Percentile;
};
}

LossRecipe ClosestPoint()
{
  LossRecipe recipe = RecipeFor<ClosestPointLoss>(false);
  recipe.TakesParts = true;
  recipe.IsSymmetric = false;
  return recipe;
}

LossRecipe Chamfer()
{
  LossRecipe recipe = RecipeFor<ClosestPointLoss>(true);
  recipe.TakesParts = true;
  return recipe;
}

LossRecipe Hausdorff(double percentile)
{
  RequirePercentile("Percentile", percentile);
  LossRecipe recipe = RecipeFor<HausdorffLoss>(percentile);
  recipe.TakesParts = true;
  recipe.LengthPower = 1;
  recipe.HasVelocity = false;
  return recipe;
}

std::vector<std::vector<double>> Separation(
  Backend& backend, const Measure& source, const Measure& target, int ways)
{
  ResidentMeasure sides[] = { Share(backend, source), Share(backend, target) };
  for (ResidentMeasure& side : sides)
  {
    if (side.Axes == 1)
    {
      side.Positions = Mapped(backend, { .In = side.View(), .Dimension = 2 });
      side.Axes = 2;
    }
  }
  std::vector<Portion> parts; // This rank's, if there are so many dimensions that all is gathered.
  if (backend.Host().Holders() != nullptr && source.Dimension() > TreeAxes)
  {
    for (const int side : { 0, 1 })
    {
      parts.emplace_back(backend.Host().Holders(), sides[side].Size());
      sides[side] = Gather(backend, sides[side]);
    }
  }
  const Context::Scope scope(backend.Host(), parts.empty() ? Holding::Spread : Holding::Whole);
  const Partition regions(backend, { sides[1] });
  const SearchCloud y(backend, regions, std::move(sides[1]));
  const Partition sourceRegions = regions.For(backend, sides[0]);
  const SearchCloud x(backend, sourceRegions, std::move(sides[0]));
  const SearchCloud* clouds[] = { &x, &y };

  // The ranks meet in the first loop and in the last, but not between the searches.
  std::vector<NearestQuery> queries;
  queries.reserve(ways);
  for (int side = 0; side < ways; ++side)
  {
    queries.emplace_back(*clouds[side]->All, *clouds[1 - side]);
  }
  SharedVector squares[2];
  for (int side = 0; side < ways; ++side)
  {
    squares[side] =
      clouds[side]->All->Unsort(NearestPoints(std::move(queries[side])).SquaredDistances);
  }
  std::vector<std::vector<double>> distances(ways);
  for (int side = 0; side < ways; ++side)
  {
    std::vector<double>& own = distances[side];
    own = clouds[side]->Way.Back(backend.Download(std::exchange(squares[side], {})));
    if (!parts.empty())
    {
      const auto first = own.begin() + parts[side].First;
      own = std::vector(first, first + parts[side].Count);
    }
    std::ranges::transform(own, own.begin(), [](double square) { return std::sqrt(square); });
  }
  return distances;
}

std::vector<double> ClosestDistances(Backend& backend, const Measure& from, const Measure& to)
{
  return std::move(Separation(backend, from, to, 1)[0]);
}
}
