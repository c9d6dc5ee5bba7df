// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"

namespace monge
{
/// A list of tile pairs while the host builds it. Every fast path is such a list, and a dense
/// reduction is the list of all pairs.
struct PairList
{
  std::vector<RowTile> Tiles;
  std::vector<Span> Columns;

  /// Pairs some rows with column spans, given in rising order. Joins the spans that touch, and
  /// cuts the rows into tiles.
  void Add(Span rows, const std::vector<Span>& columns);

  void Append(const PairList& other);
};

PairList AllPairs(int rows, int columns);

/// A list of tile pairs on a back end.
class TilePairs
{
public:
  TilePairs() = default;
  TilePairs(Backend& backend, const PairList& list);

  PairsView View() const
  {
    return { this->Tiles.Data(), static_cast<int>(this->Tiles.Size()), this->Columns.Data(),
      this->PairCount };
  }

private:
  Buffer<RowTile> Tiles;
  Buffer<Span> Columns;
  double PairCount = 0;
};
}
