// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/TiledSoftMin.h"

#include "Compute/HostAccess.h"
#include "Compute/Steps/Pairs.h"
#include "Compute/Steps/Vectors.h"
#include "Parallel/Pooling.h"

#include <algorithm>

namespace monge
{
namespace
{

/// Choosing pairs costs about as much as summing 1,000 columns a row, which reuse pays back sooner.
constexpr int FewColumns = 1500;
constexpr int FewColumnsIfReused = 400;
/// A cloud whose squared diameter is under this many times eps has no pair far enough to drop.
constexpr double FewSquaredBlurs = 200;
/// In units of eps. Pairs are chosen this much deeper, so that they outlast several iterations.
constexpr double ReuseMargin = 4;
/// Under this many pairs, neither pruning nor float saves any time worth having.
constexpr double FewPairs = 4e4;

/// What a solve takes for each site, with its sample of the plan and the multigrid on that.
constexpr double BytesPerSite = 800;

constexpr double ExponentialRounding = 2e-7; ///< Relative: two units in float's last place.
constexpr double ExponentRounding = 1e-8;    ///< What is left of a product's, after averaging.

/// Of the product u . w of Staging.h, given how wide a tile's rows and its columns lie.
double RoundingOf(double rows, double columns, double epsilon)
{
  return ExponentialRounding + ExponentRounding * rows * columns / epsilon;
}

op::LeafBoxes BoxesOf(const Sites& sites, Buffer<int>& leaves)
{
  if (leaves.Size() == 0)
  {
    leaves = sites.Device.Allocate<int>(sites.Size() / op::PruningLeafSize + 1);
    sites.Device.Each(sites.Nodes.Size(), op::ListLeaves{ sites.Nodes.Data(), leaves.Data() });
  }
  return { sites.Nodes.Data(), leaves.Data() };
}
}

Sites::Sites(Backend& backend, const ResidentMeasure& measure)
  : Cloud(backend, measure, op::PruningLeafSize)
  , LogWeights(backend.Allocate(measure.Size()))
  , Summary(backend.Reduce((measure.Size() + TileRows - 1) / TileRows,
      op::MeasureTiles{ this->View(), this->Weights.Data() }))
{
  backend.Each(measure.Size(), op::Logarithms{ this->Weights.Data(), this->LogWeights.Data() });
}

Sites::Sites(Backend& backend, const Measure& measure)
  : Sites(backend, Share(backend, measure))
{
}

const SharedSites& Sites::Gathered() const
{
  if (!this->Copy)
  {
    std::vector<int> all(this->Size());
    std::iota(all.begin(), all.end(), 0);
    this->Copy = WholeSites(this->Device, this->Part(this->Device.Upload(all)));
  }
  return this->Copy;
}

SharedSites WholeSites(Backend& backend, const ResidentMeasure& measure)
{
  Communicator* ranks = backend.Host().Holders();
  if (ranks == nullptr)
  {
    return std::make_shared<Sites>(backend, measure);
  }
  const auto count = SumOver<std::int64_t>(ranks, measure.Size());
  ranks->RequireRoom(BytesPerSite * static_cast<double>(count),
    Text("At this Blur it takes ", count, " points to stand for a cloud, and solving on them"),
    "Raise Blur or Tolerance, or run fewer ranks on each machine.");
  const ResidentMeasure whole = Joined(backend, measure);
  const Context::Scope scope(backend.Host(), Holding::Whole);
  return std::make_shared<Sites>(backend, whole);
}

Vector GatherValues(const Sites& whole, const PointsView& own)
{
  Backend& device = whole.Device;
  Vector sorted = device.Allocate(static_cast<std::size_t>(whole.Size()) * own.Dimension);
  for (int d = 0; d < own.Dimension; ++d)
  {
    const Vector all = Adopt(device,
      Joined(
        device.Host().Holders(), HostValues(device, own.Axis(d), own.Count).Data(), own.Count));
    device.Each(whole.Size(),
      op::Take{ sorted.Data() + ByAxis(d, 0, whole.Size()), whole.Size(),
        { all.Data(), whole.Size(), 1 }, whole.Order.Data() });
  }
  return sorted;
}

SharedSites WithMass(Backend& backend, const SharedSites& all, const ResidentMeasure& measure)
{
  return measure.HasMassless ? std::make_shared<Sites>(backend, Massive(backend, measure)) : all;
}

Vector HeightsOf(const Sites& sites, const Vector& potential, double epsilon)
{
  Vector heights = sites.Device.Allocate(sites.Size());
  sites.Device.Combine(heights, 1, potential, epsilon, sites.LogWeights);
  return heights;
}

SitesSoftMin::SitesSoftMin(
  Backend& backend, const Sites& rows, const Sites& columns, const Regularization& regularization)
  : Device(backend)
  , Rows(rows)
  , Columns(columns)
  , Settings(regularization)
{
}

Potential SitesSoftMin::ApplyWithSlopes(const Vector& g)
{
  Vector values = this->Device.Allocate(this->Rows.Size());
  Vector shifts = this->Device.Allocate(this->Rows.Coordinates.Size());
  this->Reduce(g, values, &shifts);
  if (this->Settings.Softness > 0)
  {
    this->Device.Combine(values, this->Settings.Damping(), values, 0, values);
  }
  this->Device.Combine(shifts, -this->Settings.Damping(), shifts, 0, shifts);
  return { std::move(values), std::move(shifts) };
}

TiledSoftMin::TiledSoftMin(Backend& backend, const Sites& rows, const Sites& columns,
  const SharedVector& slopes, const Regularization& regularization, Use use)
  : PairSoftMin(backend, rows, columns, regularization)
  , Held(rows.IsSpread() || columns.IsSpread() ? Holding::Alone : Holding::Whole)
  , Margin(use == Use::Repeatedly ? ReuseMargin : 0)
  , Heights(backend.Allocate(columns.Size()))
{
  const Context::Scope scope(backend.Host(), this->Held);
  const bool worthIt =
    columns.Size() > (use == Use::Repeatedly ? FewColumnsIfReused : FewColumns) &&
    1.0 * rows.Size() * columns.Size() > FewPairs &&
    std::pow(Diameter(columns, columns), 2) > FewSquaredBlurs * regularization.Epsilon;
  if (regularization.Accuracy > 0 && columns.Dimension() <= TreeAxes && worthIt)
  {
    this->Selector.emplace(rows, columns, slopes);
  }
  else
  {
    this->Pairs = AllPairs(backend, rows.Size(), columns.Size());
    this->PartByPrecision(nullptr);
  }
}

void TiledSoftMin::PartByPrecision(const int* condition)
{
  if (!this->HasTwoPrecisions())
  {
    return;
  }
  const std::size_t tiles = this->Pairs.Tiles.Size();
  if (this->WideTiles.Size() == 0)
  {
    this->NarrowTiles = this->Device.Allocate<RowTile>(tiles);
    this->WideTiles = this->Device.Allocate<RowTile>(tiles);
  }
  this->Device.Each(tiles,
    op::PartByWidth{ condition, this->Pairs.View(), BoxesOf(this->Rows, this->Leaves[0]),
      BoxesOf(this->Columns, this->Leaves[1]),
      (this->Settings.MostRounding - ExponentialRounding) / ExponentRounding *
        this->Settings.Epsilon,
      this->NarrowTiles.Data(), this->WideTiles.Data() });
}

/// The back end itself decides whether the pairs are stale, so that nothing waits for its answer.
void TiledSoftMin::SelectPairs(const Pruner& selector, const Vector& rivals)
{
  Backend& device = this->Device;
  const double epsilon = this->Settings.Epsilon;
  const bool hasRivals = rivals.Size() > 0;
  Buffer<int> isStale;
  if (this->HeightsWhenSelected.Size() > 0)
  {
    const Buffer<Totals> drifts = device.Allocate<Totals>(2);
    device.Reduce(this->Heights.Size(),
      op::DifferenceRange{ this->Heights.Data(), this->HeightsWhenSelected.Data() }, drifts.Data());
    if (hasRivals)
    {
      device.Reduce(rivals.Size(),
        op::DifferenceRange{ rivals.Data(), this->RivalsWhenSelected.Data() }, drifts.Data() + 1);
    }
    isStale = device.Allocate<int>(1);
    device.Each(1,
      op::JudgeDrift{ drifts.Data(), hasRivals ? drifts.Data() + 1 : nullptr,
        this->Margin * epsilon, isStale.Data() });
  }
  else
  {
    this->HeightsWhenSelected = device.Allocate(this->Heights.Size());
    this->RivalsWhenSelected = device.Allocate(rivals.Size());
  }

  // Many light columns can add up beside one heavy one, so uneven weights need more depth.
  const double depth =
    this->Columns.Unevenness() + this->Margin - std::log(this->Settings.Accuracy);
  selector.Select({ .Heights = this->Heights.Data(),
                    .Depth = depth * epsilon,
                    .Rivals = hasRivals ? rivals.Data() : nullptr,
                    .IsWanted = isStale.Data() },
    this->Pairs);
  this->PartByPrecision(isStale.Data());
  device.Each(this->Heights.Size(),
    op::CopyIf{ isStale.Data(), this->Heights.Data(), this->HeightsWhenSelected.Data() });
  device.Each(
    rivals.Size(), op::CopyIf{ isStale.Data(), rivals.Data(), this->RivalsWhenSelected.Data() });
}

void TiledSoftMin::ReduceBeside(const Vector& rivals, const Vector& g, Vector& out, Vector* shifts)
{
  if (this->Rows.Size() == 0)
  {
    return;
  }
  const Context::Scope scope(this->Device.Host(), this->Held);
  this->Device.Combine(this->Heights, 1, g, this->Settings.Epsilon, this->Columns.LogWeights);
  if (this->Selector)
  {
    this->SelectPairs(*this->Selector, rivals);
  }
  PairwiseJob job{ .Rows = this->Rows.View(),
    .Columns = this->Columns.View(),
    .Pairs = this->Pairs.View(),
    .Single = this->Settings.Single,
    .Values = out.Data(),
    .Vectors = shifts != nullptr ? shifts->Data() : nullptr };
  if (this->HasTwoPrecisions())
  {
    job.Pairs.Tiles = this->NarrowTiles.Data();
    this->Device.Run(SoftMinJob{ job, this->Heights.Data(), this->Settings.Epsilon });
    job.Pairs.Tiles = this->WideTiles.Data();
    job.Single = false;
  }
  this->Device.Run(SoftMinJob{ job, this->Heights.Data(), this->Settings.Epsilon });
}

double SingleRounding(const Sites& a, const Sites& b, double epsilon)
{
  // A tile's columns lie within a few tiles and blurs.
  const double tile = std::max(a.TileDiameter(), b.TileDiameter());
  return RoundingOf(tile, 2 * tile + 10 * std::sqrt(epsilon), epsilon);
}

void ChoosePrecision(
  Precision wanted, const Sites& a, const Sites& b, double bearable, Regularization& regularization)
{
  // Tiles in a cloud's tails are wide, and would rule float out for its bulk as well.
  const bool everywhere = UseSingle(wanted, a, b, regularization.Epsilon, bearable);
  const bool inPart = !everywhere && wanted == Precision::Automatic && a.Dimension() <= TreeAxes &&
    a.Total * b.Total > FewPairs && RoundingOf(0, 0, 1) < bearable;
  regularization.Single = everywhere || inPart;
  regularization.MostRounding = inPart ? bearable : HUGE_VAL;
}

bool UseSingle(Precision wanted, const Sites& a, const Sites& b, double epsilon, double bearable)
{
  if (wanted != Precision::Automatic)
  {
    return wanted == Precision::Single;
  }
  return a.Total * b.Total > FewPairs && SingleRounding(a, b, epsilon) <= bearable;
}
}
