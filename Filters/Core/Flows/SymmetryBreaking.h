// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A descent treats alike what is alike: coincident points never part, and a flat cloud that is
// pulled evenly to both sides stays flat. These move it off such a saddle, by seeded amounts, and
// only along directions in which a guide cloud extends, so that points in its plane stay there.
// The clouds are spread over the `ranks`, if there are any.

#include "Base/Measure.h"

namespace monge
{
class Communicator;

/// The points with mass that coincide with an earlier one.
std::vector<int> Repeats(const Measure& cloud, Communicator* ranks = nullptr);

/// Moves some of the points by about `length`.
void Shake(Points& points, const std::vector<int>& some, const Measure& guide, double length,
  Communicator* ranks = nullptr);

/// Moves all points by about `length` across the line, plane or other flat that they lie in, if the
/// guide extends across it. Returns whether it has.
bool Thicken(Measure& cloud, const Measure& guide, double length, Communicator* ranks = nullptr);
}
