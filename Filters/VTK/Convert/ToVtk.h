// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Core's results to data sets. Values per point follow the order of Leaves.

#include "Base/Measure.h"
#include "Base/Report.h"

#include "vtkDataArray.h"
#include "vtkSmartPointer.h"

class vtkDataObject;
class vtkPolyData;
class vtkTable;

namespace monge
{
class Communicator;

/// An empty object that can hold a copy of `input` whose points may move: grids become structured
/// grids, AMR blocks, a hypertree grid an unstructured one, and a table points.
vtkSmartPointer<vtkDataObject> NewMovable(vtkDataObject* input);

/// Copies cells and arrays, shallowly, so that adding to the output leaves the input alone. Points
/// with no cells at all get vertices, without which they would be invisible.
void CopyInput(vtkDataObject* input, vtkDataObject* output);

/// The same two for a copy whose points stay where they are, so that grids and AMR keep their
/// types.
vtkSmartPointer<vtkDataObject> NewUnmoved(vtkDataObject* input);
void CopyUnmoved(vtkDataObject* input, vtkDataObject* output);

/// Takes up to three coordinates, in double. NaN leaves a point where it is. Normals stay as
/// arrays, but no longer shade.
void MovePoints(vtkDataObject* output, const Points& positions);

vtkSmartPointer<vtkDataArray> NewArray(const std::string& name, const Points& values);
vtkSmartPointer<vtkDataArray> NewArray(const std::string& name, const std::vector<double>& values);
vtkSmartPointer<vtkDataArray> NewArray(const std::string& name, const std::vector<int>& values);
vtkSmartPointer<vtkAbstractArray> NewArray(
  const std::string& name, const std::vector<std::string>& values);

/// Of counts or ids. It has 32 bits, unless one of them on any of the ranks needs more.
vtkSmartPointer<vtkDataArray> NewArray(
  const std::string& name, const std::vector<std::int64_t>& values, Communicator* ranks = nullptr);

/// An empty array of the same type, name and width.
vtkSmartPointer<vtkAbstractArray> NewLike(vtkAbstractArray* array);

/// The tuples with those ids. An id of -1 gives NaN, -1, 0 or no text, as the type allows.
vtkSmartPointer<vtkAbstractArray> Pick(vtkAbstractArray* array, const std::vector<int>& ids);

bool IsReal(vtkAbstractArray* array);

enum class Role
{
  Plain,
  Scalars,       ///< What ParaView colors by at first.
  ScalarsIfNone, ///< The same, unless the input had some.
  Vectors        ///< What Glyph orients by at first, if it has three components.
};

void AddPointArray(vtkDataObject* output, vtkAbstractArray* array, Role role = Role::Plain);

/// The length of each vector.
std::vector<double> Norms(const Points& vectors);

/// Adds field data to the output and to each of its leaves.
void AddField(vtkDataObject* output, vtkAbstractArray* array);
void AddFields(vtkDataObject* output, const Report& report);

/// Adds a column for each value of the first report, with a row for each report.
void AddColumns(vtkTable* table, const std::vector<const Report*>& reports);
void AddRows(vtkTable* table, const std::vector<Report>& rows);

/// Points with a vertex each.
void WriteCloud(const Points& positions, vtkPolyData* output);
}
