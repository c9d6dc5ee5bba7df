// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// An input as a measure: what each point that counts weighs, and the way back to its stored points.

#include "Base/Report.h"
#include "Convert/DataView.h"
#include "Parallel/Context.h"

#include "vtkSmartPointer.h"

namespace monge
{
struct CloudOptions
{
  ViewOptions View;
  std::string Weights; ///< A point array or a column, or nothing for 1 each.
  bool ByArea = false; ///< Multiplies the weights by each point's share of the surface.
  /// Points that do not count come too, with no mass, if they are finite and near. So a hidden part
  /// moves with its mesh.
  bool Tracers = false;
  bool Surface = false;             ///< With the faces, as triangles, and the active normals.
  std::vector<std::string> Columns; ///< Those of another table, which a table's are matched to.
  Context* Host = nullptr;          ///< Polled for an abort between the passes over the points.
};

/// How the rows of a measure lie among the stored points of a data object.
struct PointMap
{
  vtkSmartPointer<vtkDataObject> Data; ///< A table has become points.
  std::vector<std::string> Columns;    ///< Those of a table that are coordinates.
  std::string Coordinates;             ///< The array that the rows come from, if not the positions.
  Numbering Distinct;
  std::vector<int> Ids;     ///< The distinct point of each row. They rise.
  std::vector<bool> Counts; ///< For each row: false for a tracer.

  /// The stored point of each row, and the row of each stored point or -1.
  std::vector<int> Stored() const;
  std::vector<int> Rows() const;

  /// The numbers of some rows, which rise, among the distinct points of all ranks.
  std::vector<std::int64_t> GlobalIds(const std::vector<int>& rows, Communicator* ranks) const;

  /// From a value for each row to one for each stored point: NaN, or -1, where it has no row on any
  /// rank.
  Points Spread(Points values) const;
  std::vector<double> Spread(std::vector<double> values) const;
  std::vector<int> Spread(std::vector<int> values) const;

  /// Puts a copy of Data at new coordinates, given for each row.
  void Move(vtkDataObject* copy, const Points& coordinates) const;
};

struct InputCloud
{
  Measure Content; ///< Valid.
  PointMap Map;
};

/// From data sets or a table. Throws InvalidInput that starts with the role.
InputCloud ReadCloud(vtkDataObject* data, CloudOptions options, Report& report);

/// Throws InvalidInput, which starts with the role, if a table's rows are not places in space.
void RequirePositions(const PointMap& map, const std::string& role);

/// Leaves the rows that correspond by index. A pair has no mass unless both its points count.
void PairUp(InputCloud& source, InputCloud& target, Report& report);
}
