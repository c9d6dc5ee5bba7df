// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Measure.h"

class vtkTable;

namespace monge
{
struct DistanceTable
{
  Points Distances;                 ///< Square, with its columns in the order of its rows.
  std::vector<std::string> Names;   ///< Of the rows, if the table has them.
  std::vector<int> Rows;            ///< The table's row for each; blank ones are skipped.
  std::vector<std::string> Columns; ///< The names of the columns that held distances.
};

/// Reads a column `Distances` with a component for each row; or else a column for each row, which
/// are matched to the rows by name if the first column holds names. Empty cells and NA are NaN.
/// Throws InvalidInput if the table is neither.
DistanceTable ReadDistanceTable(vtkTable* table);

/// A name as it is compared: trimmed, in lower case, and without a mesh file's extension.
std::string NameKey(const std::string& name);
}
