// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/Deposit.h"

#include "Fields/Boxes.h"
#include "Fields/GridWindow.h"

#include "vtkImageData.h"

namespace monge
{
namespace
{
/// For a grid that IsNative.
GridMass TakeAsItIs(const MeshField& field, Part part, const WorkingGrid& grid)
{
  GridMass mass(grid.Count());
  for (const MeshField::Block& block : field.Blocks)
  {
    const int* own = vtkImageData::SafeDownCast(block.Mesh.Data)->GetExtent();
    const RegularGrid layout{ DimensionsOf(block.Mesh.Data, field.Density.OnCells) };
    for (std::size_t id = 0; id < block.Values.size(); ++id)
    {
      std::array<int, 3> node = layout.Node(id);
      double share = part(block.Values[id]) * block.Volumes[id];
      for (std::size_t axis = 0; axis < 3; ++axis)
      {
        const int place = node[axis] + own[2 * axis] - grid.Extent[2 * axis];
        share *= grid.HasGap[axis] && (place == 0 || place + 1 == grid.Size[axis]) ? 2 : 1;
        node[axis] = grid.Fold(static_cast<int>(axis), place);
      }
      mass[grid.Index(node)] += share;
    }
  }
  return mass;
}

MassSimplex PlaceSimplex(const MeshField& field, const MeshField::Block& block,
  const MeshField::Simplex& simplex, Part part, const WorkingGrid& grid)
{
  MassSimplex placed{ field.Dimension + 1, {}, {} };
  for (int k = 0; k < placed.Corners; ++k)
  {
    double point[3];
    block.Mesh.Data->GetPoint(simplex.Corners[k], point);
    placed.Places[k] = grid.Place(point);
    const vtkIdType id = field.Density.OnCells ? simplex.Cell : simplex.Corners[k];
    placed.Masses[k] =
      block.Volumes[id] > 0 ? part(block.Values[id]) * simplex.Volume / placed.Corners : 0;
  }
  return placed;
}

/// The grid holds all the nodes around this rank's blocks.
GridMass DepositOwn(Context& host, const MeshField& field, Part part, const WorkingGrid& grid)
{
  if (grid.IsNative)
  {
    return TakeAsItIs(field, part, grid);
  }
  constexpr double roomForGaps = 8;
  MassDeposit deposit(grid, roomForGaps * field.Mass(part));
  for (const MeshField::Block& block : field.Blocks)
  {
    std::optional<Boxes> boxes;
    if (HasBoxes(block.Mesh.Data))
    {
      boxes.emplace(block, field.Density.OnCells, part, grid);
    }
    const std::size_t count = boxes ? boxes->Count() : block.Simplices.size();
    constexpr std::size_t tasks = 256;
    host.ParallelFor(count, 1 + count / tasks,
      [&](std::size_t begin, std::size_t end)
      {
        for (std::size_t id = begin; id < end; ++id)
        {
          boxes ? boxes->Deposit(id, deposit)
                : deposit.Add(PlaceSimplex(field, block, block.Simplices[id], part, grid));
        }
      });
  }
  return deposit.Result();
}
}

GridMass Deposit(Context& host, const MeshField& field, Part part, const WorkingGrid& grid)
{
  if (grid.Ranks == nullptr)
  {
    return DepositOwn(host, field, part, grid);
  }
  std::vector<vtkDataSet*> meshes(field.Blocks.size());
  std::ranges::transform(
    field.Blocks, meshes.begin(), [](const MeshField::Block& block) { return block.Mesh.Data; });
  WorkingGrid around = grid;
  around.Part = grid.NodesAround(meshes);
  const GridWindow window(*grid.Ranks, grid, around.Held());
  return window.AddBack(DepositOwn(host, field, part, around));
}
}
