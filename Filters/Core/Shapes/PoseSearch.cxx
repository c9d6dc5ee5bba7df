// SPDX-License-Identifier: BSD-3-Clause
#include "Shapes/PoseSearch.h"

#include <algorithm>
#include <span>

namespace monge
{
namespace
{
/// Successive halving: two rough turns show most starts to be hopeless, and the rest are refined.
struct Heat
{
  int Rounds;
  double Tolerance; ///< The share of the mass that may be misplaced.
  int Survivors;
  double Apart; ///< In radians.
};
constexpr Heat Heats[] = {
  { .Rounds = 2, .Tolerance = 0.2, .Survivors = 20, .Apart = SamePose / 2 },
  { .Rounds = 6, .Tolerance = 0.05, .Survivors = 12, .Apart = SamePose }
};
constexpr std::size_t PairsPerBatch = 256;

/// Rotations that are an angle apart differ by this much, and a mirror image by 4 at least.
double SquaredChord(double angle)
{
  return std::min(8 * Square(std::sin(angle / 2)), 4.0);
}

std::vector<Hypotheses> SearchBatch(const PairFitter& fitter, const std::vector<op::Contest>& pairs,
  const std::vector<op::BestTurn>& starts)
{
  Backend& device = fitter.Device;
  const Buffer<op::Contest> contests = device.Upload(pairs);
  Buffer<op::BestTurn> turns = device.Upload(starts);
  int width = static_cast<int>(starts.size());
  for (const Heat& heat : Heats)
  {
    const Buffer<ShapeMatch> matches = device.Allocate<ShapeMatch>(pairs.size() * width);
    device.Each(matches.Size(),
      op::StartMatches{ contests.Data(), turns.Data(), width, &heat == Heats, matches.Data() });
    const Buffer<op::BestTurn> reached = fitter.Improve(matches, heat.Rounds, heat.Tolerance);
    turns = device.Allocate<op::BestTurn>(pairs.size() * heat.Survivors);
    device.Each(pairs.size(),
      op::KeepSurvivors{ contests.Data(), reached.Data(), width, heat.Survivors,
        SquaredChord(heat.Apart), turns.Data() });
    width = heat.Survivors;
  }

  const auto ended = device.Fetch(contests.Data(), pairs.size());
  const std::vector<op::BestTurn> survivors = device.Download(turns);
  std::vector<Hypotheses> found(pairs.size());
  for (std::size_t p = 0; p < pairs.size(); ++p)
  {
    for (const op::BestTurn& turn : std::span(&survivors[p * width], (*ended)[p].Count))
    {
      found[p].push_back(
        { pairs[p].First, pairs[p].Second, LoadRotation(turn.Rotation), turn.Cost });
    }
  }
  return found;
}
}

std::vector<Hypotheses> SearchPoses(
  const PairFitter& fitter, const std::vector<PairFit>& pairs, bool reflections)
{
  std::vector<op::BestTurn> starts;
  for (const Matrix3& start : AxisStarts(reflections))
  {
    StoreRotation(start, starts.emplace_back().Rotation);
  }
  std::vector<Hypotheses> found(pairs.size());
  fitter.Host().DistributeItems(
    pairs.size(),
    [&](std::size_t next, std::size_t stride)
    {
      while (next < pairs.size())
      {
        fitter.Host().Progress(static_cast<double>(next) / static_cast<double>(pairs.size()));
        std::vector<op::Contest> batch;
        for (std::size_t p = next; p < pairs.size() && batch.size() < PairsPerBatch; p += stride)
        {
          batch.push_back({ pairs[p].First, pairs[p].Second, static_cast<int>(starts.size()) });
        }
        for (Hypotheses& fits : SearchBatch(fitter, batch, starts))
        {
          found[next] = std::move(fits);
          next += stride;
        }
      }
    },
    [&](std::size_t p, std::size_t /*end*/, Archive& archive)
    {
      std::size_t count = found[p].size();
      archive(count);
      found[p].resize(count, pairs[p]);
      for (PairFit& fit : found[p])
      {
        fit.Serialize(archive);
      }
    });
  return found;
}

void KeepBest(Hypotheses& fits, double apart)
{
  const int count = static_cast<int>(fits.size());
  fits.resize(op::KeepDistinct(fits.data(), count, count, SquaredChord(apart),
    [](const PairFit& fit) { return fit.Rotation.data(); }));
}
}
