// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/LineSample.h"

#include "Base/Error.h"

#include <numbers>
#include <numeric>
#include <set>

namespace monge
{
std::vector<int> SampleLines(const std::vector<PlanEntry>& entries, int count)
{
  RequireNonNegative("NumberOfSampleLines", count);
  if (std::ssize(entries) <= count)
  {
    std::vector<int> all(entries.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::vector<double> sums(entries.size());
  std::ranges::transform(entries, sums.begin(), &PlanEntry::Mass);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  // The golden ratio's multiples spread evenly, and do not fall in step with the rows of a scan.
  std::set<int> drawn;
  for (int k = 0; k < count; ++k)
  {
    const double mass = std::fmod(0.5 + k * std::numbers::phi, 1) * sums.back();
    drawn.insert(
      static_cast<int>(std::upper_bound(sums.begin(), sums.end() - 1, mass) - sums.begin()));
  }
  return { drawn.begin(), drawn.end() };
}

void WarnOfThinning(const Plan& plan, std::optional<double> massShare, Report& report)
{
  constexpr double slack = 1e-3; // Of the share: rounding, which nobody sees.
  if (const double shown = plan.Details.Get<double>("MassShown");
      massShare && shown < (1 - slack) * *massShare)
  {
    report.Warn(Text("The lines hold only a share ", shown,
      " of the mass. Raise MaximumNumberOfLines, or lower Blur."));
  }
}
}
