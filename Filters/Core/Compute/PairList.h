// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Tiles.h"

#include <vector>

namespace monge
{
/// A list of tile pairs on the host.
struct PairList
{
  std::vector<RowTile> Tiles;
  std::vector<Span> Columns;
  bool OwnRowsOnly = false; ///< See PairsView.

  /// Pairs some rows with column spans, given in rising order. Joins the spans that touch, and
  /// cuts the rows into tiles.
  void Add(Span rows, const std::vector<Span>& columns);
};
}
