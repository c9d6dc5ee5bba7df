// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/GridWindow.h"

namespace monge
{
namespace
{
/// The nodes that two boxes have in common along an axis, as runs that wrap in neither.
std::vector<Span> Overlap(const RegularGrid& grid, const NodeBox& a, const NodeBox& b, int axis)
{
  std::vector<Span> runs;
  for (int i = 0; i < grid.Size[axis]; ++i)
  {
    const int offsets[] = { grid.Offset(a, axis, i), grid.Offset(b, axis, i) };
    if (offsets[0] >= a.Size[axis] || offsets[1] >= b.Size[axis])
    {
      continue;
    }
    if (runs.empty() || runs.back().End != i || std::ranges::min(offsets) == 0)
    {
      runs.push_back({ i, i });
    }
    ++runs.back().End;
  }
  return runs;
}

template <class F>
void ForEachIn(const std::vector<Span>& runs, const F& f)
{
  for (const Span run : runs)
  {
    for (int i = run.Begin; i < run.End; ++i)
    {
      f(i);
    }
  }
}
}

RegularGrid SlabOf(Communicator* ranks, RegularGrid grid)
{
  if (ranks == nullptr)
  {
    return grid;
  }
  for (int axis = 2; axis >= 0 && grid.SlabAxis < 0; --axis)
  {
    grid.SlabAxis = grid.Size[axis] == std::ranges::max(grid.Size) ? axis : -1;
  }
  const auto start = [&](std::int64_t rank)
  { return static_cast<int>(grid.Size[grid.SlabAxis] * rank / ranks->Size); };
  NodeBox slab{ {}, grid.Size };
  slab.First[grid.SlabAxis] = start(ranks->Rank);
  slab.Size[grid.SlabAxis] = start(ranks->Rank + 1) - start(ranks->Rank);
  grid.Part = slab;
  return grid;
}

GridWindow::GridWindow(Communicator& ranks, const RegularGrid& own, const NodeBox& wanted)
  : Grid(own)
  , Ranks(ranks)
  , OwnCount(own.Count())
{
  this->Grid.Part = wanted;
  const auto runsOf = [](const RegularGrid& held, const NodeBox& other)
  {
    std::vector<Run> runs;
    const std::vector<Span> xs = Overlap(held, held.Held(), other, 0);
    const std::vector<Span> ys = Overlap(held, held.Held(), other, 1);
    const auto addRow = [&](int y, int z)
    {
      for (const Span x : xs)
      {
        const std::size_t first = held.Index({ x.Begin, y, z });
        if (runs.empty() || runs.back().First + runs.back().Count != first)
        {
          runs.push_back({ first, 0 });
        }
        runs.back().Count += x.Size();
      }
    };
    ForEachIn(Overlap(held, held.Held(), other, 2),
      [&](int z) { ForEachIn(ys, [&](int y) { addRow(y, z); }); });
    return runs;
  };
  for (const auto& [part, window] : OfEach(&ranks, std::array{ own.Held(), wanted }))
  {
    this->Lent.push_back(runsOf(own, window));
    this->Borrowed.push_back(runsOf(this->Grid, part));
  }
}

void GridWindow::AddBack(Backend& backend, const double* window, double* own) const
{
  EditOnHost(backend, own, this->OwnCount,
    [&](std::span<double> values)
    {
      std::ranges::fill(values, 0);
      this->AddBack(HostValues(backend, window, this->Grid.Count()).Data(), values.data());
    });
}

std::size_t GridWindow::Length(const std::vector<Run>& runs)
{
  return std::transform_reduce(
    runs.begin(), runs.end(), std::size_t{ 0 }, std::plus(), std::mem_fn(&Run::Count));
}

char* GridWindow::Room(std::size_t bytesPerValue) const
{
  if (this->StagedBytes < bytesPerValue)
  {
    std::size_t count = 0;
    for (int rank = 0; rank < this->Ranks.Size; ++rank)
    {
      count += Length(this->Lent[rank]) + Length(this->Borrowed[rank]);
    }
    this->Staging = std::make_unique_for_overwrite<char[]>(count * bytesPerValue);
    this->StagedBytes = bytesPerValue;
  }
  return this->Staging.get();
}
}
