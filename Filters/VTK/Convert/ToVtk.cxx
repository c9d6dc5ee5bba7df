// SPDX-License-Identifier: BSD-3-Clause
#include "Convert/ToVtk.h"

#include "Convert/FromVtk.h"
#include "Parallel/Pooling.h"

#include "vtkCellArray.h"
#include "vtkCellData.h"
#include "vtkCompositeDataIterator.h"
#include "vtkDoubleArray.h"
#include "vtkImageData.h"
#include "vtkIntArray.h"
#include "vtkMultiBlockDataSet.h"
#include "vtkPointData.h"
#include "vtkPolyData.h"
#include "vtkRectilinearGrid.h"
#include "vtkStringArray.h"
#include "vtkStructuredGrid.h"
#include "vtkTable.h"
#include "vtkTypeInt64Array.h"
#include "vtkUnstructuredGrid.h"

#include <algorithm>
#include <cmath>

namespace monge
{
namespace
{
vtkSmartPointer<vtkPoints> NewPoints(const Points& positions, std::size_t first, vtkIdType count)
{
  auto points = vtkSmartPointer<vtkPoints>::New();
  points->SetDataTypeToDouble();
  points->SetNumberOfPoints(count);
  for (vtkIdType i = 0; i < count; ++i)
  {
    double x[3] = {};
    std::copy_n(positions[first + i], std::min(positions.Dimension, 3), x);
    points->SetPoint(i, x);
  }
  return points;
}

void AddVerticesIfBare(vtkDataObject* data)
{
  auto* poly = vtkPolyData::SafeDownCast(data);
  auto* grid = vtkUnstructuredGrid::SafeDownCast(data);
  if ((poly == nullptr && grid == nullptr) || data->GetNumberOfElements(vtkDataObject::CELL) > 0)
  {
    return;
  }
  vtkNew<vtkCellArray> vertices;
  for (vtkIdType i = 0, count = data->GetNumberOfElements(vtkDataObject::POINT); i < count; ++i)
  {
    vertices->InsertNextCell(1, &i);
  }
  data->GetAttributes(vtkDataObject::CELL)->Initialize();
  if (poly != nullptr)
  {
    poly->SetVerts(vertices);
  }
  else
  {
    grid->SetCells(VTK_VERTEX, vertices);
  }
}

void CopyLeaf(vtkDataObject* input, vtkDataObject* output)
{
  auto* image = vtkImageData::SafeDownCast(input);
  auto* rectilinear = vtkRectilinearGrid::SafeDownCast(input);
  auto* grid = vtkStructuredGrid::SafeDownCast(output);
  if (grid != nullptr && (image != nullptr || rectilinear != nullptr))
  {
    auto* set = vtkDataSet::SafeDownCast(input);
    grid->SetExtent(image != nullptr ? image->GetExtent() : rectilinear->GetExtent());
    grid->SetPoints(NewPoints(ReadPositions(input), 0, set->GetNumberOfPoints()));
    grid->GetPointData()->ShallowCopy(set->GetPointData());
    grid->GetCellData()->ShallowCopy(set->GetCellData());
    grid->GetFieldData()->ShallowCopy(set->GetFieldData());
  }
  else
  {
    output->ShallowCopy(input);
  }
  AddVerticesIfBare(output);
}

void CopyLeaves(vtkDataObject* input, vtkDataObject* output, bool moves)
{
  auto* from = vtkCompositeDataSet::SafeDownCast(input);
  auto* to = vtkCompositeDataSet::SafeDownCast(output);
  if (from == nullptr)
  {
    return CopyLeaf(input, output);
  }

  const bool sameKind = from->GetDataObjectType() == to->GetDataObjectType();
  if (sameKind)
  {
    to->CopyStructure(from);
  }
  to->GetFieldData()->ShallowCopy(from->GetFieldData());
  const auto leaves = vtk::TakeSmartPointer(from->NewIterator());
  for (leaves->InitTraversal(); leaves->IsDoneWithTraversal() == 0; leaves->GoToNextItem())
  {
    vtkDataObject* own = leaves->GetCurrentDataObject();
    const auto leaf = moves && own->IsA("vtkDataSet") != 0
      ? NewMovable(own)
      : vtk::TakeSmartPointer(own->NewInstance());
    CopyLeaf(own, leaf);
    if (sameKind)
    {
      to->SetDataSet(leaves, leaf);
    }
    else if (auto* blocks = vtkMultiBlockDataSet::SafeDownCast(to))
    {
      blocks->SetBlock(blocks->GetNumberOfBlocks(), leaf);
    }
  }
}

template <class Array, class T>
vtkSmartPointer<Array> Fill(const std::string& name, int components, const std::vector<T>& values)
{
  auto array = vtkSmartPointer<Array>::New();
  array->SetName(name.c_str());
  array->SetNumberOfComponents(components);
  array->SetNumberOfValues(static_cast<vtkIdType>(values.size()));
  for (std::size_t k = 0; k < values.size(); ++k)
  {
    array->SetValue(static_cast<vtkIdType>(k), values[k]);
  }
  return array;
}

vtkSmartPointer<vtkAbstractArray> Column(
  const std::string& name, const std::vector<const Report*>& reports)
{
  return std::visit(
    [&](const auto& first) -> vtkSmartPointer<vtkAbstractArray>
    {
      using T = std::decay_t<decltype(first)>;
      std::vector<T> values;
      values.reserve(reports.size());
      for (const Report* report : reports)
      {
        values.push_back(report->Values.count(name) > 0 ? report->Get<T>(name) : T());
      }
      return NewArray(name, values);
    },
    reports[0]->Values.at(name));
}
}

vtkSmartPointer<vtkDataObject> NewMovable(vtkDataObject* input)
{
  if (input == nullptr || input->IsA("vtkTable") != 0)
  {
    return vtkSmartPointer<vtkPolyData>::New();
  }
  if (input->IsA("vtkHyperTreeGrid") != 0)
  {
    return vtkSmartPointer<vtkUnstructuredGrid>::New();
  }
  if (input->IsA("vtkImageData") != 0 || input->IsA("vtkRectilinearGrid") != 0)
  {
    return vtkSmartPointer<vtkStructuredGrid>::New();
  }
  if (input->IsA("vtkUniformGridAMR") != 0)
  {
    return vtkSmartPointer<vtkMultiBlockDataSet>::New();
  }
  return vtk::TakeSmartPointer(input->NewInstance());
}

void CopyInput(vtkDataObject* input, vtkDataObject* output)
{
  CopyLeaves(input, output, true);
}

vtkSmartPointer<vtkDataObject> NewUnmoved(vtkDataObject* input)
{
  return input == nullptr || input->IsA("vtkHyperTreeGrid") != 0 || input->IsA("vtkTable") != 0
    ? NewMovable(input)
    : vtk::TakeSmartPointer(input->NewInstance());
}

void CopyUnmoved(vtkDataObject* input, vtkDataObject* output)
{
  CopyLeaves(input, output, false);
}

void MovePoints(vtkDataObject* output, const Points& positions)
{
  std::size_t first = 0;
  for (vtkDataSet* leaf : Leaves(output))
  {
    const vtkIdType count = leaf->GetNumberOfPoints();
    if (auto* set = vtkPointSet::SafeDownCast(leaf))
    {
      const vtkSmartPointer<vtkPoints> points = NewPoints(positions, first, count);
      for (vtkIdType i = 0; i < count; ++i)
      {
        if (std::isnan(positions[first + i][0]))
        {
          points->SetPoint(i, set->GetPoint(i));
        }
      }
      set->SetPoints(points);
    }
    leaf->GetPointData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
    leaf->GetCellData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
    first += count;
  }
}

vtkSmartPointer<vtkDataArray> NewArray(const std::string& name, const Points& values)
{
  return Fill<vtkDoubleArray>(name, values.Dimension, values.Values);
}

vtkSmartPointer<vtkDataArray> NewArray(const std::string& name, const std::vector<double>& values)
{
  return Fill<vtkDoubleArray>(name, 1, values);
}

vtkSmartPointer<vtkDataArray> NewArray(const std::string& name, const std::vector<int>& values)
{
  return Fill<vtkIntArray>(name, 1, values);
}

vtkSmartPointer<vtkDataArray> NewArray(
  const std::string& name, const std::vector<std::int64_t>& values, Communicator* ranks)
{
  if (OnAny(ranks, !values.empty() && std::ranges::max(values) > VTK_INT_MAX))
  {
    return Fill<vtkTypeInt64Array>(name, 1, values);
  }
  return NewArray(name, std::vector<int>(values.begin(), values.end()));
}

vtkSmartPointer<vtkAbstractArray> NewArray(
  const std::string& name, const std::vector<std::string>& values)
{
  return Fill<vtkStringArray>(name, 1, values);
}

vtkSmartPointer<vtkAbstractArray> NewLike(vtkAbstractArray* array)
{
  auto copy = vtk::TakeSmartPointer(array->NewInstance());
  copy->SetName(array->GetName());
  copy->SetNumberOfComponents(array->GetNumberOfComponents());
  return copy;
}

vtkSmartPointer<vtkAbstractArray> Pick(vtkAbstractArray* array, const std::vector<int>& ids)
{
  auto some = NewLike(array);
  some->SetNumberOfTuples(std::ssize(ids));
  if (auto* numbers = vtkDataArray::SafeDownCast(some))
  {
    numbers->Fill(IsReal(array) ? NAN : std::max(-1.0, numbers->GetDataTypeMin()));
  }
  for (vtkIdType k = 0; k < std::ssize(ids); ++k)
  {
    if (ids[k] >= 0)
    {
      some->SetTuple(k, ids[k], array);
    }
  }
  return some;
}

bool IsReal(vtkAbstractArray* array)
{
  return array->GetDataType() == VTK_FLOAT || array->GetDataType() == VTK_DOUBLE;
}

void AddPointArray(vtkDataObject* output, vtkAbstractArray* array, Role role)
{
  vtkIdType first = 0;
  for (vtkDataSet* leaf : Leaves(output))
  {
    const vtkIdType count = leaf->GetNumberOfPoints();
    vtkSmartPointer<vtkAbstractArray> part = array;
    if (count != array->GetNumberOfTuples())
    {
      part = NewLike(array);
      part->InsertTuples(0, count, first, array);
    }
    leaf->GetPointData()->AddArray(part);
    if (role == Role::Scalars ||
      (role == Role::ScalarsIfNone && leaf->GetPointData()->GetScalars() == nullptr))
    {
      leaf->GetPointData()->SetActiveScalars(array->GetName());
    }
    if (role == Role::Vectors && array->GetNumberOfComponents() == 3)
    {
      leaf->GetPointData()->SetActiveVectors(array->GetName());
    }
    first += count;
  }
}

std::vector<double> Norms(const Points& vectors)
{
  const std::vector<double> origin(vectors.Dimension);
  std::vector<double> norms(vectors.Size());
  for (std::size_t i = 0; i < norms.size(); ++i)
  {
    norms[i] = std::sqrt(SquaredDistance(vectors[i], origin.data(), vectors.Dimension));
  }
  return norms;
}

void AddField(vtkDataObject* output, vtkAbstractArray* array)
{
  output->GetFieldData()->AddArray(array);
  for (vtkDataSet* leaf : Leaves(output))
  {
    leaf->GetFieldData()->AddArray(array);
  }
}

void AddFields(vtkDataObject* output, const Report& report)
{
  for (const auto& entry : report.Values)
  {
    AddField(output, Column(entry.first, { &report }));
  }
}

void AddColumns(vtkTable* table, const std::vector<const Report*>& reports)
{
  for (const auto& entry : reports[0]->Values)
  {
    table->AddColumn(Column(entry.first, reports));
  }
}

void AddRows(vtkTable* table, const std::vector<Report>& rows)
{
  std::vector<const Report*> reports(rows.size());
  std::transform(rows.begin(), rows.end(), reports.begin(), [](const Report& row) { return &row; });
  if (!rows.empty())
  {
    AddColumns(table, reports);
  }
}

void WriteCloud(const Points& positions, vtkPolyData* output)
{
  output->SetPoints(NewPoints(positions, 0, static_cast<vtkIdType>(positions.Size())));
  AddVerticesIfBare(output);
}
}
