// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Steps/Voxels.h"
#include "Spatial/CellSet.h"
#include "Spatial/Cloud.h"

#include <optional>

namespace monge
{
/// A cloud's points grouped by the cells of a grid with a corner at the origin. The occupied cells
/// are numbered in rising order, with the first axis the slowest.
struct VoxelGrid
{
  op::Groups Groups() const { return { this->Order.Data(), this->Starts.Data() }; }

  /// The cells on the host, and what a potential with these slopes does in each. Read it while this
  /// grid stays where it is.
  Later<std::vector<op::Voxel>> Describe(
    Backend& backend, const double* potential = nullptr, const PointsView& slopes = {}) const;

  op::Lattice Lattice;
  Buffer<int> Order;   ///< The points, cell after cell.
  Buffer<int> GroupAt; ///< The cell of each of those, and then the count.
  Buffer<int> Starts;
  Later<int> Count;
};

inline Cell CellOf(const op::Voxel& voxel)
{
  return { voxel.Cell[0], voxel.Cell[1], voxel.Cell[2] };
}

/// Nothing if there are more than three dimensions, or if the cells are too small to be told apart.
/// A point at which `alone` is 0 or more gets a cell of its own.
std::optional<VoxelGrid> Voxelize(const Cloud& cloud, double width, const int* alone = nullptr);
}
