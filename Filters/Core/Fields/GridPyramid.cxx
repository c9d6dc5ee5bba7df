// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/GridPyramid.h"

#include <algorithm>
#include <utility>

namespace monge
{
namespace
{
/// The cells between the first node and the last, or around a period.
int Intervals(const RegularGrid& grid, int axis)
{
  return grid.Size[axis] - (grid.Periodic[axis] ? 0 : 1);
}

RegularGrid Coarsened(const RegularGrid& fine, double scale)
{
  constexpr double slack = 1.42;
  RegularGrid coarse = fine;
  for (int axis = 0; axis < 3; ++axis)
  {
    if (fine.IsActive(axis) && 2 * fine.Spacing[axis] <= slack * scale)
    {
      const int intervals = Intervals(fine, axis);
      coarse.Size[axis] = intervals == 1 ? 1 : (intervals + 1) / 2 + (fine.Periodic[axis] ? 0 : 1);
      coarse.Spacing[axis] *= static_cast<double>(intervals) / std::max(Intervals(coarse, axis), 1);
    }
  }
  return coarse;
}

std::vector<op::Taps<2>> Interpolation(const RegularGrid& fine, const RegularGrid& coarse, int axis)
{
  const long long before = Intervals(fine, axis);
  const long long after = Intervals(coarse, axis);
  std::vector<op::Taps<2>> table;
  for (int i = 0; i < fine.Size[axis]; ++i)
  {
    const auto below = static_cast<int>(i * after / before);
    const double share = static_cast<double>(i * after % before) / static_cast<double>(before);
    table.push_back({ { below, coarse.Fold(axis, below + 1) }, { 1 - share, share } });
  }
  return table;
}

/// Keeps the taps of a rank's slab, and numbers their nodes as a window that just holds them does.
void NarrowToSlab(std::vector<op::Taps<2>>& table, const RegularGrid& fine,
  const RegularGrid& coarse, NodeBox& window)
{
  const int axis = fine.SlabAxis;
  const auto first = table.begin() + fine.Held().First[axis];
  table = { first, first + fine.Held().Size[axis] };
  window.First[axis] = table.empty() ? 0 : table[0].Nodes[0];
  window.Size[axis] = 0;
  for (op::Taps<2>& taps : table)
  {
    for (int& node : taps.Nodes)
    {
      node = coarse.Offset(window, axis, node);
      window.Size[axis] = std::max(window.Size[axis], node + 1);
    }
  }
}

/// Coarse cells are at most two fine ones wide, so four taps are enough.
std::vector<op::Taps<4>> Transposed(const std::vector<op::Taps<2>>& table, int size)
{
  std::vector<op::Taps<4>> transposed(size);
  std::vector<int> used(size);
  for (int i = 0; i < std::ssize(table); ++i)
  {
    for (const int side : { 0, 1 })
    {
      if (const int node = table[i].Nodes[side]; table[i].Weights[side] > 0)
      {
        transposed[node].Nodes[used[node]] = i;
        transposed[node].Weights[used[node]++] = table[i].Weights[side];
      }
    }
  }
  return transposed;
}
}

GridPyramid::GridPyramid(Backend& backend, const RegularGrid& finest)
  : Device(backend)
  , Grids{ finest }
{
  double scale = finest.Cell();
  for (int axis = 0; axis < 3; ++axis)
  {
    scale = finest.IsActive(axis) ? std::min(scale, finest.Spacing[axis]) : scale;
  }
  this->Scales.push_back(scale);
  while (this->Grids.back().Total() > 1)
  {
    scale *= 2;
    if (const RegularGrid coarse = Coarsened(this->Grids.back(), scale);
        coarse != this->Grids.back())
    {
      this->Grids.push_back(SlabOf(finest.Part ? backend.Host().Holders() : nullptr, coarse));
      this->Scales.push_back(scale);
    }
  }
  std::array<std::size_t, 2> room{};
  for (int level = 0; level + 1 < this->Levels(); ++level)
  {
    const RegularGrid& fine = this->Grids[level];
    const RegularGrid& coarse = this->Grids[level + 1];
    const Transfer& transfer = this->Transfers.emplace_back(this->TransferBetween(fine, coarse));
    RegularGrid mixed{ coarse.Size };
    RegularGrid held{ transfer.CoarseSize };
    for (const int axis : { 0, 1 })
    {
      mixed.Size[axis] = fine.Size[axis];
      held.Size[axis] = fine.Held().Size[axis];
      if (mixed.Size != fine.Size && mixed.Size != coarse.Size)
      {
        room[axis] = std::max(room[axis], held.Count());
      }
    }
  }
  this->Between = { backend.Allocate(room[0]), backend.Allocate(room[1]) };
}

GridPyramid::Transfer GridPyramid::TransferBetween(
  const RegularGrid& fine, const RegularGrid& coarse) const
{
  Transfer transfer;
  NodeBox window = coarse.Held();
  for (int axis = 0; axis < 3; ++axis)
  {
    if (coarse.Size[axis] == fine.Size[axis])
    {
      continue;
    }
    std::vector<op::Taps<2>> up = Interpolation(fine, coarse, axis);
    if (axis == fine.SlabAxis)
    {
      NarrowToSlab(up, fine, coarse, window);
      transfer.Window =
        std::make_unique<GridWindow>(*this->Device.Host().Holders(), coarse, window);
    }
    transfer.Up[axis] = this->Device.Upload(up);
    transfer.Down[axis] = this->Device.Upload(Transposed(up, window.Size[axis]));
  }
  transfer.CoarseSize = window.Size;
  return transfer;
}

template <int Count>
void GridPyramid::Resample(const AxisTables<Count>& tables, std::array<int, 3> size,
  const std::array<int, 3>& order, const double* values, double* result) const
{
  auto left = std::ranges::count_if(tables, [](const auto& table) { return table.Size() > 0; });
  if (std::ranges::min(size) == 0)
  {
    return;
  }
  for (const int axis : order)
  {
    if (tables[axis].Size() > 0)
    {
      const int before = std::exchange(size[axis], static_cast<int>(tables[axis].Size()));
      const std::size_t rows = static_cast<std::size_t>(size[1]) * size[2];
      const int lastFine = order[0] == 0 ? axis : axis - 1;
      double* next = --left == 0 ? result : this->Between[lastFine].Data();
      this->Device.Each(rows,
        op::ResampleAxis<Count>{ tables[axis].Data(), before, size[axis], axis == 0 ? 0 : size[0],
          axis == 2 ? size[1] : 1, values, next });
      values = next;
    }
  }
}

// The pass along x is the slowest, so it gets the fewest nodes.

void GridPyramid::Prolong(int level, const double* coarse, double* fine) const
{
  const Transfer& transfer = this->Transfers[level];
  Vector window;
  if (transfer.Window)
  {
    window = this->Device.Allocate(transfer.Window->Grid.Count());
    transfer.Window->Fetch(this->Device, coarse, window.Data());
    coarse = window.Data();
  }
  this->Resample(transfer.Up, transfer.CoarseSize, { 0, 1, 2 }, coarse, fine);
}

void GridPyramid::Restrict(int level, const double* fine, double* coarse) const
{
  const Transfer& transfer = this->Transfers[level];
  const Vector window =
    transfer.Window ? this->Device.Allocate(transfer.Window->Grid.Count()) : Vector();
  this->Resample(transfer.Down, this->Grids[level].Held().Size, { 2, 1, 0 }, fine,
    transfer.Window ? window.Data() : coarse);
  if (transfer.Window)
  {
    transfer.Window->AddBack(this->Device, window.Data(), coarse);
  }
}
}
