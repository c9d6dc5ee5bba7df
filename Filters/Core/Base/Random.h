// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <random>

namespace monge
{
/// Seeded numbers that are the same with every standard library, unlike its distributions.
class Random
{
public:
  explicit Random(std::uint64_t seed)
    : Engine(seed)
  {
  }

  /// Uniform on the open interval (0, 1).
  double Uniform() { return (static_cast<double>(this->Engine() >> 12) + 0.5) * 0x1p-52; }

  void Skip(std::uint64_t draws) { this->Engine.discard(draws); }

private:
  std::mt19937_64 Engine;
};
}
