// SPDX-License-Identifier: BSD-3-Clause
#include "Convert/Piece.h"

#include "Convert/FromVtk.h"
#include "Convert/Outlines.h"
#include "Convert/Repeats.h"
#include "Parallel/Communicator.h"

#include "vtkBoundingBox.h"
#include "vtkDataSetAttributes.h"
#include "vtkGenericCell.h"
#include "vtkImageData.h"
#include "vtkMatrix4x4.h"
#include "vtkPoints.h"
#include "vtkPolyData.h"
#include "vtkTriangle.h"
#include "vtkUnsignedCharArray.h"

#include <algorithm>

namespace monge
{
namespace
{
using Ghost = vtkDataSetAttributes;

/// An image is finer if its cells are at most this share of another's. AMR at least halves them.
constexpr double FinerShare = 0.75;

/// Not every source of AMR marks its refined cells, so the geometry decides.
void KillCellsUnder(const Piece& fine, Piece& coarse)
{
  auto* above = vtkImageData::SafeDownCast(fine.Data);
  auto* below = vtkImageData::SafeDownCast(coarse.Data);
  vtkUnsignedCharArray* ghosts = above->GetCellGhostArray();
  for (vtkIdType cell = above->GetNumberOfCells(); cell-- > 0;)
  {
    int index[3];
    vtkStructuredData::ComputeCellStructuredCoordsForExtent(cell, above->GetExtent(), index);
    double middle[3];
    double center[3];
    for (int d = 0; d < 3; ++d)
    {
      middle[d] = index[d] + (above->GetDimensions()[d] > 1 ? 0.5 : 0);
    }
    above->TransformContinuousIndexToPhysicalPoint(middle, center);
    if (!HasFlags(ghosts, cell, Ghost::DUPLICATECELL) &&
      below->ComputeStructuredCoordinates(center, index, middle) != 0)
    {
      coarse.Kill(below->ComputeCellId(index));
    }
  }
}

void KillCoveredCells(std::span<const Piece> above, std::span<Piece> below)
{
  std::vector<std::pair<double, vtkBoundingBox>> grids;
  const auto gridOf = [](const Piece& piece)
  {
    const double size = piece.CellSize();
    return std::pair(size, size > 0 ? vtkBoundingBox(piece.Data->GetBounds()) : vtkBoundingBox());
  };
  std::ranges::transform(below, std::back_inserter(grids), gridOf);
  for (const Piece& fine : above)
  {
    const auto [size, box] = gridOf(fine);
    for (std::size_t k = 0; size > 0 && k < grids.size(); ++k)
    {
      if (fine.Block == below[k].Block && size < FinerShare * grids[k].first &&
        box.Intersects(grids[k].second) != 0)
      {
        KillCellsUnder(fine, below[k]);
      }
    }
  }
}

/// VTK cuts a quad along its shorter diagonal, which may lie outside, and fills a polyhedron's
/// hull.
void Triangulate(vtkGenericCell* cell, vtkIdList* ids, vtkPoints* corners)
{
  if (cell->GetCellType() == VTK_POLYHEDRON)
  {
    ids->Reset();
    for (int f = 0; f < cell->GetNumberOfFaces(); ++f)
    {
      vtkIdList* face = cell->GetFace(f)->GetPointIds();
      for (vtkIdType k = 2; k < face->GetNumberOfIds(); ++k)
      {
        for (const vtkIdType id :
          { cell->GetPointId(0), face->GetId(0), face->GetId(k - 1), face->GetId(k) })
        {
          ids->InsertNextId(id);
        }
      }
    }
    return;
  }
  cell->Triangulate(0, ids, corners);
  if (cell->GetCellType() == VTK_QUAD)
  {
    double normals[2][3];
    for (vtkIdType t = 0; t < 2; ++t)
    {
      const vtkIdType triangle[3] = { 3 * t, 3 * t + 1, 3 * t + 2 };
      vtkTriangle::ComputeNormal(corners, 3, triangle, normals[t]);
    }
    const int turn = ids->GetId(2) == cell->GetPointId(2) ? 1 : 0;
    for (int k = 0; k < 6 && vtkMath::Dot(normals[0], normals[1]) < 0; ++k)
    {
      ids->SetId(k, cell->GetPointId((std::array{ 0, 1, 2, 0, 2, 3 }[k] + turn) % 4));
    }
  }
}
}

bool HasFlags(vtkUnsignedCharArray* ghosts, vtkIdType id, int flags)
{
  return ghosts != nullptr && id < ghosts->GetNumberOfValues() &&
    (ghosts->GetValue(id) & flags) != 0;
}

std::vector<Piece> ListPieces(vtkDataObject* data, Communicator* ranks)
{
  std::vector<Piece> pieces;
  int block = 0;
  int first = 0;
  for (const NamedBlock& thing : Blocks(data))
  {
    const std::size_t start = pieces.size();
    for (vtkDataSet* leaf : Leaves(thing.Data))
    {
      Piece& piece = pieces.emplace_back(Piece{ .Data = leaf, .Block = block, .First = first });
      first += piece.Size();
      vtkUnsignedCharArray* ghosts = leaf->GetCellGhostArray();
      for (vtkIdType cell = ghosts != nullptr ? leaf->GetNumberOfCells() : 0; cell-- > 0;)
      {
        if (HasFlags(ghosts, cell, Ghost::DUPLICATECELL | Ghost::HIDDENCELL | Ghost::REFINEDCELL))
        {
          piece.Kill(cell);
        }
      }
    }
    KillCoveredCells(std::span(pieces).subspan(start), std::span(pieces).subspan(start));
    ++block;
  }
  if (ranks != nullptr)
  {
    const std::vector<Outline> outlines = OutlineImages(*ranks, pieces, true);
    std::vector<Piece> others;
    for (const Outline& outline : outlines)
    {
      others.insert(others.end(), outline.Rank != ranks->Rank ? 1 : 0, outline.AsPiece());
    }
    KillCoveredCells(others, pieces);
    KillRepeats(*ranks, pieces);
  }
  return pieces;
}

void Piece::Kill(vtkIdType cell)
{
  this->DeadCells.resize(this->Data->GetNumberOfCells());
  this->DeadCells[cell] = true;
}

void Piece::KillAround(const std::vector<bool>& points)
{
  vtkNew<vtkIdList> corners;
  for (vtkIdType cell = this->Data->GetNumberOfCells(); cell-- > 0;)
  {
    this->Data->GetCellPoints(cell, corners);
    if (std::any_of(corners->begin(), corners->end(), [&](vtkIdType id) { return points[id]; }))
    {
      this->Kill(cell);
    }
  }
}

void Piece::ForEachSimplex(int dimension, const Visit& visit) const
{
  vtkNew<vtkGenericCell> cell;
  vtkNew<vtkIdList> ids;
  vtkNew<vtkPoints> corners;
  corners->SetDataTypeToDouble();
  for (vtkIdType id = 0, count = this->Data->GetNumberOfCells(); id < count; ++id)
  {
    const int type = this->Data->GetCellType(id);
    if (!this->IsLive(id) || type == VTK_EMPTY_CELL || (type == VTK_VERTEX && dimension > 0))
    {
      continue;
    }
    if (type == VTK_TRIANGLE && dimension == 2)
    {
      this->Data->GetCellPoints(id, ids);
    }
    else
    {
      this->Data->GetCell(id, cell);
      if (cell->GetCellDimension() != dimension)
      {
        continue;
      }
      Triangulate(cell, ids, corners);
    }
    for (vtkIdType first = 0; first + dimension < ids->GetNumberOfIds(); first += dimension + 1)
    {
      std::array<int, 4> simplex{};
      for (int k = 0; k <= dimension; ++k)
      {
        simplex[k] = static_cast<int>(ids->GetId(first + k));
      }
      visit(id, simplex);
    }
  }
}

int Piece::CellDimension() const
{
  if (auto* poly = vtkPolyData::SafeDownCast(this->Data);
      poly != nullptr && poly->GetNumberOfVerts() == poly->GetNumberOfCells())
  {
    return 0;
  }
  const int most = this->Data->GetExtentType() == VTK_3D_EXTENT ? 1 : 3;
  int highest = 0;
  vtkNew<vtkGenericCell> kind;
  // All the cells of a grid are of one kind.
  for (vtkIdType cell = this->Data->GetNumberOfCells(); cell-- > 0 && highest < most;)
  {
    kind->SetCellType(this->IsLive(cell) ? this->Data->GetCellType(cell) : VTK_EMPTY_CELL);
    highest = std::max(highest, kind->GetCellDimension());
  }
  return highest;
}

double Piece::CellSize() const
{
  auto* image = vtkImageData::SafeDownCast(this->Data);
  double size = image != nullptr ? 1 : 0;
  for (int d = 0; image != nullptr && d < 3; ++d)
  {
    size *= image->GetDimensions()[d] > 1 ? std::abs(image->GetSpacing()[d]) : 1;
  }
  return size;
}

std::optional<GridExtent> CommonExtent(const std::vector<const Piece*>& pieces)
{
  GridExtent extent{ VTK_INT_MAX, VTK_INT_MIN, VTK_INT_MAX, VTK_INT_MIN, VTK_INT_MAX, VTK_INT_MIN };
  const double* first = nullptr;
  for (const Piece* piece : pieces)
  {
    auto* image = vtkImageData::SafeDownCast(piece->Data);
    const double* grid = image != nullptr ? image->GetIndexToPhysicalMatrix()->GetData() : nullptr;
    first = first != nullptr ? first : grid;
    if (grid == nullptr || !std::equal(grid, grid + 16, first))
    {
      return std::nullopt;
    }
    for (int d = 0; d < 6; d += 2)
    {
      extent[d] = std::min(extent[d], image->GetExtent()[d]);
      extent[d + 1] = std::max(extent[d + 1], image->GetExtent()[d + 1]);
    }
  }
  return extent;
}

std::vector<vtkIdType> PlacesIn(GridExtent whole, const Piece& image, bool cells)
{
  const int* own = vtkImageData::SafeDownCast(image.Data)->GetExtent();
  const auto last = [&](int d) { return own[d + 1] - (cells && whole[d] < whole[d + 1] ? 1 : 0); };
  std::vector<vtkIdType> places;
  for (int k = own[4]; k <= last(4); ++k)
  {
    for (int j = own[2]; j <= last(2); ++j)
    {
      for (int i = own[0]; i <= last(0); ++i)
      {
        int index[3] = { i, j, k };
        places.push_back(cells ? vtkStructuredData::ComputeCellIdForExtent(whole.data(), index)
                               : vtkStructuredData::ComputePointIdForExtent(whole.data(), index));
      }
    }
  }
  return places;
}
}
