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
  std::vector<double> Bounds; ///< On each row's squared distance to its nearest item, or none.
  bool WantsOwn = true;       ///< If not, the items of its own rank are left out.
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
