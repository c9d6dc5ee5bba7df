// SPDX-License-Identifier: BSD-3-Clause
#include "Convert/DataView.h"

#include "Base/Error.h"
#include "Convert/FromVtk.h"

#include "vtkBoundingBox.h"
#include "vtkDataSetAttributes.h"
#include "vtkGenericCell.h"
#include "vtkImageData.h"
#include "vtkPoints.h"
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

bool Has(vtkUnsignedCharArray* ghosts, vtkIdType id, int flags)
{
  return ghosts != nullptr && id < ghosts->GetNumberOfValues() &&
    (ghosts->GetValue(id) & flags) != 0;
}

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
    if (!Has(ghosts, cell, Ghost::DUPLICATECELL) &&
      below->ComputeStructuredCoordinates(center, index, middle) != 0)
    {
      coarse.Kill(below->ComputeCellId(index));
    }
  }
}

std::vector<Piece> ListPieces(vtkDataObject* data)
{
  std::vector<Piece> pieces;
  int block = 0;
  int first = 0;
  for (const NamedBlock& thing : Blocks(data))
  {
    std::vector<std::pair<double, vtkBoundingBox>> grids;
    for (vtkDataSet* leaf : Leaves(thing.Data))
    {
      Piece& piece = pieces.emplace_back(Piece{ .Data = leaf, .Block = block, .First = first });
      first += piece.Size();
      vtkUnsignedCharArray* ghosts = leaf->GetCellGhostArray();
      for (vtkIdType cell = ghosts != nullptr ? leaf->GetNumberOfCells() : 0; cell-- > 0;)
      {
        if (Has(ghosts, cell, Ghost::DUPLICATECELL | Ghost::HIDDENCELL | Ghost::REFINEDCELL))
        {
          piece.Kill(cell);
        }
      }
      const double size = piece.CellSize();
      grids.emplace_back(size, size > 0 ? vtkBoundingBox(leaf->GetBounds()) : vtkBoundingBox());
    }
    Piece* own = pieces.data() + (pieces.size() - grids.size());
    for (std::size_t fine = 0; fine < grids.size(); ++fine)
    {
      for (std::size_t coarse = 0; grids[fine].first > 0 && coarse < grids.size(); ++coarse)
      {
        if (grids[fine].first < FinerShare * grids[coarse].first &&
          grids[fine].second.Intersects(grids[coarse].second) != 0)
        {
          KillCellsUnder(own[fine], own[coarse]);
        }
      }
    }
    ++block;
  }
  return pieces;
}

/// Which points count, were they all valid. Then kills the cells that have a corner with no value.
void CountPoints(Piece& piece, const Points& coordinates, std::vector<bool>& counts)
{
  vtkUnsignedCharArray* ghosts = piece.Data->GetPointGhostArray();
  std::vector<bool> isVoid(piece.Size());
  bool anyVoid = false;
  for (int i = 0, size = piece.Size(); i < size; ++i)
  {
    if (Has(ghosts, i, Ghost::HIDDENPOINT) ||
      !IsUsable(coordinates[piece.First + i], coordinates.Dimension))
    {
      isVoid[i] = anyVoid = true;
    }
  }
  vtkNew<vtkIdList> corners;
  for (const bool live : { false, true })
  {
    for (vtkIdType cell = 0; cell < std::ssize(piece.DeadCells); ++cell)
    {
      piece.Data->GetCellPoints(cell, corners);
      for (vtkIdType k = 0; piece.IsLive(cell) == live && k < corners->GetNumberOfIds(); ++k)
      {
        counts[piece.First + corners->GetId(k)] = live;
      }
    }
  }
  for (int i = ghosts != nullptr ? piece.Size() : 0; i-- > 0;)
  {
    counts[piece.First + i] =
      counts[piece.First + i] && !Has(ghosts, i, Ghost::DUPLICATEPOINT | Ghost::HIDDENPOINT);
  }
  for (vtkIdType cell = anyVoid ? piece.Data->GetNumberOfCells() : 0; cell-- > 0;)
  {
    piece.Data->GetCellPoints(cell, corners);
    if (std::any_of(corners->begin(), corners->end(), [&](vtkIdType id) { return isVoid[id]; }))
    {
      piece.Kill(cell);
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

DataView::DataView(vtkDataObject* data, const ViewOptions& options)
  : Role(options.Role)
  , Pieces(ListPieces(data))
  , Coordinates(options.Coordinates.empty()
        ? ReadPositions(data)
        : ReadPointArray(data, options.Coordinates, options.Role))
  , Counts(this->Coordinates.Size(), true)
{
  for (Piece& piece : this->Pieces)
  {
    CountPoints(piece, this->Coordinates, this->Counts);
  }
  std::vector<std::size_t> invalid;
  for (std::size_t i = 0; i < this->Counts.size(); ++i)
  {
    if (!IsUsable(this->Coordinates[i], this->Coordinates.Dimension) && this->Counts[i])
    {
      invalid.push_back(i);
      this->Counts[i] = false;
    }
  }
  if (!invalid.empty() && !options.SkipInvalid)
  {
    throw InvalidInput(this->Role, ": ", invalid.size(), " of ", this->Counts.size(),
      " points are not finite (the first is point ", invalid[0],
      "). Turn on SkipInvalidPoints to leave them out.");
  }
  Numbering& numbering = *this;
  numbering = options.Coordinates.empty()
    ? CloseSeams(this->Pieces, this->Coordinates, this->Counts)
    : CloseSeams(this->Pieces, ReadPositions(data), this->Counts);
}

void DataView::ForEachSimplex(int dimension, const Visit& visit) const
{
  vtkNew<vtkGenericCell> cell;
  vtkNew<vtkIdList> ids;
  vtkNew<vtkPoints> corners;
  corners->SetDataTypeToDouble();
  for (const Piece& piece : this->Pieces)
  {
    for (vtkIdType id = 0, count = piece.Data->GetNumberOfCells(); id < count; ++id)
    {
      piece.Data->GetCell(id, cell);
      if (!piece.IsLive(id) || cell->GetCellType() == VTK_EMPTY_CELL ||
        cell->GetCellDimension() != dimension)
      {
        continue;
      }
      Triangulate(cell, ids, corners);
      for (vtkIdType first = 0; first + dimension < ids->GetNumberOfIds(); first += dimension + 1)
      {
        std::array<int, 4> simplex{};
        for (int k = 0; k <= dimension; ++k)
        {
          simplex[k] = piece.First + static_cast<int>(ids->GetId(first + k));
        }
        visit(piece, id, simplex);
      }
    }
  }
}

int DataView::CellDimension() const
{
  int highest = 0;
  vtkNew<vtkGenericCell> kind;
  for (const Piece& piece : this->Pieces)
  {
    for (vtkIdType cell = piece.Data->GetNumberOfCells(); cell-- > 0;)
    {
      kind->SetCellType(piece.IsLive(cell) ? piece.Data->GetCellType(cell) : VTK_EMPTY_CELL);
      highest = std::max(highest, kind->GetCellDimension());
    }
  }
  return highest;
}

void DataView::RequirePoints() const
{
  if (std::find(this->Counts.begin(), this->Counts.end(), true) == this->Counts.end())
  {
    throw InvalidInput(this->Role, " is empty: it has no points",
      this->Counts.empty() ? "." : " but ghosts and hidden or invalid ones.");
  }
}
}
