// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <map>

namespace monge::testing
{
/// Memory that the process cannot touch, except while an Access lives. A stray read or write ends
/// it with a segmentation fault, as following a card's pointer would.
class HiddenMemory
{
public:
  HiddenMemory();
  ~HiddenMemory();
  HiddenMemory(const HiddenMemory&) = delete;
  HiddenMemory& operator=(const HiddenMemory&) = delete;

  char* Allocate(std::size_t bytes);
  void Free(const char* memory);

  /// Whether a number is the address of some other memory of the process.
  bool IsHostAddress(std::size_t address) const;

  class Access
  {
  public:
    explicit Access(const HiddenMemory& memory);
    ~Access();
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;

  private:
    const HiddenMemory& Of;
  };

private:
  std::size_t End() const;

  char* Base;
  std::map<std::size_t, std::size_t> Used; ///< Lengths by offset.
};
}
