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
  bool OwnRowsOnly = false; ///< See PairsView.

  /// Pairs some rows with column spans, given in rising order. Joins the spans that touch, and
  /// cuts the rows into tiles.
  void Add(Span rows, const std::vector<Span>& columns);

  void Append(const PairList& other);
};

/// Throws InvalidInput if summing all pairs would take too long to wait for.
void CheckAllPairs(int rows, int columns);

/// Checks, too.
PairList AllPairs(int rows, int columns);

/// A list of tile pairs on a back end. Of a long list that covers all rows, each rank keeps its
/// own.
class TilePairs
{
public:
  TilePairs() = default;
  TilePairs(Backend& backend, const PairList& list);

  PairsView View() const
  {
    return { this->Tiles.Data(), static_cast<int>(this->Tiles.Size()), this->Columns.Data(),
      this->PairCount, this->OwnRowsOnly };
  }

private:
  Buffer<RowTile> Tiles;
  Buffer<Span> Columns;
  double PairCount = 0;
  bool OwnRowsOnly = false;
};
}
