// SPDX-License-Identifier: BSD-3-Clause
#include "Convert/Seams.h"

#include "Compute/Step.h"
#include "Convert/SeamPoints.h"

#include "vtkCellType.h"
#include "vtkDataArray.h"
#include "vtkIdList.h"
#include "vtkPointData.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
/// As a share of the diagonal: each piece may have computed a seam for itself, in float.
constexpr double SeamTolerance = 2e-7;

/// The box around a piece.
struct Region
{
  int Scope; ///< Its block, or -1 if its labels hold in all blocks.
  Totals Ranges[3];

  bool Holds(const double* x, double tolerance) const
  {
    return std::equal(x, x + 3, this->Ranges,
      [&](double c, const Totals& range)
      { return c >= range.Low - tolerance && c <= range.High + tolerance; });
  }

  bool Meets(const Region& other, double tolerance) const
  {
    return this->Scope == other.Scope &&
      std::ranges::equal(this->Ranges, other.Ranges,
        [&](const Totals& a, const Totals& b)
        { return a.Low <= b.High + tolerance && b.Low <= a.High + tolerance; });
  }
};

/// How a piece's points are told from others at the same place.
struct Identity
{
  Region Room;
  bool IsKey = false;         ///< The labels are global ids, or places in a grid.
  std::vector<double> Labels; ///< Else FiberId: points of different fibers stay apart.
  double CellSize = 0;
};

Identity Identify(const Piece& piece, bool hasIds, const std::optional<GridExtent>& grid)
{
  Identity identity{
    .Room = { hasIds ? -1 : piece.Block }, .IsKey = hasIds || grid, .CellSize = piece.CellSize()
  };
  vtkPointData* arrays = piece.Data->GetPointData();
  vtkDataArray* labels = hasIds ? arrays->GetGlobalIds() : arrays->GetArray("FiberId");
  const std::vector<vtkIdType> places =
    grid && !hasIds ? PlacesIn(*grid, piece, false) : std::vector<vtkIdType>();
  identity.Labels.assign(places.begin(), places.end());
  identity.Labels.resize(piece.Size());
  for (int i = 0; places.empty() && labels != nullptr && i < piece.Size(); ++i)
  {
    const double label = labels->GetComponent(i, 0);
    identity.Labels[i] = std::isfinite(label) ? label : -1;
  }
  return identity;
}

std::vector<bool> MeshedPoints(const Piece& piece)
{
  const bool structured = piece.Data->GetExtentType() == VTK_3D_EXTENT;
  std::vector<bool> meshed(piece.Size(), structured);
  const bool isCloud = !structured && piece.DeadCells.empty() && piece.CellDimension() == 0;
  vtkNew<vtkIdList> corners;
  for (vtkIdType cell = structured || isCloud ? 0 : piece.Data->GetNumberOfCells(); cell-- > 0;)
  {
    piece.Data->GetCellPoints(cell, corners);
    for (const vtkIdType id : *corners)
    {
      meshed[id] = meshed[id] || piece.Data->GetCellType(cell) > VTK_POLY_VERTEX;
    }
  }
  return meshed;
}

/// The points of pieces that may lie on others.
class SeamFinder
{
public:
  SeamFinder(const std::vector<Piece>& pieces, std::vector<Identity> identities,
    const Points& positions, const std::vector<bool>& counts, Communicator* ranks)
    : Pieces(pieces)
    , Identities(std::move(identities))
    , Positions(positions)
    , Counts(counts)
    , AnyGhosts(OnAny(ranks, std::find(counts.begin(), counts.end(), false) != counts.end()))
  {
    std::array<double, 6> counted{};
    counted.fill(HUGE_VAL);
    for (std::size_t p = 0; p < pieces.size(); ++p)
    {
      for (int i = pieces[p].First, end = i + pieces[p].Size(); i < end; ++i)
      {
        const double* x = positions[i];
        for (int d = 0, axes = IsUsable(x, 3) ? 3 : 0; d < axes; ++d)
        {
          this->Identities[p].Room.Ranges[d].Bound(x[d]);
          counted[d] = counts[i] ? std::min(counted[d], x[d]) : counted[d];
          counted[3 + d] = counts[i] ? std::min(counted[3 + d], -x[d]) : counted[3 + d];
        }
      }
    }
    MinEach(ranks, counted);
    const double diagonal =
      std::hypot(counted[0] + counted[3], counted[1] + counted[4], counted[2] + counted[5]);
    this->Tolerance = diagonal > 0 && diagonal < HUGE_VAL ? SeamTolerance * diagonal : 1;
  }

  std::vector<Region> Regions() const
  {
    std::vector<Region> regions(this->Identities.size());
    std::ranges::transform(this->Identities, regions.begin(), &Identity::Room);
    return regions;
  }

