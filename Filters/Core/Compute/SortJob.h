// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>

namespace monge
{
using SortKey = std::uint64_t;

/// Replaces each value by the sum of those before it.
struct ScanJob
{
  int* Values;
  int Count;
};

/// A stable radix sort of pairs, by the keys' lowest bits. The pairs start in the first arrays,
/// and end in either.
struct SortJob
{
  SortKey* Keys[2];
  int* Values[2];
  int Count;
  int Bits;
};

/// The bits that hold all numbers up to `largest`.
constexpr int BitsFor(SortKey largest)
{
  return largest == 0 ? 0 : 1 + BitsFor(largest >> 1);
}
}
