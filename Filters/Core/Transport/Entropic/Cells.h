// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Spatial/VoxelGrid.h"
#include "Transport/TiledSoftMin.h"

namespace monge
{
/// Sites lumped into the centroids of their cells. Of sites that are Spread, each rank lumps its
/// own, and has all the centroids and results.
class Cells
{
public:
  /// The sites must outlive this.
  Cells(const Sites& sites, VoxelGrid grid);

  ///@{
  /// Of values or vectors by site. The results are numbered as the centroids' tree is.
  Vector Means(const double* values, int axes = 1) const
  {
    return this->Lump(values, axes, this->Source.Weights.Data());
  }
  Vector Sums(const Vector& values) const { return this->Lump(values.Data(), 1, nullptr); }
  ///@}

  Buffer<int> CellOfEach() const;

  SharedSites Centroids;

private:
  Vector Lump(const double* values, int axes, const double* weights) const;

  const Sites& Source;
  VoxelGrid Grid;
  std::int64_t First = 0; ///< Of this rank's cells.
  Buffer<int> Own;        ///< They are numbered from 0, if the sites are Spread.
};
}
