// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <vector>

namespace monge
{
constexpr std::size_t HugePage = 1 << 21;

/// Asks the system to back the whole huge pages within some memory as such, before it is touched.
/// That saves most of the time of touching it, and of reading it all over. It is only a hint.
void PreferHugePages(void* memory, std::size_t bytes);

/// So many zeros, on huge pages if they are many.
template <class T>
std::vector<T> LargeVector(std::size_t count)
{
  std::vector<T> values;
  values.reserve(count);
  PreferHugePages(values.data(), count * sizeof(T));
  values.resize(count);
  return values;
}
}
