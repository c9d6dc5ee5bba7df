// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace monge
{
/// The simplest fraction within rounding of a time that was computed from numbers of size `scale`.
/// So 3 * 0.05 and 3 / 20.0 become one number, and ParaView lists one step for both.
inline double FrameTime(double time, double scale = 0)
{
  const double rounding =
    2 * std::numeric_limits<double>::epsilon() * std::max(std::abs(time), std::abs(scale));
  // The convergents of its continued fraction, for as long as their terms are exact.
  double above[2] = { 0, 1 };
  double below[2] = { 1, 0 };
  for (double rest = std::abs(time); std::max(above[1], below[1]) < 0x1p53;)
  {
    const double whole = std::floor(rest);
    for (double* terms : { above, below })
    {
      const double next = whole * terms[1] + terms[0];
      terms[0] = terms[1];
      terms[1] = next;
    }
    if (const double fraction = above[1] / below[1];
        std::abs(fraction - std::abs(time)) <= rounding)
    {
      return time < 0 && fraction > 0 ? -fraction : fraction;
    }
    rest = 1 / (rest - whole);
  }
  return time;
}
}
