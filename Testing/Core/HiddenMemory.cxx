// SPDX-License-Identifier: BSD-3-Clause
#include "HiddenMemory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace monge::testing
{
namespace
{
constexpr std::size_t Capacity = std::size_t{ 1 } << 33;

/// Allocations are aligned to this, and have as much between them, which the sanitizer watches.
constexpr std::size_t Margin = 64;
}

HiddenMemory::HiddenMemory()
  : Base(static_cast<char*>(
      mmap(nullptr, Capacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)))
{
  if (this->Base == MAP_FAILED)
  {
    throw std::bad_alloc();
  }
}

HiddenMemory::~HiddenMemory()
{
  munmap(this->Base, Capacity);
}

char* HiddenMemory::Allocate(std::size_t bytes)
{
  const std::size_t length = (bytes / Margin + 3) * Margin;
  std::size_t first = 0;
  for (auto used = this->Used.begin(); used != this->Used.end() && used->first < first + length;
       ++used)
  {
    first = used->first + used->second;
  }
  if (first + length > Capacity)
  {
    throw std::bad_alloc();
  }
  this->Used[first] = length;
  ASAN_POISON_MEMORY_REGION(this->Base + first, length);
  ASAN_UNPOISON_MEMORY_REGION(this->Base + first + Margin, bytes);
  return this->Base + first + Margin;
}

void HiddenMemory::Free(const char* memory)
{
  const auto used = this->Used.find(memory - Margin - this->Base);
  ASAN_UNPOISON_MEMORY_REGION(this->Base + used->first, used->second);
  this->Used.erase(used);
}

bool HiddenMemory::IsHostAddress(std::size_t address) const
{
  static const std::size_t page = sysconf(_SC_PAGESIZE);
  // Under this lie counts, and the sanitizer's shadow.
  constexpr std::size_t lowest = std::size_t{ 1 } << 46;
  void* start = reinterpret_cast<void*>(address / page * page); // NOLINT(performance-no-int-to-ptr)
  unsigned char isResident = 0;
  return address >= lowest && address < 4 * lowest &&
    address - reinterpret_cast<std::size_t>(this->Base) >= Capacity &&
    mincore(start, 1, &isResident) == 0 && isResident != 0;
}

std::size_t HiddenMemory::End() const
{
  return this->Used.empty() ? 0 : this->Used.rbegin()->first + this->Used.rbegin()->second;
}

HiddenMemory::Access::Access(const HiddenMemory& memory)
  : Of(memory)
{
  mprotect(memory.Base, memory.End(), PROT_READ | PROT_WRITE);
}

HiddenMemory::Access::~Access()
{
  mprotect(this->Of.Base, this->Of.End(), PROT_NONE);
}
}
