// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/Cells.h"

#include "Compute/Steps/Vectors.h"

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
  this->Centroids = std::make_shared<Sites>(device,
    ResidentMeasure{ std::move(positions), std::move(masses), sites.Dimension(), sites.Mass });
}

Vector Cells::Lump(const double* values, int axes, const double* weights) const
{
  const int count = this->Centroids->Size();
  Vector lumped = this->Source.Device.Allocate(static_cast<std::size_t>(count) * axes);
  this->Source.Device.Each(axes > 0 ? count : 0,
    op::Lump{ this->Grid.Groups(), this->Centroids->Order.Data(), count,
      { values, this->Source.Size(), axes }, weights, lumped.Data(), nullptr });
  return lumped;
}

Buffer<int> Cells::CellOfEach() const
{
  Backend& device = this->Source.Device;
  const Buffer<int> places = device.Allocate<int>(this->Centroids->Size());
  Buffer<int> cells = device.Allocate<int>(this->Source.Size());
  device.Each(places.Size(), op::Invert{ places.Data(), this->Centroids->Order.Data() });
  device.Each(cells.Size(),
    op::NumberCells{
      this->Grid.Order.Data(), this->Grid.GroupAt.Data(), places.Data(), cells.Data() });
  return cells;
}
}
