// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/FieldBounds.h"

#include "Parallel/Pooling.h"

#include "vtkDataSetAttributes.h"
#include "vtkMath.h"

#include <map>

namespace monge
{
namespace
{
vtkBoundingBox BoundsIn(const GridAxes& axes, vtkDataSet* data)
{
  return BoundsOf(data,
    [&](const WorldVector& x) -> WorldVector {
      return { vtkMath::Dot(x, axes[0]), vtkMath::Dot(x, axes[1]), vtkMath::Dot(x, axes[2]) };
    });
}
}

vtkBoundingBox BoundsOf(vtkDataSet* data, const std::function<WorldVector(const WorldVector&)>& map)
{
  vtkBoundingBox bounds;
  const auto add = [&](vtkIdType id)
  {
    WorldVector x;
    data->GetPoint(id, x.data());
    if (IsUsable(x.data(), 3))
    {
      bounds.AddPoint(map(x).data());
    }
  };
  if (!HasBoxes(data))
  {
    for (vtkIdType id = data->GetNumberOfPoints(); id-- > 0;)
    {
      add(id);
    }
    return bounds;
  }
  const std::array<int, 3> points = DimensionsOf(data);
  for (int corner = 0; corner < 8; ++corner)
  {
    const auto end = [&](int axis) -> vtkIdType
    { return (corner >> axis & 1) * (points[axis] - 1LL); };
    add(end(0) + points[0] * (end(1) + points[1] * end(2)));
  }
  return bounds;
}

std::vector<CellBlock> CellBlocks(const GridAxes& axes, const FieldLayout& field)
{
  struct Packed
  {
    int Block;
    double Bounds[6];
    double Cells;
  };
  Communicator* ranks = field.View.Ranks;
  std::vector<Packed> own;
  for (const Piece& piece : field.Pieces)
  {
    const bool joins = ranks != nullptr && piece.Data->IsA("vtkImageData") == 0;
    const vtkIdType cells = field.Dimension > 0 ? piece.Data->GetNumberOfCells() : piece.Size();
    vtkUnsignedCharArray* ghosts =
      joins && field.Dimension > 0 ? piece.Data->GetCellGhostArray() : nullptr;
    Packed& packed =
      own.emplace_back(Packed{ joins ? piece.Block : -1, {}, static_cast<double>(cells) });
    BoundsIn(axes, piece.Data).GetBounds(packed.Bounds);
    for (vtkIdType cell = 0; ghosts != nullptr && cell < cells; ++cell)
    {
      packed.Cells -= HasFlags(ghosts, cell, vtkDataSetAttributes::DUPLICATECELL) ? 1 : 0;
    }
  }
  std::vector<CellBlock> blocks;
  std::map<int, std::size_t> ofBlock;
  for (const Packed& piece : Joined(ranks, own))
  {
    const std::size_t k =
      piece.Block < 0 ? blocks.size() : ofBlock.emplace(piece.Block, blocks.size()).first->second;
    blocks.resize(std::max(blocks.size(), k + 1));
    blocks[k].Bounds.AddBox(vtkBoundingBox(piece.Bounds));
    blocks[k].Cells += piece.Cells;
  }
  return blocks;
}
}
