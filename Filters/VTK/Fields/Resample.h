// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// From the working grid back to data sets.

#include "Fields/WorkingGrid.h"
#include "Parallel/Context.h"

#include "vtkDataArray.h"
#include "vtkSmartPointer.h"

namespace monge
{
/// Values at the nodes, interpolated at the points of a data set or at the middles of its cells.
vtkSmartPointer<vtkDataArray> Resample(Context& host, const WorkingGrid& grid,
  const std::vector<double>& values, vtkDataSet* data, bool onCells);

/// The same for moves, as vectors in space.
vtkSmartPointer<vtkDataArray> Resample(Context& host, const WorkingGrid& grid,
  const GridDisplacement& moves, vtkDataSet* data, bool onCells);

/// Adds the resampled values to the points of each leaf, and to its cells too if `onCells`. They
/// become the active scalars or vectors if `isActive`.
template <class Values>
void AddResampled(Context& host, const WorkingGrid& grid, const Values& values,
  vtkDataObject* output, const ArrayChoice& array, bool isActive);
}
