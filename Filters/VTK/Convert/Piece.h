// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "vtkDataSet.h"

#include <array>
#include <functional>
#include <optional>
#include <vector>

namespace monge
{
class Communicator;

/// A leaf of a data object, which has points.
struct Piece
{
  vtkDataSet* Data;
  int Block;                   ///< The pieces of one block are parts of one thing.
  int First;                   ///< Its first point, among all the stored ones.
  std::vector<bool> DeadCells; ///< Empty if all count.

  int Size() const { return static_cast<int>(this->Data->GetNumberOfPoints()); }
  bool IsLive(vtkIdType cell) const { return this->DeadCells.empty() || !this->DeadCells[cell]; }
  void Kill(vtkIdType cell);

  /// Kills the cells that have one of these points.
  void KillAround(const std::vector<bool>& points);

  /// As in DataView, with the piece's own ids.
  using Visit = std::function<void(vtkIdType cell, const std::array<int, 4>& corners)>;
  void ForEachSimplex(int dimension, const Visit& visit) const;
  int CellDimension() const;

  /// The length, area or volume of an image's cell; 0 for other data.
  double CellSize() const;
};

/// The cells that are ghosts, hidden or under a finer grid are dead. That grid may be on another of
/// the `ranks`.
std::vector<Piece> ListPieces(vtkDataObject* data, Communicator* ranks = nullptr);

/// The array of ghosts may be null.
bool HasFlags(vtkUnsignedCharArray* ghosts, vtkIdType id, int flags);

using GridExtent = std::array<int, 6>;

/// The extent around the pieces, if they are all images on one grid.
std::optional<GridExtent> CommonExtent(const std::vector<const Piece*>& pieces);

/// The ids in a larger extent of an image's points, or of its cells.
std::vector<vtkIdType> PlacesIn(GridExtent whole, const Piece& image, bool cells);
}
