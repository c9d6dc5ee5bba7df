// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/TilePairs.h"

#include "Base/Error.h"
#include "Compute/Steps/Pairs.h"
#include "Parallel/Communicator.h"

#include <algorithm>

namespace monge
{
namespace
{
/// Fewer are summed in the time of one exchange.
constexpr double PairsWorthSharing = 5e5;

double CountPairs(const std::vector<RowTile>& tiles, const std::vector<Span>& columns)
{
  double count = 0;
  for (const RowTile& tile : tiles)
  {
    for (int entry = tile.Entries.Begin; entry < tile.Entries.End; ++entry)
    {
      count += static_cast<double>(tile.Rows.Size()) * columns[entry].Size();
    }
  }
  return count;
}
}

void CheckAllPairs(int rows, int columns)
{
  if (1.0 * rows * columns > MostDensePairs)
  {
    throw InvalidInput("All pairs of ", rows, " and ", columns,
      " points would be visited, but the limit is ", MostDensePairs,
      " pairs. The fast paths need at most three coordinates, the Converged schedule and a "
      "positive Tolerance. Use those, or fewer points.");
  }
}

TilePairs AllPairs(Backend& backend, int rows, int columns)
{
  CheckAllPairs(rows, columns);
  const double count = 1.0 * rows * columns;
  const Communicator* communicator = count < PairsWorthSharing ? nullptr : backend.Host().Ranks();
  const Stripes own =
    communicator != nullptr ? Stripes{ communicator->Rank, communicator->Size } : Stripes();
  TilePairs pairs;
  pairs.Tiles = backend.Allocate<RowTile>((rows + TileRows - 1) / TileRows);
  pairs.Columns = backend.Allocate<Span>(1);
  pairs.PairCount = count;
  pairs.OwnRowsOnly = communicator != nullptr;
  backend.Each(pairs.Tiles.Size(),
    op::PairAll{ rows, columns, own, pairs.Tiles.Data(), pairs.Columns.Data() });
  return pairs;
}

PairList TilePairs::Download(Backend& backend) const
{
  PairList list{ backend.Download(this->Tiles), backend.Download(this->Columns),
    this->OwnRowsOnly };
  std::erase_if(list.Tiles, [](const RowTile& tile) { return tile.Entries.Size() == 0; });
  return list;
}

TilePairs::TilePairs(Backend& backend, const PairList& list)
  : Columns(backend.Upload(list.Columns))
  , PairCount(CountPairs(list.Tiles, list.Columns))
  , OwnRowsOnly(list.OwnRowsOnly)
{

  const Communicator* communicator = backend.Host().Ranks();
  if (communicator == nullptr || list.OwnRowsOnly || this->PairCount < PairsWorthSharing)
  {
    this->Tiles = backend.Upload(list.Tiles);
    return;
  }
  std::vector<RowTile> own;
  for (const RowTile& tile : list.Tiles)
  {
    // A tile may straddle two stripes.
    const int cut = std::min(tile.Rows.End, (tile.Rows.Begin / RowStripe + 1) * RowStripe);
    for (const Span rows : { Span{ tile.Rows.Begin, cut }, Span{ cut, tile.Rows.End } })
    {
      if (rows.Size() > 0 && Stripes{ communicator->Rank, communicator->Size }.Has(rows.Begin))
      {
        own.push_back({ rows, tile.Entries });
      }
    }
  }
  this->Tiles = backend.Upload(own);
  this->PairCount = CountPairs(own, list.Columns);
  this->OwnRowsOnly = true;
}
}
