// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Convert/Seams.h"

#include <functional>
#include <string>

namespace monge
{
struct ViewOptions
{
  std::string Role = "Input"; ///< Errors start with it.
  bool SkipInvalid = false;   ///< Leaves out the points that are not finite, in place of throwing.
  std::string Coordinates;    ///< A point array, or nothing for the points' positions.
  Communicator* Ranks = nullptr; ///< Those that have the other pieces. All read them together.
};

/// What a data object means: which of its points and cells count, and which are one. Every filter
/// reads through it, whether the pieces come from one rank or from many.
///
/// A cell counts unless it is a ghost, hidden, under a finer grid, or has a hidden or invalid
/// corner. A point counts unless it is a ghost, hidden or invalid, or all its cells are ghosts,
/// hidden or under a finer grid. A point that is Borrowed counts on its lender's rank.
struct DataView : Numbering
{
  /// The data must outlive it. Throws InvalidInput if a point that would count is not finite.
  DataView(vtkDataObject* data, const ViewOptions& options);

  /// The corners are stored points.
  using Visit =
    std::function<void(const Piece&, vtkIdType cell, const std::array<int, 4>& corners)>;

  /// Cuts the cells of one dimension that count into simplices. Those of a concave solid may
  /// overlap and stick out: its inside is where an odd number of them lie.
  void ForEachSimplex(int dimension, const Visit& visit) const;

  /// The highest of the cells that count, or 0.
  int CellDimension() const;

  /// Throws InvalidInput unless some point counts.
  void RequirePoints() const;

  std::string Role;
  Communicator* Ranks;
  std::vector<Piece> Pieces;
  Points Coordinates;       ///< Of each stored point.
  std::vector<bool> Counts; ///< For each stored point, though only one of its copies is taken.
};
}
