// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/Blocks.h"

#include "Compute/Steps/Vectors.h"
#include "Parallel/Pooling.h"
#include "Spatial/VoxelGrid.h"

namespace monge
{
namespace
{
/// Stand-ins that are more than this share of the points are not worth checking, unless the points
/// are so crowded somewhere that the pairs within blocks fall to its square.
constexpr double WorthwhileShare = 0.6;

/// Blocks whose points weigh under this share of the mean start up to this many halvings wider.
constexpr double LightShare = 1e-3;
constexpr int LightLevels = 3;
}

Blocks::Blocks(Backend& backend, SharedSites points, double width)
  : Source(std::move(points))
  , Proxies(this->Source)
{
  const double light = LightShare * this->Source->Mass / this->Source->Total;
  const int coarsenings = this->Source->LeastWeight() < light ? LightLevels : 0;
  width = std::ldexp(width, coarsenings);
  std::optional<VoxelGrid> grid = Voxelize(*this->Source, width);
  if (!grid ||
    SumOver<double>(backend.Host().Holders(), *grid->Count) > WorthwhileShare * this->Source->Total)
  {
    return;
  }
  this->List = backend.Allocate<op::Block>(*grid->Count);
  backend.Each(this->List.Size(), op::ListBlocks{ grid->Groups(), width, this->List.Data() });
  this->Order = std::move(grid->Order);
  for (int level = 0; level < coarsenings; ++level)
  {
    *this = this->Divided(backend, nullptr, light, /*isChecked=*/false);
  }
  this->MakeStandIns(backend);
}

Blocks Blocks::Split(Backend& backend, const int* times) const
{
  Blocks finer;
  finer.Source = finer.Proxies = this->Source;
  if (!this->IsExact())
  {
    finer = this->Divided(backend, times, 0, /*isChecked=*/true);
    finer.MakeStandIns(backend);
  }
  return finer;
}

Blocks Blocks::Divided(Backend& backend, const int* times, double light, bool isChecked) const
{
  const std::size_t count = this->List.Size();
  Blocks finer;
  finer.Source = finer.Proxies = this->Source;
  finer.Order = backend.Allocate<int>(this->Order.Size());
  const Buffer<int> spare = backend.Allocate<int>(this->Order.Size());
  const Buffer<op::Piece> pieces = backend.Allocate<op::Piece>(this->Order.Size());
  Buffer<int> starts = backend.Allocate<int>(count + 1);
  backend.Each(count,
    op::DivideBlocks{ finer.Members(), this->Order.Data(), this->List.Data(), times, light,
      isChecked, spare.Data(), pieces.Data(), starts.Data() });
  backend.Scan(starts);
  finer.List = backend.Allocate<op::Block>(*backend.Fetch(starts.Data() + count));
  backend.Each(
    count, op::ListPieces{ this->List.Data(), pieces.Data(), starts.Data(), finer.List.Data() });
  return finer;
}

void Blocks::MakeStandIns(Backend& backend)
{
  const Sites& points = *this->Source;
  const std::size_t blocks = this->List.Size();
  const Buffer<op::StandIn> made = backend.Allocate<op::StandIn>(op::Octants * blocks);
  this->Starts = backend.Allocate<int>(blocks + 1);
  backend.Each(
    blocks, op::Represent{ this->Members(), this->List.Data(), made.Data(), this->Starts.Data() });
  const Totals totals = *backend.Reduce(
    blocks, op::JudgeStandIns{ this->List.Data(), this->Starts.Data(), WorthwhileShare });
  const auto [count, pairsSaved, inexact] = totals.Sum;
  if (count > WorthwhileShare * points.Total && pairsSaved < points.Total)
  {
    this->List = {};
    this->Order = {};
    return;
  }

  this->Inexact = static_cast<int>(inexact);
  backend.Scan(this->Starts);
  Vector weights = backend.Allocate(
    points.IsSpread() ? *backend.Fetch(this->Starts.Data() + blocks) : static_cast<int>(count));
  Vector positions = backend.Allocate(weights.Size() * points.Dimension());
  this->FirstStandIn = Portion(backend.Host().Holders(), weights.Size()).First;
  backend.Each(blocks,
    op::PackStandIns{
      made.Data(), this->Starts.Data(), points.Dimension(), positions.Data(), weights.Data() });
  this->Proxies = WholeSites(
    backend, { std::move(positions), std::move(weights), points.Dimension(), points.Mass });
  this->Places = backend.Allocate<int>(this->Proxies->Size());
  backend.Each(this->Places.Size(), op::Invert{ this->Places.Data(), this->Proxies->Order.Data() });
}
}
