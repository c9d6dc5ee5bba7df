// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Fields/FieldLayout.h"

#include "vtkBoundingBox.h"

namespace monge
{
using WorldVector = std::array<double, 3>;
using GridAxes = std::array<WorldVector, 3>; ///< Perpendicular unit vectors.

/// The box around what an affine map makes of a data set's finite points.
vtkBoundingBox BoundsOf(
  vtkDataSet* data, const std::function<WorldVector(const WorldVector&)>& map);

/// Some cells, and the box around them.
struct CellBlock
{
  vtkBoundingBox Bounds;
  double Cells = 0;
};

/// Of each piece, along some axes. A block that is cut up among ranks counts as one, unless it is
/// of images.
std::vector<CellBlock> CellBlocks(const GridAxes& axes, const FieldLayout& field);
}
