// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/SplineGrid.h"

#include "Compute/Steps/Vectors.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{

using Numbering = std::map<Cell, int>;

/// In blurs: the least length of a convolution, each way. The splines reach further.
constexpr double LeastReach = 4.75;
/// The most points in a batch. Many make up for clearing its patch, and few for even threads.
constexpr int BatchSize = 1024;

/// The Gaussian with two splines' smoothing taken out: their variance exactly, and their higher
/// cumulants by Edgeworth's series, which leaves every tap positive. Lengths are in cells.
std::vector<double> DeconvolvedGaussian(double variance, int reach)
{
  const double narrowed = variance - 2.0 * SplineOrder / 12;
  const double fourth = 2.0 * SplineOrder / 2880 / std::pow(narrowed, 2);
  const double sixth = 2.0 * SplineOrder / 181440 / std::pow(narrowed, 3);
  std::vector<double> taps;
  for (int offset = -reach; offset <= reach; ++offset)
  {
    const double r = offset / std::sqrt(narrowed);
    double hermite[9] = { 1, r };
    for (int k = 1; k < 8; ++k)
    {
      hermite[k + 1] = r * hermite[k] - k * hermite[k - 1];
    }
    taps.push_back(std::sqrt(variance / narrowed) * std::exp(-r * r / 2) *
      (1 + fourth * hermite[4] - sixth * hermite[6] + fourth * fourth / 2 * hermite[8]));
  }
  return taps;
}

void Renumber(Numbering& bricks)
{
  int next = 0;
  for (auto& [cell, number] : bricks)
  {
    number = next++;
  }
}

/// With the bricks from `low` to `high` places away along an axis.
Numbering Dilated(const Numbering& bricks, int axis, int low, int high)
{
  Numbering wider;
  for (const auto& [cell, number] : bricks)
  {
    Cell other = cell;
    for (other[axis] += low; other[axis] <= cell[axis] + high; ++other[axis])
    {
      wider[other] = 0;
    }
  }
  Renumber(wider);
  return wider;
}
}

SplineGrid::SplineGrid(Backend& backend, const BrickRegion& region, int dimension, double epsilon)
  : Device(backend)
  , Axes(dimension)
  , Epsilon(epsilon)
  , Spacing(region.Spacing)
  , Reach(
      static_cast<int>(std::ceil(LeastReach * std::sqrt(epsilon) / (BrickSide * this->Spacing))))
  , Taps(backend.Upload(
      DeconvolvedGaussian(epsilon / std::pow(this->Spacing, 2), (this->Reach + 1) * BrickSide)))
{
  for (const Cell& cell : region.Bricks)
  {
    this->Region[cell] = 0;
  }
  Renumber(this->Region);
  this->Reached = this->Region;
  for (int axis = 0; axis < dimension; ++axis)
  {
    this->Reached = Dilated(this->Reached, axis, 0, 1);
  }
  Numbering filled = this->Reached;
  if (Communicator* ranks = backend.Host().Holders())
  {
    CellSet bricks;
    for (const auto& [cell, number] : this->Reached)
    {
      bricks.Insert(cell);
    }
    this->Halo = std::make_unique<CellHalo>(*ranks, bricks, this->Reach);
    for (int b = this->Halo->OwnCells; b < bricks.Size(); ++b)
    {
      filled[bricks[b]] = b;
    }
  }
  this->PlanPasses(std::move(filled));
}

/// A pass fills the bricks that the passes before it have reached, and that those after it read.
void SplineGrid::PlanPasses(Numbering filled)
{
  std::vector<Numbering> read(this->Axes, this->Reached);
  for (int axis = this->Axes - 1; axis > 0; --axis)
  {
    read[axis - 1] = Dilated(read[axis], axis, -this->Reach, this->Reach);
  }
  std::size_t most = filled.size();
  for (int axis = 0; axis < this->Axes; ++axis)
  {
    Numbering next = Dilated(filled, axis, -this->Reach, this->Reach);
    std::erase_if(next, [&](const auto& brick) { return !read[axis].contains(brick.first); });
    Renumber(next);
    std::vector<int> sources;
    for (const auto& [cell, number] : next)
    {
      Cell other = cell;
      for (other[axis] -= this->Reach; other[axis] <= cell[axis] + this->Reach; ++other[axis])
      {
        const auto source = filled.find(other);
        sources.push_back(source == filled.end() ? -1 : source->second);
      }
    }
    this->Passes.push_back({ this->Device.Upload(sources), static_cast<int>(next.size()) });
    most = std::max(most, next.size());
    filled = std::move(next);
  }
  for (Vector& nodes : this->Nodes)
  {
    nodes = this->Device.Allocate(most * Power(BrickSide, this->Axes));
  }
}

