// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Transport between fields in the terms that users give: densities, and lengths that may be
// relative.

#include "Fields/FieldInterpolation.h"
#include "Losses/Frame.h"

namespace monge
{
/// Mass over volume, at each node.
std::vector<double> DensityOf(const RegularGrid& grid, GridMass mass);

/// What a GPU could save on so many transports, as in LossCost.
double TransportWork(const RegularGrid& grid, double count = 1);

/// A blur in the data's units: one cell if `blur` is 0. Relative lengths are fractions of `size`.
/// Reports LengthUnit, and Blur in that unit.
double ChooseBlur(
  const RegularGrid& grid, double size, double blur, Lengths lengths, Report& details);

/// Blur and Reach are in the unit of `lengths`, which the target sets, and Blur may be 0. Also
/// reports what ChooseBlur does, and Device.
FieldInterpolation TransportField(Backend& backend, const RegularGrid& grid, GridMass source,
  GridMass target, SinkhornOptions options, Lengths lengths);
}
