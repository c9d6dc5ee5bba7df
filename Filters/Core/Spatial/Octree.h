// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"
#include "Spatial/CellHalo.h"

#include <functional>

namespace monge
{
/// An adaptive octree, level by level. It sorts the points so that every box is a range of them.
/// A box is split if meeting the points around it would cost more than its children do, which
/// bounds the pairs that each point is in, however the points lie. The points stay with the back
/// end, and the host holds the boxes, of which there is one for some hundred points.
///
/// Of points that are Spread, each rank has the boxes of its own and then those around them, and
/// they are split as all the points together ask.
class Octree
{
public:
  /// So deep, the boxes are as narrow as the rounding of the outermost points.
  static constexpr int MostLevels = 57;

  struct Box
  {
    Span Range;
    bool IsLeaf = true;
    Span Borrowed; ///< For the caller: where it keeps other ranks' points of this box.
    std::array<int, 9> Octants{}; ///< Where each begins, and the end; if the level has a reach.
  };

  struct Level
  {
    double Factor = 0; ///< A point x is in the box floor(Factor x).
    int Reach = 0;
    CellSet Cells;
    std::vector<Box> Boxes;
    int OwnBoxes = 0;
    std::unique_ptr<CellHalo> Halo; ///< If the points are Spread, and there is a reach.

    /// Calls f with the number of each box within reach of box b, and with its own.
    void ForNeighbors(std::size_t b, const std::function<void(int)>& f) const;
  };

  /// The points have three dimensions, and |factor x| < 1. reach(depth) says how many boxes
  /// away points meet; 0 ends the tree.
  Octree(Backend& backend, const PointsView& points, double factor,
    const std::function<int(int)>& reach);

  std::vector<Level> Levels;
  Buffer<int> Order; ///< The caller's index of each sorted point.
};
}
