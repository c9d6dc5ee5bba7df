// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/VoxelGrid.h"

namespace monge
{
std::optional<VoxelGrid> Voxelize(const Cloud& cloud, double width, const int* alone)
{
  constexpr double largestIndex = 1e15;
  const int axes = cloud.Dimension();
  if (axes > TreeAxes)
  {
    return std::nullopt;
  }
  Backend& device = cloud.Device;
  const std::size_t count = cloud.Size();
  VoxelGrid grid{ { cloud.View(), width, alone } };
  op::VoxelKeys pass{ .Grid = grid.Lattice, .Axes = { axes + 1, axes + 1 }, .IsFirst = true };
  for (int d = 0; d < axes; ++d)
  {
    const Totals range = cloud.Ranges()[d];
    if (!(std::max(-range.Low, range.High) / width < largestIndex))
    {
      return std::nullopt;
    }
    pass.Lowest[d] = op::CellAlong(range.Low, width);
    pass.Bits[d] = BitsFor(op::CellAlong(range.High, width) - pass.Lowest[d]);
  }
  pass.Bits[axes] = alone != nullptr ? 1 : 0;

  // A wide cloud's indices fill several keys, which are sorted by in turn.
  Buffer<SortKey> keys = device.Allocate<SortKey>(count);
  grid.Order = device.Allocate<int>(count);
  for (; pass.Axes.Begin > 0; pass.IsFirst = false)
  {
    int bits = 0;
    for (pass.Axes.End = pass.Axes.Begin;
         pass.Axes.Begin > 0 && bits + pass.Bits[pass.Axes.Begin - 1] <= 64;)
    {
      bits += pass.Bits[--pass.Axes.Begin];
    }
    pass.Keys = keys.Data();
    pass.Order = grid.Order.Data();
    device.Each(count, pass);
    device.Sort(keys, grid.Order, bits);
  }

  grid.GroupAt = device.Allocate<int>(count + 1);
  grid.Starts = device.Allocate<int>(count + 1);
  device.Each(count,
    op::MarkVoxelEnds{
      grid.Lattice, keys.Data(), grid.Order.Data(), pass.Axes.End, grid.GroupAt.Data() });
  device.Scan(grid.GroupAt);
  device.Each(count + 1, op::ListGroups{ grid.GroupAt.Data(), grid.Starts.Data() });
  grid.Count = device.Fetch(grid.GroupAt.Data() + count);
  return grid;
}

Later<std::vector<op::Voxel>> VoxelGrid::Describe(
  Backend& backend, const double* potential, const PointsView& slopes) const
{
  // So many are sent before their count is known, which mostly saves a wait.
  constexpr int likely = 160;
  const auto first = [=, this, &backend](int cells)
  {
    const Buffer<op::Voxel> voxels = backend.Allocate<op::Voxel>(cells);
    backend.Each(cells,
      op::DescribeVoxels{ this->Lattice, this->Groups(), this->GroupAt.Data() + this->Order.Size(),
        potential, slopes, voxels.Data() });
    return backend.Fetch(voxels.Data(), cells);
  };
  return first(likely).Then(
    [=, this](std::vector<op::Voxel> voxels)
    {
      voxels.resize(std::min(*this->Count, likely));
      return *this->Count > likely ? *first(*this->Count) : voxels;
    });
}
}
