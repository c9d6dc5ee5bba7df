// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Which of some points at one place stands for the others.

#include "Base/Measure.h"
#include "Convert/Loans.h"

#include <tuple>

namespace monge
{
/// A point that another piece may have too. Of those that are one, the least prevails.
struct SeamPoint
{
  bool IsGhost;
  double CellSize;
  int Stored;
  std::size_t InPiece;
  bool Joins; ///< It is one with another that counts, even if it counts itself.

  auto Precedence() const { return std::tie(this->IsGhost, this->CellSize, this->Stored); }
};

struct SeamPoints
{
  /// Points each stored point that is a copy to one that prevails over it.
  void FindOwners(std::vector<int>& owners) const;

  /// For each of these, the point of another rank that prevails over it, if there is one.
  std::vector<StoredPoint> FindLenders(Communicator& ranks) const;

  std::vector<SeamPoint> List;
  Points Places{ 0, 5 }; ///< In tolerances, with a label and a scope as two more axes.
};
}
