// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a data object stores, whether it counts or not: DataView says what it means. The stored
// points of composite data are those of its leaves, in order.

#include "Base/Measure.h"
#include "Base/Report.h"

#include "vtkSmartPointer.h"

class vtkDataObject;
class vtkDataSet;

namespace monge
{
class Communicator;

/// One thing of a collection. Its partitions, or the grids of AMR, are pieces of that thing.
struct NamedBlock
{
  std::string Name;
  vtkDataObject* Data; ///< May be null. All ranks have the same blocks.
};
std::vector<NamedBlock> Blocks(vtkDataObject* data);

/// The same, but the partitions of a bare vtkPartitionedDataSet are things of their own, and none
/// is null.
std::vector<NamedBlock> Members(vtkDataObject* data);

/// Each connection of a port is a member; but if there is only one, each of its Members is. Those
/// that have no name get "Input 0" and so on.
std::vector<NamedBlock> Members(const std::vector<vtkSmartPointer<vtkDataObject>>& connections);

/// The data sets that have points.
std::vector<vtkDataSet*> Leaves(vtkDataObject* data);

/// `data`, with each hypertree grid as an unstructured grid of its unmasked leaves. Warns of any
/// other block that is no data set.
vtkSmartPointer<vtkDataObject> ExpandHyperTrees(vtkDataObject* data, Report& report);

Points ReadPositions(vtkDataObject* data);

/// An array of the points or of the cells. An empty name is none.
struct ArrayChoice
{
  std::string Name;
  bool OnCells = false;
};

/// Throws InvalidInput that starts with the input's `role`, such as "Target".
Points ReadPointArray(vtkDataObject* data, const std::string& name, const std::string& role);

/// Warns if the points are floats so far from the origin that rounding has blurred their shape.
void CheckResolution(vtkDataObject* data, const Measure& measure, const std::string& role,
  Report& report, Communicator* ranks = nullptr);
}
