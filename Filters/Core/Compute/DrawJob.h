// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Tiles.h"

#include <cstdint>

namespace monge
{
/// The partners that each row draws.
constexpr int Draws = 5;
constexpr int NoisePeriod = 4096;

/// Finds each row's columns of highest priority. A pair's priority is its noise plus
/// (Potential_i + Heights_j - |x_i - y_j|^2 / 2) / Epsilon, to six digits.
struct DrawJob
{
  PointsView Rows;
  PointsView Columns;
  PairsView Pairs;
  const double* Potential;
  const double* Heights;
  double Epsilon;
  const double* Noise; ///< NoisePeriod + TileRows values.
  int* Partners;       ///< A vector of Draws for each row, of which the last may be -1.
  double* Thresholds;  ///< The best priority that each row has left.

  /// The noise of a tile's rows with column j.
  MONGE_PORTABLE const double* NoiseOf(Span rows, int j) const
  {
    const std::uint64_t pair = (static_cast<std::uint64_t>(rows.Begin) << 16) + j;
    return this->Noise + (pair * pair * 0x9E3779B97F4A7C15ULL >> 48) % NoisePeriod;
  }
};
}
