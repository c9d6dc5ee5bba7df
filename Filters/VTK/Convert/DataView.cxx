// SPDX-License-Identifier: BSD-3-Clause
#include "Convert/DataView.h"

#include "Base/Error.h"
#include "Convert/FromVtk.h"
#include "Convert/Loans.h"

#include "vtkDataSetAttributes.h"
#include "vtkIdList.h"

#include <algorithm>
#include <utility>

namespace monge
{
namespace
{
using Ghost = vtkDataSetAttributes;

/// Which points count, were they all valid. Then kills the cells that have a corner with no value.
void CountPoints(Piece& piece, const Points& coordinates, std::vector<bool>& counts)
{
  vtkUnsignedCharArray* ghosts = piece.Data->GetPointGhostArray();
  std::vector<bool> isVoid(piece.Size());
  bool anyVoid = false;
  for (int i = 0, size = piece.Size(); i < size; ++i)
  {
    if (HasFlags(ghosts, i, Ghost::HIDDENPOINT) ||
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
      counts[piece.First + i] && !HasFlags(ghosts, i, Ghost::DUPLICATEPOINT | Ghost::HIDDENPOINT);
  }
  if (anyVoid)
  {
    piece.KillAround(isVoid);
  }
}
}

DataView::DataView(vtkDataObject* data, const ViewOptions& options)
  : Role(options.Role)
  , Ranks(options.Ranks)
  , Pieces(ListPieces(data, options.Ranks))
  , Coordinates(options.Coordinates.empty()
        ? ReadPositions(data)
        : ReadPointArray(data, options.Coordinates, options.Role))
  , Counts(this->Coordinates.Size(), true)
{
  int dimension = this->Coordinates.Dimension;
  TakeFromFirst(this->Ranks, !this->Pieces.empty(), dimension);
  if (dimension != std::exchange(this->Coordinates.Dimension, dimension) && !this->Pieces.empty())
  {
    throw InvalidInput(
      this->Role, ": its coordinates have different numbers of components on different ranks.");
  }
  for (Piece& piece : this->Pieces)
  {
    CountPoints(piece, this->Coordinates, this->Counts);
  }
  std::vector<int> invalid;
  for (int i = 0; i < std::ssize(this->Counts); ++i)
  {
    if (!IsUsable(this->Coordinates[i], this->Coordinates.Dimension) && this->Counts[i])
    {
      invalid.push_back(i);
      this->Counts[i] = false;
    }
  }
  if (const std::size_t count = SumOver(this->Ranks, invalid.size());
      count > 0 && !options.SkipInvalid)
  {
    const Portion own(this->Ranks, this->Counts.size());
    const std::int64_t first =
      MinOver(this->Ranks, invalid.empty() ? own.Total : own.First + invalid[0]);
    throw InvalidInput(this->Role, ": ", count, " of ", own.Total,
      " points are not finite (the first is point ", first,
      "). Turn on SkipInvalidPoints to leave them out.");
  }
  Numbering& numbering = *this;
  numbering = options.Coordinates.empty()
    ? CloseSeams(this->Pieces, this->Coordinates, this->Counts, this->Ranks)
    : CloseSeams(this->Pieces, ReadPositions(data), this->Counts, this->Ranks);
  if (this->Borrowed)
  {
    this->Borrowed->Fill(this->Coordinates[0], dimension);
    for (const int stored : this->Borrowed->Borrowers())
    {
      this->Counts[stored] = false;
    }
  }
}

void DataView::ForEachSimplex(int dimension, const Visit& visit) const
{
  for (const Piece& piece : this->Pieces)
  {
    piece.ForEachSimplex(dimension,
      [&](vtkIdType cell, std::array<int, 4> corners)
      {
        std::for_each_n(corners.begin(), dimension + 1, [&](int& id) { id += piece.First; });
        visit(piece, cell, corners);
      });
  }
}

int DataView::CellDimension() const
{
  int highest = 0;
  for (const Piece& piece : this->Pieces)
  {
    highest = std::max(highest, piece.CellDimension());
  }
  return MaxOver(this->Ranks, highest);
}

void DataView::RequirePoints() const
{
  if (OnAll(this->Ranks,
        std::find(this->Counts.begin(), this->Counts.end(), true) == this->Counts.end()))
  {
    throw InvalidInput(this->Role, " is empty: it has no points",
      OnAll(this->Ranks, this->Counts.empty()) ? "." : " but ghosts and hidden or invalid ones.");
  }
}
}
