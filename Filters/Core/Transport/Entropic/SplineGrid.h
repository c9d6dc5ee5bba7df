// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/GridJob.h"
#include "Spatial/CellHalo.h"
#include "Transport/Entropic/BrickRegion.h"

#include <map>

namespace monge
{
/// A cloud's points, parted into those on a SplineGrid and the loose ones.
struct GridLayout
{
  GridPoints Points() const { return { this->Indices.Data(), this->Places.Data() }; }
  int Batches() const { return static_cast<int>(this->BatchStarts.Size()) - 1; }

  ///@{
  /// See GridJob.h.
  Buffer<int> Indices;
  Vector Places;
  Buffer<int> BatchStarts;
  Buffer<int> Corners;
  Buffer<int> CoverStarts;
  Buffer<int> Covers;
  Buffer<int> LooseIndex;
  ///@}

  SharedSites Loose;      ///< Null if no rank has any.
  Buffer<int> LooseSites; ///< The number in the cloud of each.
};

/// Sums a Gaussian kernel in time linear in the points, as smooth particle-mesh Ewald does: spreads
/// the columns on a sparse grid, convolves along each axis, and interpolates at the rows.
///
/// All weights are positive, so the error is relative to each sum. It is also smooth in the points,
/// and so cancels between the terms of a divergence of clouds that nearly coincide.
///
/// Each rank has the bricks of its own points, and takes the others' sums on those around them.
class SplineGrid
{
public:
  SplineGrid(Backend& backend, const BrickRegion& region, int dimension, double epsilon);

  GridLayout Lay(const Sites& sites) const;

  /// As SoftMinJob, between the points on the grid. The other rows are left as they are.
  void Reduce(const GridLayout& rows, const GridLayout& columns, const Vector& heights,
    Vector& values, Vector* shifts);

private:
  using Numbering = std::map<Cell, int>;

  /// The bricks that an axis's convolution fills, as their sources.
  struct Pass
  {
    Buffer<int> Sources;
    int Bricks = 0;
  };

  void PlanPasses(Numbering filled);
  template <int Dimension>
  void ReduceIn(const GridLayout& rows, const GridLayout& columns, const Vector& heights,
    Vector& values, Vector* shifts);

  Backend& Device;
  int Axes;
  double Epsilon;
  double Spacing;
  int Reach;         ///< Of a convolution, in bricks.
  Numbering Region;  ///< The bricks that hold points.
  Numbering Reached; ///< Those that their patches cover.
  std::unique_ptr<CellHalo> Halo;
  std::vector<Pass> Passes;
  Vector Taps;
  Vector Nodes[2];
  Vector Patches;
};
}
