// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/Resample.h"

#include "Fields/GridWindow.h"

#include "vtkDataSetAttributes.h"
#include "vtkDoubleArray.h"
#include "vtkIdList.h"
#include "vtkMath.h"

#include <algorithm>

namespace monge
{
namespace
{
/// In cells: a place this near a node is at it, so that a grid's own values come back as they are.
constexpr double Snap = 1e-7;

/// The places of an image's points or cells, which are affine in their indices.
class ImagePlaces
{
public:
  ImagePlaces(const WorkingGrid& grid, vtkDataSet* image, bool onCells)
    : First(grid.Place(image->GetPoint(0)))
    , Layout{ DimensionsOf(image, onCells) }
    , Offset(onCells ? 0.5 : 0)
  {
    const std::array<int, 3> points = DimensionsOf(image);
    vtkIdType stride = 1;
    for (int axis = 0; axis < 3; stride *= points[axis++])
    {
      const int cells = std::max(points[axis] - 1, 1);
      const GridVector last = grid.Place(image->GetPoint((points[axis] - 1) * stride));
      std::ranges::transform(last, this->First, this->Steps[axis].begin(),
        [&](double to, double from) { return (to - from) / cells; });
    }
  }

  GridVector At(vtkIdType id) const
  {
    const std::array<int, 3> node = this->Layout.Node(id);
    GridVector place = this->First;
    for (int k = 0; k < 9; ++k)
    {
      place[k % 3] += (node[k / 3] + this->Offset) * this->Steps[k / 3][k % 3];
    }
    return place;
  }

private:
  GridVector First;
  std::array<GridVector, 3> Steps{};
  RegularGrid Layout;
  double Offset;
};

GridVector PlaceOfMean(const WorkingGrid& grid, vtkDataSet* data, vtkIdList* points)
{
  double sum[3] = {};
  for (const vtkIdType id : *points)
  {
    double point[3];
    data->GetPoint(id, point);
    vtkMath::Add(sum, point, sum);
  }
  vtkMath::MultiplyScalar(sum, 1.0 / static_cast<double>(points->GetNumberOfIds()));
  return grid.Place(sum);
}

/// Calls f(id, place) on any thread. The place of a point that is not finite is NaN.
template <class F>
void ForEachPlace(
  Context& host, const WorkingGrid& grid, vtkDataSet* data, bool onCells, const F& f)
{
  const vtkIdType count = onCells ? data->GetNumberOfCells() : data->GetNumberOfPoints();
  std::optional<ImagePlaces> image;
  if (data->IsA("vtkImageData") != 0)
  {
    image.emplace(grid, data, onCells);
  }
  else if (onCells && count > 0)
  {
    data->GetCellPoints(0, vtkNew<vtkIdList>()); // The first call is not safe among threads.
  }
  host.ParallelFor(count, 16384,
    [&](std::size_t begin, std::size_t end)
    {
      vtkNew<vtkIdList> corners;
      corners->SetNumberOfIds(1);
      for (auto id = static_cast<vtkIdType>(begin); id < static_cast<vtkIdType>(end); ++id)
      {
        if (!image)
        {
          onCells ? data->GetCellPoints(id, corners) : corners->SetId(0, id);
        }
        GridVector place = image ? image->At(id) : PlaceOfMean(grid, data, corners);
        for (double& x : place)
        {
          x = std::abs(x - std::rint(x)) < Snap ? std::rint(x) : x;
        }
        f(id, place);
      }
    });
}

vtkSmartPointer<vtkDoubleArray> NewValues(vtkDataSet* data, bool onCells, int components)
{
  auto array = vtkSmartPointer<vtkDoubleArray>::New();
  array->SetNumberOfComponents(components);
  array->SetNumberOfTuples(onCells ? data->GetNumberOfCells() : data->GetNumberOfPoints());
  return array;
}

std::vector<double> Fetch(const GridWindow& window, const std::vector<double>& values)
{
  return window.Fetch(values);
}

GridDisplacement Fetch(const GridWindow& window, const GridDisplacement& moves)
{
  GridDisplacement fetched;
  for (int axis = 0; axis < 3; ++axis)
  {
    fetched[axis] = window.Grid.IsActive(axis) ? window.Fetch(moves[axis]) : std::vector<float>();
  }
  return fetched;
}
}

vtkSmartPointer<vtkDataArray> Resample(Context& host, const WorkingGrid& grid,
  const std::vector<double>& values, vtkDataSet* data, bool onCells)
{
  auto array = NewValues(data, onCells, 1);
  ForEachPlace(host, grid, data, onCells,
    [&](vtkIdType id, const GridVector& place)
    { array->SetValue(id, grid.Sample(values, place)); });
  return array;
}

vtkSmartPointer<vtkDataArray> Resample(Context& host, const WorkingGrid& grid,
  const GridDisplacement& moves, vtkDataSet* data, bool onCells)
{
  auto array = NewValues(data, onCells, 3);
  ForEachPlace(host, grid, data, onCells,
    [&](vtkIdType id, const GridVector& place)
    {
      GridVector move{};
      for (int axis = 0; axis < 3; ++axis)
      {
        move[axis] = grid.IsActive(axis) ? grid.Sample(moves[axis], place) : 0;
      }
      array->SetTypedTuple(id, grid.ToWorld(move).data());
    });
  return array;
}

template <class Values>
void AddResampled(Context& host, const WorkingGrid& grid, const Values& values,
  vtkDataObject* output, const ArrayChoice& array, bool isActive)
{
  if (grid.Ranks != nullptr)
  {
    WorkingGrid around = grid;
    around.Ranks = nullptr;
    around.Part = grid.NodesAround(Leaves(output));
    const Values fetched = Fetch(GridWindow(*grid.Ranks, grid, around.Held()), values);
    return AddResampled(host, around, fetched, output, array, isActive);
  }
  for (vtkDataSet* leaf : Leaves(output))
  {
    for (int onCells = 0; onCells <= (array.OnCells ? 1 : 0); ++onCells)
    {
      const vtkSmartPointer<vtkDataArray> sampled =
        Resample(host, grid, values, leaf, onCells == 1);
      sampled->SetName(array.Name.c_str());
      vtkDataSetAttributes* arrays = AttributesOf(leaf, onCells == 1);
      const int index = arrays->AddArray(sampled);
      if (isActive)
      {
        arrays->SetActiveAttribute(index,
          sampled->GetNumberOfComponents() == 1 ? vtkDataSetAttributes::SCALARS
                                                : vtkDataSetAttributes::VECTORS);
      }
    }
  }
}

template void AddResampled(Context&, const WorkingGrid&, const std::vector<double>&, vtkDataObject*,
  const ArrayChoice&, bool);
template void AddResampled(
  Context&, const WorkingGrid&, const GridDisplacement&, vtkDataObject*, const ArrayChoice&, bool);
}
