// SPDX-License-Identifier: BSD-3-Clause
#include "Shapes/PoseSearch.h"

#include <algorithm>

namespace monge
{
std::vector<Hypotheses> SearchPoses(
  const PairFitter& fitter, const std::vector<PairFit>& pairs, bool reflections)
{
  // Successive halving: two rough turns show most starts to be hopeless, and the rest are refined.
  struct Stage
  {
    int Rounds;
    double Tolerance; ///< The share of the mass that may be misplaced.
    std::size_t Survivors;
    double Apart; ///< In radians.
  };
  const Stage stages[] = {
    { .Rounds = 2, .Tolerance = 0.2, .Survivors = 20, .Apart = SamePose / 2 },
    { .Rounds = 6, .Tolerance = 0.05, .Survivors = 12, .Apart = SamePose }
  };
  constexpr std::size_t batch = 256;
  const std::vector<Matrix3> starts = AxisStarts(reflections);

  std::vector<Hypotheses> found;
  for (std::size_t first = 0; first < pairs.size(); first += batch)
  {
    fitter.Host().Progress(static_cast<double>(first) / static_cast<double>(pairs.size()));
    const double done = static_cast<double>(first) / static_cast<double>(pairs.size());
    const Context::Stage quiet(fitter.Host(), done, done);
    for (std::size_t p = first; p < std::min(first + batch, pairs.size()); ++p)
    {
      found.emplace_back();
      for (const Matrix3& start : starts)
      {
        found.back().push_back({ pairs[p].First, pairs[p].Second, start });
      }
    }
    for (const Stage& stage : stages)
    {
      std::vector<PairFit> all;
      for (std::size_t p = first; p < found.size(); ++p)
      {
        all.insert(all.end(), found[p].begin(), found[p].end());
      }
      fitter.Improve(all, stage.Rounds, stage.Tolerance);
      auto next = all.begin();
      for (std::size_t p = first; p < found.size(); ++p)
      {
        std::copy_n(next, found[p].size(), found[p].begin());
        next += static_cast<std::ptrdiff_t>(found[p].size());
        KeepBest(found[p], stage.Survivors, stage.Apart);
      }
    }
  }
  return found;
}

void KeepBest(Hypotheses& fits, std::size_t count, double apart)
{
  std::stable_sort(
    fits.begin(), fits.end(), [](const PairFit& a, const PairFit& b) { return a.Cost < b.Cost; });
  // Rotations that are an angle apart differ by this much, and a mirror image differs by 2 at
  // least.
  const double square = std::min(8 * std::pow(std::sin(apart / 2), 2), 4.0);
  Hypotheses kept;
  for (const PairFit& fit : fits)
  {
    if (kept.size() < count &&
      std::none_of(kept.begin(), kept.end(),
        [&](const PairFit& other)
        { return (fit.Rotation - other.Rotation).squaredNorm() < square; }))
    {
      kept.push_back(fit);
    }
  }
  fits = std::move(kept);
}

}
