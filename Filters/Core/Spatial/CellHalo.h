// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"
#include "Parallel/Route.h"
#include "Spatial/CellSet.h"

namespace monge
{
/// For a sparse lattice on which each rank has cells of its own, some of them in common: the other
/// ranks' cells near this one's, and the sums of their values.
class CellHalo
{
public:
  /// Adds to `cells` the others' within `reach` cells of the box around them.
  CellHalo(Communicator& ranks, CellSet& cells, int reach);

  /// There are `width` values for each of the cells. Those of the own cells gain the other ranks'
  /// parts, and the rest become the sums of those.
  void Sum(std::span<double> values, std::size_t width = 1) const;
  void Sum(Backend& backend, double* values, std::size_t width) const;

  const int OwnCells;
  const Route Way;
  std::vector<int> Arrived; ///< The number of each arrival's cell.

private:
  int AllCells;
};
}
