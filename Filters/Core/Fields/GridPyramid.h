// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"
#include "Compute/Steps/Fields.h"
#include "Fields/GridWindow.h"

namespace monge
{
/// A grid, which is level 0, and ever coarser ones over the same span down to a single node. An
/// axis is halved only once the others have become as fine as it is. If the grid is cut into slabs,
/// so is each level.
class GridPyramid
{
public:
  GridPyramid(Backend& backend, const RegularGrid& finest);

  int Levels() const { return static_cast<int>(this->Grids.size()); }
  const RegularGrid& Grid(int level) const { return this->Grids[level]; }

  /// The length that a level resolves, which doubles from one to the next.
  double Scale(int level) const { return this->Scales[level]; }

  /// Interpolates values linearly from the next level to this one.
  void Prolong(int level, const double* coarse, double* fine) const;

  /// The transpose of that, which keeps a mass and its centroid.
  void Restrict(int level, const double* fine, double* coarse) const;

private:
  template <int Count>
  using AxisTables = std::array<Buffer<op::Taps<Count>>, 3>;

  struct Transfer
  {
    AxisTables<2> Up;
    AxisTables<4> Down;
    /// The coarse nodes that this rank's fine ones lie between, unless they are its own.
    std::unique_ptr<GridWindow> Window;
    std::array<int, 3> CoarseSize;
  };

  Transfer TransferBetween(const RegularGrid& fine, const RegularGrid& coarse) const;

  /// Along each axis that has a table, in the order given.
  template <int Count>
  void Resample(const AxisTables<Count>& tables, std::array<int, 3> size,
    const std::array<int, 3>& order, const double* values, double* result) const;

  Backend& Device;
  std::vector<RegularGrid> Grids;
  std::vector<double> Scales;
  std::vector<Transfer> Transfers;
  std::array<Vector, 2> Between; ///< For values that are fine along x alone, or x and y.
};
}
