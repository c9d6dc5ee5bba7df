// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"
#include "Compute/PairList.h"

namespace monge
{
/// Summing more would take too long to wait for.
constexpr double MostDensePairs = 5e11;

/// Throws InvalidInput if there are more.
void CheckAllPairs(int rows, int columns);

/// A list of tile pairs on a back end. Of a long list that covers all rows, each rank keeps its
/// own.
struct TilePairs
{
  TilePairs() = default;
  TilePairs(Backend& backend, const PairList& list);

  PairsView View() const
  {
    return { this->Tiles.Data(), static_cast<int>(this->Tiles.Size()), this->Columns.Data(),
      this->PairCount, this->OwnRowsOnly };
  }

  /// With the tiles that have entries, and only this rank's if it is OwnRowsOnly.
  PairList Download(Backend& backend) const;

  Buffer<RowTile> Tiles;
  Buffer<Span> Columns;
  double PairCount = 0;
  bool OwnRowsOnly = false;
};

/// Checks, too.
TilePairs AllPairs(Backend& backend, int rows, int columns);
}