  /// Those in one of the `regions`, which are of other ranks if `owners` are given. Then only the
  /// points that are their own owners count, and their places in a grid are no labels.
  SeamPoints In(const std::vector<Region>& regions, const std::vector<int>* owners = nullptr) const
  {
    SeamPoints found;
    for (std::size_t p = 0; p < this->Pieces.size(); ++p)
    {
      const Identity& own = this->Identities[p];
      std::vector<Region> others;
      for (std::size_t k = 0; k < regions.size(); ++k)
      {
        if ((owners != nullptr || k != p) && regions[k].Meets(own.Room, this->Tolerance))
        {
          others.push_back(regions[k]);
        }
      }
      const std::vector<bool> meshed =
        others.empty() || own.IsKey ? std::vector<bool>() : MeshedPoints(this->Pieces[p]);
      const bool hasLabels = owners == nullptr || !own.IsKey || own.Room.Scope < 0;
      for (int i = 0, size = others.empty() ? 0 : this->Pieces[p].Size(); i < size; ++i)
      {
        const int stored = this->Pieces[p].First + i;
        const double* x = this->Positions[stored];
        const bool joins = own.IsKey || meshed[i];
        const auto holds = [&](const Region& region) { return region.Holds(x, this->Tolerance); };
        if ((joins || this->AnyGhosts) && (owners == nullptr || (*owners)[stored] == stored) &&
          IsUsable(x, 3) && std::ranges::any_of(others, holds))
        {
          found.List.push_back({ !this->Counts[stored], own.CellSize, stored, p, joins });
          found.Places.Values.insert(found.Places.Values.end(),
            { x[0] / this->Tolerance, x[1] / this->Tolerance, x[2] / this->Tolerance,
              hasLabels ? 2 * own.Labels[i] : 0, 2.0 * own.Room.Scope });
        }
      }
    }
    return found;
  }

private:
  const std::vector<Piece>& Pieces;
  std::vector<Identity> Identities;
  const Points& Positions;
  const std::vector<bool>& Counts;
  bool AnyGhosts;
  double Tolerance;
};

/// For each block, 1 if all its pieces on all ranks have global ids.
std::vector<double> BlocksWithIds(const std::vector<Piece>& pieces, Communicator* ranks)
{
  std::vector<double> haveIds(MaxOver(ranks, pieces.empty() ? 0 : pieces.back().Block + 1), 1);
  for (const Piece& piece : pieces)
  {
    haveIds[piece.Block] *= piece.Data->GetPointData()->GetGlobalIds() != nullptr ? 1 : 0;
  }
  MinEach(ranks, haveIds);
  return haveIds;
}

/// Each of `owners` is its own owner.
std::shared_ptr<const Loans> Borrow(
  Communicator& ranks, const SeamFinder& finder, const std::vector<int>& owners)
{
  const std::vector<Region> own = finder.Regions();
  std::vector<Region> others = Joined(&ranks, own);
  const auto first = others.begin() + Portion(&ranks, own.size()).First;
  others.erase(first, first + std::ssize(own));
  const SeamPoints shared = finder.In(others, &owners);
  if (OnAll(&ranks, shared.List.empty()))
  {
    return nullptr;
  }
  const std::vector<StoredPoint> found = shared.FindLenders(ranks);
  std::vector<StoredPoint> lenders(owners.size());
  for (std::size_t k = 0; k < found.size(); ++k)
  {
    lenders[shared.List[k].Stored] = found[k];
  }
  for (std::size_t i = 0; i < owners.size(); ++i)
  {
    lenders[i] = lenders[owners[i]];
  }
  return std::make_shared<Loans>(ranks, lenders);
}
}

Numbering CloseSeams(const std::vector<Piece>& pieces, const Points& positions,
  const std::vector<bool>& counts, Communicator* ranks)
{
  Numbering result{ .Ids = std::vector<int>(counts.size()) };
  std::iota(result.Ids.begin(), result.Ids.end(), 0);
  if (SumOver(ranks, pieces.size()) < 2)
  {
    result.Copies = result.Ids;
    return result;
  }
  std::vector<int> owners = result.Ids;
  std::vector<int> order = result.Ids;
  std::vector<Identity> identities;
  const std::vector<double> haveIds = BlocksWithIds(pieces, ranks);
  for (std::size_t p = 0; p < pieces.size();)
  {
    std::vector<const Piece*> block;
    const bool hasIds = haveIds[pieces[p].Block] > 0;
    for (const int own = pieces[p].Block; p < pieces.size() && pieces[p].Block == own; ++p)
    {
      block.push_back(&pieces[p]);
    }
    const std::optional<GridExtent> grid = CommonExtent(block);
    std::vector<double> keys;
    for (const Piece* piece : block)
    {
      const Identity& identity = identities.emplace_back(Identify(*piece, hasIds, grid));
      if (block.size() > 1 && identity.IsKey)
      {
        keys.insert(keys.end(), identity.Labels.begin(), identity.Labels.end());
      }
      else if (block.size() > 1)
      {
        result.Split.push_back(piece->Size());
      }
    }
    const int first = block[0]->First;
    std::stable_sort(order.begin() + first, order.begin() + first + std::ssize(keys),
      [&](int a, int b) { return keys[a - first] < keys[b - first]; });
  }
  const SeamFinder finder(pieces, std::move(identities), positions, counts, ranks);
  finder.In(finder.Regions()).FindOwners(owners);

  std::fill(result.Ids.begin(), result.Ids.end(), -1);
  for (const int stored : order)
  {
    int root = stored;
    while (owners[root] != root)
    {
      root = owners[root];
    }
    if (result.Ids[root] < 0)
    {
      result.Ids[root] = static_cast<int>(result.Copies.size());
      result.Copies.push_back(root);
    }
    result.Ids[stored] = result.Ids[root];
    owners[stored] = root;
  }
  result.Borrowed = ranks != nullptr ? Borrow(*ranks, finder, owners) : nullptr;
  return result;
}
}
