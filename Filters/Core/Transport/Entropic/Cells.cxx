// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/Cells.h"

#include "Compute/Steps/Vectors.h"
#include "Parallel/Pooling.h"

namespace monge
{
Cells::Cells(const Sites& sites, VoxelGrid grid)
  : Source(sites)
  , Grid(std::move(grid))
{
  Backend& device = sites.Device;
  const int count = *this->Grid.Count;
  Vector positions = device.Allocate(static_cast<std::size_t>(count) * sites.Dimension());
  Vector masses = device.Allocate(count);
  device.Each(count,
    op::Lump{ this->Grid.Groups(), nullptr, count, sites.View(), sites.Weights.Data(),
      positions.Data(), masses.Data() });
  this->Centroids =
    WholeSites(device, { std::move(positions), std::move(masses), sites.Dimension(), sites.Mass });
  if (sites.IsSpread())
  {
    this->First = Portion(device.Host().Holders(), count).First;
    std::vector<int> own(count);
    std::iota(own.begin(), own.end(), 0);
    this->Own = device.Upload(own);
  }
}

Vector Cells::Lump(const double* values, int axes, const double* weights) const
{
  const bool isSpread = this->Source.IsSpread();
  const int count = *this->Grid.Count;
  Vector lumped = this->Source.Device.Allocate(static_cast<std::size_t>(count) * axes);
  this->Source.Device.Each(axes > 0 ? count : 0,
    op::Lump{ this->Grid.Groups(), (isSpread ? this->Own : this->Centroids->Order).Data(), count,
      { values, this->Source.Size(), axes }, weights, lumped.Data(), nullptr });
  return isSpread ? GatherValues(*this->Centroids, { lumped.Data(), count, axes })
                  : std::move(lumped);
}

Buffer<int> Cells::CellOfEach() const
{
  Backend& device = this->Source.Device;
  const Buffer<int> places = device.Allocate<int>(this->Centroids->Size());
  Buffer<int> cells = device.Allocate<int>(this->Source.Size());
  device.Each(places.Size(), op::Invert{ places.Data(), this->Centroids->Order.Data() });
  device.Each(cells.Size(),
    op::NumberCells{ this->Grid.Order.Data(), this->Grid.GroupAt.Data(),
      places.Data() + this->First, cells.Data() });
  return cells;
}
}
