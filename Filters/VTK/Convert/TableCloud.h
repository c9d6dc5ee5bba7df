// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Report.h"

#include "vtkPolyData.h"
#include "vtkSmartPointer.h"

class vtkTable;

namespace monge
{
class Communicator;

struct TableCloudOptions
{
  std::string Role;
  std::string Coordinates;        ///< The only column to take, or nothing for all numeric ones.
  std::string Weights;            ///< A column that is no coordinate.
  std::vector<std::string> Order; ///< Is followed, if it names the same columns.
  Communicator* Ranks = nullptr;  ///< Those that have the other rows.
};

/// A point for each row, at its first three coordinates, with all columns as point arrays.
struct TableCloud
{
  vtkSmartPointer<vtkPolyData> Data;
  std::vector<std::string> Columns;
  std::string Coordinates; ///< The array of them all, if there are more than three.
};

/// A column of text is numeric if all its cells are numbers or missing. A column with no header
/// is left out. Throws InvalidInput if no coordinate is left.
TableCloud ReadTableCloud(vtkTable* table, const TableCloudOptions& options, Report& report);
}
