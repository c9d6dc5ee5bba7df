// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Jobs.h"

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace monge
{
/// Points grouped by the cells of a grid with a corner at the origin.
struct Grid
{
  using Cell = std::array<std::int64_t, TreeAxes>;

  std::vector<Cell> Cells; ///< The occupied ones, by their lowest corner over the width.
  std::vector<int> CellOf;
};

/// Nothing if there are more than three dimensions, or more than `most` cells.
std::optional<Grid> Rasterize(const PointsView& points, double width, double most);
}
