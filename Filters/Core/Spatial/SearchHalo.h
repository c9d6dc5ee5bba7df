// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Parallel/Route.h"
#include "Spatial/Cloud.h"

namespace monge
{
/// What a rank offers to others' searches: a tree of boxes around its points or faces.
struct OfferedTree
{
  std::span<const TreeNode> Nodes;
  std::span<const int> Numbers; ///< Of the items in the tree's order, unless that is theirs.
  double Slack = 0;             ///< An item also counts if it is this near to one that does.
};

struct SearchingRows
{
  const Cloud& Rows;
  /// For each row, the squared distance to the nearest of its own rank's items, which are then left
  /// out. It is empty if they have not been searched.
  std::vector<double> Bounds;
};

/// The way to each rank of all items that may be nearest to one of its rows, in up to three
/// dimensions. `sample` has points on the items of all ranks.
///
/// The rows are cut into boxes, and an item is dropped for a box if one point of the sample is
/// nearer to every place in it. That is the filtering test of Kanungo et al., which stays tight
/// where the rows lie far from the items.
Route SearchHalo(
  Communicator& ranks, const SearchingRows& rows, const Measure& sample, const OfferedTree& items);

/// Points enough for that sample.
std::size_t HaloSampleSize(const Communicator& ranks);
}
