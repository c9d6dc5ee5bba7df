// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace monge
{
using Cell = std::array<std::int64_t, 3>;

/// Cells of a lattice, numbered in the order in which they come, and hashed by open addressing.
class CellSet
{
public:
  /// The cell's number, or -1.
  int Find(const Cell& cell) const { return this->Slots[this->SlotOf(cell)]; }

  /// Returns its number.
  int Insert(const Cell& cell)
  {
    int& number = this->Slots[this->SlotOf(cell)];
    if (number >= 0)
    {
      return number;
    }
    number = this->Size();
    this->Cells.push_back(cell);
    if (2 * this->Cells.size() > this->Slots.size())
    {
      this->Slots.assign(4 * this->Slots.size(), -1);
      for (int k = 0; k < this->Size(); ++k)
      {
        this->Slots[this->SlotOf(this->Cells[k])] = k;
      }
    }
    return this->Size() - 1;
  }

  int Size() const { return static_cast<int>(this->Cells.size()); }
  const Cell& operator[](std::size_t number) const { return this->Cells[number]; }

private:
  std::size_t SlotOf(const Cell& cell) const
  {
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15; // Fibonacci hashing.
    std::uint64_t hash = 0;
    for (const std::int64_t index : cell)
    {
      hash = ((hash >> 29 ^ hash) + static_cast<std::uint64_t>(index)) * golden;
    }
    for (std::size_t slot = hash >> 32;; ++slot)
    {
      slot &= this->Slots.size() - 1;
      if (this->Slots[slot] < 0)
      {
        return slot;
      }
      const Cell& held = this->Cells[this->Slots[slot]];
      if (held[0] == cell[0] && held[1] == cell[1] && held[2] == cell[2])
      {
        return slot;
      }
    }
  }

  std::vector<Cell> Cells;
  std::vector<int> Slots = std::vector<int>(64, -1);
};
}
