// SPDX-License-Identifier: BSD-3-Clause
#include "Geometry/Rounding.h"

#include "Base/Error.h"
#include "Parallel/Pooling.h"
#include "Parallel/SpreadPoints.h"

#include <limits>

namespace monge
{
void WarnOfSinglePrecision(
  Communicator* ranks, const Measure& measure, const std::string& role, Report& report)
{
  const std::size_t count = SumOver(ranks, measure.Size());
  if (count < 2)
  {
    return;
  }
  double farthest = 0;
  for (const double x : Centroid(ranks, measure))
  {
    farthest = std::max(farthest, std::abs(x));
  }
  const double step = farthest * std::numeric_limits<float>::epsilon();
  const double extent = Extent(ranks, measure);
  // The spacing of a surface's points, roughly.
  const double detail = extent / std::sqrt(static_cast<double>(count));
  if (step > 0.05 * detail && (extent > 0 || step > 1e-2))
  {
    report.Warn(Text(role, ": its single-precision coordinates are rounded to about ", step,
      ", which is too coarse for its detail. Move it near the origin before saving it, or use a "
      "format that keeps double precision, such as VTP."));
  }
}
}
