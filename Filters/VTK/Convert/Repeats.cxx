// SPDX-License-Identifier: BSD-3-Clause
#include "Convert/Repeats.h"

#include "Parallel/Pooling.h"

#include "vtkIdList.h"
#include "vtkNew.h"

#include <map>

namespace monge
{
namespace
{
/// A hash of a piece's block and counts, and of at most so many of its cells with their corners.
std::size_t HashOf(const Piece& piece, vtkIdType most)
{
  const vtkIdType cells = piece.Data->GetNumberOfCells();
  const std::array<vtkIdType, 3> counts{ piece.Block, piece.Size(), cells };
  const std::hash<std::string_view> hashOf;
  std::size_t hash = hashOf(BytesOf(counts.data(), 3));
  vtkNew<vtkIdList> corners;
  for (vtkIdType cell = 0; cell < cells; cell += 1 + cells / most)
  {
    piece.Data->GetCellPoints(cell, corners);
    for (const vtkIdType id : *corners)
    {
      hash = 31 * hash + hashOf(BytesOf(piece.Data->GetPoint(id), 3));
    }
  }
  return hash;
}
}

void KillRepeats(Communicator& ranks, std::vector<Piece>& pieces)
{
  std::vector<Piece*> suspects;
  for (Piece& piece : pieces)
  {
    suspects.insert(suspects.end(), piece.CellDimension() > 0 ? 1 : 0, &piece);
  }
  // A few cells clear nearly all pieces. The others are read whole.
  constexpr vtkIdType fewCells = 16;
  for (const vtkIdType most : { fewCells, vtkIdType{ VTK_ID_MAX } })
  {
    std::vector<std::array<std::size_t, 2>> own;
    own.reserve(suspects.size());
    for (const Piece* piece : suspects)
    {
      own.push_back({ HashOf(*piece, most), static_cast<std::size_t>(ranks.Rank) });
    }
    std::map<std::size_t, int> firstOther;
    for (const auto& [hash, rank] : Joined(&ranks, own))
    {
      if (static_cast<int>(rank) != ranks.Rank)
      {
        firstOther.emplace(hash, rank);
      }
    }
    std::vector<Piece*> left;
    for (std::size_t k = 0; k < own.size(); ++k)
    {
      const auto other = firstOther.find(own[k][0]);
      if (other != firstOther.end() && (most == fewCells || other->second < ranks.Rank))
      {
        left.push_back(suspects[k]);
      }
    }
    suspects = std::move(left);
  }
  for (Piece* piece : suspects)
  {
    piece->DeadCells.assign(piece->Data->GetNumberOfCells(), true);
  }
}
}
