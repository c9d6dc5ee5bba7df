// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Measure.h"
#include "Compute/Tiles.h"
#include "Parallel/Communicator.h"

namespace monge
{
/// Points on the host, in either layout.
struct RowsView
{
  static RowsView ByAxis(const PointsView& points);
  static RowsView ByPoint(const Points& points);

  double At(int i, int d) const
  {
    return this->Values[i * this->Strides[0] + d * this->Strides[1]];
  }

  const double* Values;
  int Count;
  int Dimension;
  std::size_t Strides[2];
};

/// The box around each rank's points or faces, which tell whether a search may end on its own rank.
class RankBoxes
{
public:
  /// A box with an empty Range holds nothing.
  RankBoxes(Communicator& ranks, const TreeNode& own);

  /// Whether most of the rows lie in or just around the own box.
  bool AreMostlyAtHome(const RowsView& rows) const;

  /// The rows that are no farther from another rank's box than the root of their `squares`.
  std::vector<int> Unsettled(const RowsView& rows, const std::vector<double>& squares) const;

  TreeNode Whole; ///< Around all.

private:
  TreeNode Own;
  std::vector<TreeNode> Others;
};
}
