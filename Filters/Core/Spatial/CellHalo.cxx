// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/CellHalo.h"

#include "Compute/HostAccess.h"

namespace monge
{
namespace
{
struct CellBox
{
  Cell Low{ INT64_MAX, INT64_MAX, INT64_MAX };
  Cell High{ INT64_MIN, INT64_MIN, INT64_MIN };

  bool Meets(const CellBox& other) const
  {
    return std::ranges::equal(this->Low, other.High, std::less_equal()) &&
      std::ranges::equal(other.Low, this->High, std::less_equal());
  }
};

std::vector<std::vector<int>> CellsWanted(Communicator& ranks, const CellSet& cells, int reach)
{
  CellBox own;
  for (int b = 0; b < cells.Size(); ++b)
  {
    for (int d = 0; d < 3; ++d)
    {
      own.Low[d] = std::min(own.Low[d], cells[b][d] - reach);
      own.High[d] = std::max(own.High[d], cells[b][d] + reach);
    }
  }
  const std::vector<CellBox> boxes = OfEach(&ranks, own);
  std::vector<std::vector<int>> lists(ranks.Size);
  for (int rank = 0; rank < ranks.Size; ++rank)
  {
    for (int b = 0; b < cells.Size() && rank != ranks.Rank && boxes[rank].Meets(own); ++b)
    {
      if (boxes[rank].Meets({ cells[b], cells[b] }))
      {
        lists[rank].push_back(b);
      }
    }
  }
  return lists;
}
}

CellHalo::CellHalo(Communicator& ranks, CellSet& cells, int reach)
  : OwnCells(cells.Size())
  , Way(ranks, CellsWanted(ranks, cells, reach))
{
  for (const Cell& cell : this->Way.Send(this->OwnCells > 0 ? &cells[0] : nullptr))
  {
    this->Arrived.push_back(cells.Insert(cell));
  }
  this->AllCells = cells.Size();
}

void CellHalo::Sum(std::span<double> values, std::size_t width) const
{
  const std::vector<double> parts = this->Way.Send(values.data(), width);
  std::ranges::fill(values.subspan(this->OwnCells * width), 0);
  for (std::size_t k = 0; k < this->Arrived.size(); ++k)
  {
    double* sums = &values[this->Arrived[k] * width];
    std::transform(sums, sums + width, &parts[k * width], sums, std::plus());
  }
}

void CellHalo::Sum(Backend& backend, double* values, std::size_t width) const
{
  EditOnHost(
    backend, values, this->AllCells * width, [&](std::span<double> all) { this->Sum(all, width); });
}
}