GridLayout SplineGrid::Lay(const Sites& sites) const
{
  Backend& device = this->Device;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the region's census has numbered these.
  const VoxelGrid grid = Voxelize(sites, BrickSide * this->Spacing).value();
  const Later<std::vector<op::Voxel>> bricks = grid.Describe(device);
  std::vector<int> destinations;
  std::vector<int> batchStarts{ 0 };
  std::vector<int> corners;
  std::vector<std::vector<int>> covers(this->Reached.size());
  int looseCount = 0;
  for (const op::Voxel& brick : *bricks)
  {
    const int count = brick.Members.Size();
    const bool isOnGrid = this->Region.contains(CellOf(brick));
    destinations.push_back(isOnGrid ? batchStarts.back() : -1 - looseCount);
    looseCount += isOnGrid ? 0 : count;
    for (int first = 0; isOnGrid && first < count; first += BatchSize)
    {
      for (int corner = 0; corner < 1 << this->Axes; ++corner)
      {
        Cell other = CellOf(brick);
        for (int d = 0; d < this->Axes; ++d)
        {
          other[d] += corner >> (this->Axes - 1 - d) & 1;
        }
        corners.push_back(this->Reached.at(other));
        covers[corners.back()].push_back(8 * (static_cast<int>(batchStarts.size()) - 1) + corner);
      }
      batchStarts.push_back(batchStarts.back() + std::min(BatchSize, count - first));
    }
  }

  std::vector<int> coverStarts{ 0 };
  std::vector<int> allCovers;
  for (const std::vector<int>& ofBrick : covers)
  {
    allCovers.insert(allCovers.end(), ofBrick.begin(), ofBrick.end());
    coverStarts.push_back(static_cast<int>(allCovers.size()));
  }

  const std::size_t onGrid = batchStarts.back();
  GridLayout layout{ .Indices = device.Allocate<int>(onGrid),
    .Places = device.Allocate(onGrid * this->Axes),
    .BatchStarts = device.Upload(batchStarts),
    .Corners = device.Upload(corners),
    .CoverStarts = device.Upload(coverStarts),
    .Covers = device.Upload(allCovers),
    .LooseIndex = device.Allocate<int>(sites.Size()),
    .LooseSites = device.Allocate<int>(looseCount) };
  const Buffer<int> loose = device.Allocate<int>(looseCount);
  device.Each(sites.Size(),
    op::LayOnGrid{ grid.Lattice, BrickSide, grid.Groups(), grid.GroupAt.Data(),
      device.Upload(destinations).Data(), layout.Indices.Data(), layout.Places.Data(), loose.Data(),
      layout.LooseIndex.Data() });
  if (OnAny(device.Host().Holders(), looseCount > 0))
  {
    layout.Loose = std::make_shared<Sites>(device, sites.Part(loose));
    device.Each(looseCount,
      op::NumberLoose{ loose.Data(), layout.Loose->Order.Data(), layout.LooseSites.Data(),
        layout.LooseIndex.Data() });
  }
  return layout;
}

template <int Dimension>
void SplineGrid::ReduceIn(const GridLayout& rows, const GridLayout& columns, const Vector& heights,
  Vector& values, Vector* shifts)
{
  Backend& device = this->Device;
  const std::size_t patches = std::max(rows.Batches(), columns.Batches()) * PatchSize(Dimension);
  if (this->Patches.Size() < patches)
  {
    this->Patches = device.Allocate(patches);
  }
  const Buffer<Totals> range = device.Allocate<Totals>(1);
  device.Reduce(
    columns.Indices.Size(), op::Highest{ heights.Data(), columns.Indices.Data() }, range.Data());
  const Totals* top = range.Data();
  device.Run(GridJob{ op::Spread<Dimension>{ columns.Points(), columns.BatchStarts.Data(),
                        heights.Data(), top, this->Epsilon, this->Patches.Data() },
    columns.Batches() });
  device.Run(GridJob{ op::MergePatches<Dimension>{ columns.CoverStarts.Data(),
                        columns.Covers.Data(), this->Patches.Data(), this->Nodes[0].Data() },
    static_cast<int>(this->Reached.size()) });
  if (this->Halo)
  {
    this->Halo->Sum(device, this->Nodes[0].Data(), Power(BrickSide, Dimension));
  }
  for (const Pass& pass : this->Passes)
  {
    device.Run(GridJob{ op::Convolve<Dimension>{ this->Reach, pass.Sources.Data(),
                          this->Taps.Data(), this->Nodes[0].Data(), this->Nodes[1].Data() },
      pass.Bricks });
    std::swap(this->Nodes[0], this->Nodes[1]);
  }
  const auto gather = [&](auto withShifts)
  {
    device.Run(GridJob{ op::Gather<Dimension, withShifts>{ rows.Points(), rows.BatchStarts.Data(),
                          rows.Corners.Data(), this->Nodes[0].Data(), this->Patches.Data(), top,
                          this->Epsilon, this->Spacing, static_cast<int>(values.Size()),
                          values.Data(), withShifts ? shifts->Data() : nullptr },
      rows.Batches() });
  };
  shifts != nullptr ? gather(std::true_type()) : gather(std::false_type());
}

void SplineGrid::Reduce(const GridLayout& rows, const GridLayout& columns, const Vector& heights,
  Vector& values, Vector* shifts)
{
  this->Axes == 2 ? this->ReduceIn<2>(rows, columns, heights, values, shifts)
                  : this->ReduceIn<3>(rows, columns, heights, values, shifts);
}
}
