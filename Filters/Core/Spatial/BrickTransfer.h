// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"
#include "Compute/LatticeJobs.h"
#include "Spatial/CellSet.h"

namespace monge
{
/// A linear map between two sparse sets of bricks that is the same along each axis, and so takes
/// three passes. The sets between the passes hold only bricks that both ends need.
class BrickTransfer
{
public:
  enum class Kind
  {
    Convolution, ///< On one lattice.
    Restriction, ///< To one of twice the spacing.
    Prolongation ///< From there.
  };

  /// An end's brick meets those up to `reach` from its own place on the finer lattice.
  BrickTransfer(Backend& backend, const CellSet& from, const CellSet& to, Kind kind, int reach);

  /// Adds `factor` times the map of `in` to `out`. tap(n) weighs a node of the finer lattice that
  /// is n nodes past the other's place. `spare` is the room between the passes.
  void Apply(const std::function<double(int)>& tap, double factor, const double* in, double* out,
    std::array<Vector, 2>& spare) const;

private:
  struct Pass
  {
    Buffer<int> Starts;
    Buffer<lattice::Source> Sources; ///< A matrix is an offset, from 0 to twice the reach.
  };

  Backend& Device;
  Kind Map;
  int Reach;
  std::array<Pass, 3> Passes;
};
}
