// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Measure.h"
#include "Convert/Piece.h"

#include <memory>

namespace monge
{
class Loans;

/// The distinct points among the stored ones.
struct Numbering
{
  std::vector<int> Ids;    ///< For each stored point.
  std::vector<int> Copies; ///< For each distinct point, the stored one that stands for it.
  std::vector<int> Split;  ///< The sizes of the pieces that the order depends on.
  /// Those that another rank's point stands for. It is null if no rank has any.
  std::shared_ptr<const Loans> Borrowed;
};

/// Points of different pieces are one if they coincide, and either have one global id, or have none
/// and are in one block, where they are ghosts or belong to lines, faces or solids. So the seams of
/// a mesh close, and a pile in a cloud stays a pile. The copy that counts stands for the others,
/// then that of the finest image. A split block is ordered by its global ids or its grid, if it
/// can. Among equals on several `ranks`, the first rank's copy stands for the others.
Numbering CloseSeams(const std::vector<Piece>& pieces, const Points& positions,
  const std::vector<bool>& counts, Communicator* ranks);
}
