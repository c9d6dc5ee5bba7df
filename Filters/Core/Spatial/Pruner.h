// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Spatial/Cloud.h"
#include "Spatial/TilePairs.h"

namespace monge
{
/// Finds the tile pairs that matter to a soft or hard minimum of |x - y|^2 / 2 - height(y).
///
/// A node's best score is bounded through a plane above its heights. A level plane would prune
/// nothing when the clouds lie apart, since the heights then rise as fast as the cost falls.
class Pruner
{
public:
  /// `slopes` estimates the heights' gradient at each column, by axis; empty means 0. It affects
  /// the speed only. The clouds must outlive the pruner.
  Pruner(const Cloud& rows, const Cloud& columns, const SharedVector& slopes);

  struct Request
  {
    const double* Heights;
    double Depth;
    bool OwnRowsOnly = true; ///< Other ranks' rows may be left out.

    /// The rows' minima over some other columns. A tile that gains nothing on those gets no
    /// columns.
    const double* Rivals = nullptr;
    const int* IsWanted = nullptr; ///< If this points to 0, the pairs stay as they are.
  };

  /// Gives each tile of rows those leaves of the columns in which some row finds a score within the
  /// depth of its best one. A tile that meets very many places gets some between them too.
  void Select(const Request& request, TilePairs& pairs) const;

private:
  const Cloud& Rows;
  const Cloud& Columns;
  Buffer<AffineBound> Bounds;
};
}
