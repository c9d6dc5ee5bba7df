// SPDX-License-Identifier: BSD-3-Clause
#include "Base/HugePages.h"

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace monge
{
void PreferHugePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes)
{
#ifdef MADV_HUGEPAGE
  if (std::align(HugePage, HugePage, memory, bytes) != nullptr)
  {
    madvise(memory, bytes, MADV_HUGEPAGE);
  }
#endif
}
}
