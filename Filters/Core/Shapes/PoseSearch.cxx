// SPDX-License-Identifier: BSD-3-Clause
#include "Shapes/PoseSearch.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace monge
{
namespace
{
double Knob(const char* n, double d)
{
  const char* s = getenv(n);
  return s ? atof(s) : d;
}
/// Costs under this are rounding.
constexpr double LeastCost = 1e-4;

void KeepBest(Hypotheses& fits, std::size_t count, double apart)
{
  std::stable_sort(
    fits.begin(), fits.end(), [](const PairFit& a, const PairFit& b) { return a.Cost < b.Cost; });
  Hypotheses kept;
  for (const PairFit& fit : fits)
  {
    if (kept.size() < count &&
      std::none_of(kept.begin(), kept.end(),
        [&](const PairFit& other) { return AngleBetween(fit.Rotation, other.Rotation) < apart; }))
    {
      kept.push_back(fit);
    }
  }
  fits = std::move(kept);
}

/// Near pairs say more about a pose than far ones.
double Trust(const PairFit& fit)
{
  static const double power = Knob("KT", 1);
  return std::pow(std::max(fit.Cost, 0.0) + 10 * LeastCost, -power);
}

/// What a pair holds against a rotation: the logarithm of its cost there over its least cost.
double Objection(const Hypotheses& fits, const Matrix3& rotation)
{
  const auto level = [&](const PairFit& fit)
  {
    return std::log(
      (std::max(fit.Cost, 0.0) + LeastCost) / (std::max(fits[0].Cost, 0.0) + LeastCost));
  };
  double least = level(fits.back()) + 0.2;
  for (const PairFit& fit : fits)
  {
    // The small slope prefers the nearer of two poses that fit alike.
    const double angle = AngleBetween(fit.Rotation, rotation) / SamePose;
    least =
      std::min(least, level(fit) + 0.05 * angle * angle + std::pow(std::max(angle - 0.7, 0.0), 2));
  }
  return least;
}

/// The best turn of the shapes for which `moves` holds, by the vote of some pairs that each have
/// one such shape.
template <class Moves>
Matrix3 Vote(
  const std::vector<Matrix3>& poses, std::vector<const Hypotheses*> voters, const Moves& moves)
{
  constexpr std::size_t mostVoters = 64;
  constexpr std::size_t proposers = 6;
  std::stable_sort(voters.begin(), voters.end(),
    [](const Hypotheses* a, const Hypotheses* b) { return a->front().Cost < b->front().Cost; });
  voters.resize(std::min(voters.size(), mostVoters));

  Matrix3 best = Matrix3::Identity();
  double least = HUGE_VAL;
  for (std::size_t k = 0; k < std::min(voters.size(), proposers); ++k)
  {
    for (const PairFit& proposal : *voters[k])
    {
      const Matrix3 gap =
        poses[proposal.Second] * proposal.Rotation * poses[proposal.First].transpose();
      const Matrix3 turn = moves(proposal.First) ? gap : Matrix3(gap.transpose());
      double total = 0;
      for (const Hypotheses* voter : voters)
      {
        const PairFit& fit = voter->front();
        total += Trust(fit) *
          Objection(*voter,
            poses[fit.Second].transpose() * (moves(fit.First) ? turn : Matrix3(turn.transpose())) *
              poses[fit.First]);
      }
      if (total < least)
      {
        least = total;
        best = turn;
      }
    }
  }
  return NearestRotation(best, best.determinant());
}

/// Each pair's hypothesis that is nearest to the poses.
std::vector<PairFit> Agreeing(
  const std::vector<Matrix3>& poses, const std::vector<Hypotheses>& pairs)
{
  std::vector<PairFit> fits;
  for (const Hypotheses& pair : pairs)
  {
    const Matrix3 rotation = poses[pair[0].Second].transpose() * poses[pair[0].First];
    fits.push_back(*std::min_element(pair.begin(), pair.end(),
      [&](const PairFit& a, const PairFit& b)
      { return AngleBetween(a.Rotation, rotation) < AngleBetween(b.Rotation, rotation); }));
  }
  return fits;
}
}

std::vector<Hypotheses> SearchPoses(
  const PairFitter& fitter, const std::vector<PairFit>& pairs, bool reflections)
{
  struct Heat
  {
    int Rounds;
    double Tolerance;
    std::size_t Survivors;
    double Apart;
  };
  const Heat heats[] = { { int(Knob("R1", 2)), 0.2, std::size_t(Knob("S1", 16)), SamePose / 2 },
    { int(Knob("R2", 6)), 0.05, 8, SamePose } };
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
    for (const Heat& heat : heats)
    {
      std::vector<PairFit> all;
      for (std::size_t p = first; p < found.size(); ++p)
      {
        all.insert(all.end(), found[p].begin(), found[p].end());
      }
      fitter.Improve(all, heat.Rounds, heat.Tolerance);
      auto next = all.begin();
      for (std::size_t p = first; p < found.size(); ++p)
      {
        std::copy_n(next, found[p].size(), found[p].begin());
        next += static_cast<std::ptrdiff_t>(found[p].size());
        KeepBest(found[p], heat.Survivors, heat.Apart);
      }
    }
  }
  return found;
}

std::vector<Matrix3> SynchronizePoses(int count, const std::vector<Hypotheses>& pairs)
{
  std::vector<const Hypotheses*> order;
  std::vector<std::vector<const Hypotheses*>> around(count);
  for (const Hypotheses& pair : pairs)
  {
    order.push_back(&pair);
    around[pair[0].First].push_back(&pair);
    around[pair[0].Second].push_back(&pair);
  }
  std::stable_sort(order.begin(), order.end(),
    [](const Hypotheses* a, const Hypotheses* b) { return a->front().Cost < b->front().Cost; });

  std::vector<Matrix3> poses(count, Matrix3::Identity());
  std::vector<int> groupOf(count);
  std::vector<std::vector<int>> groups;
  for (int s = 0; s < count; ++s)
  {
    groups.push_back({ groupOf[s] = s });
  }
  // Turns some shapes together, by the vote of their pairs with the shapes for which `votes` holds.
  std::vector<bool> moving(count);
  const auto settle = [&](const std::vector<int>& shapes, const auto& votes)
  {
    for (const int s : shapes)
    {
      moving[s] = true;
    }
    std::vector<const Hypotheses*> voters;
    for (const int s : shapes)
    {
      for (const Hypotheses* pair : around[s])
      {
        if (const int other = pair->front().First + pair->front().Second - s;
            !moving[other] && votes(other))
        {
          voters.push_back(pair);
        }
      }
    }
    const Matrix3 turn = Vote(poses, voters, [&](int s) { return moving[s]; });
    for (const int s : shapes)
    {
      poses[s] = turn * poses[s];
      moving[s] = false;
    }
  };

  std::vector<std::vector<int>> joined;
  for (const Hypotheses* pair : order)
  {
    int small = groupOf[pair->front().First];
    int large = groupOf[pair->front().Second];
    if (small == large)
    {
      continue;
    }
    if (groups[small].size() > groups[large].size())
    {
      std::swap(small, large);
    }
    settle(groups[small], [&](int s) { return groupOf[s] == large; });
    for (const int s : groups[small])
    {
      groupOf[s] = large;
      groups[large].push_back(s);
    }
    joined.push_back(std::move(groups[small]));
  }

  // Now that all have a pose, each group that was joined can hear all its neighbors.
  const std::vector<bool> none(count);
  for (int sweep = 0; sweep < 2; ++sweep)
  {
    AveragePoses(poses, Agreeing(poses, pairs), none);
    std::for_each(joined.rbegin(), joined.rend(),
      [&](const std::vector<int>& group) { settle(group, [](int /*shape*/) { return true; }); });
  }
  AveragePoses(poses, Agreeing(poses, pairs), none);
  return poses;
}

void AveragePoses(
  std::vector<Matrix3>& poses, const std::vector<PairFit>& fits, const std::vector<bool>& fixed)
{
  constexpr int sweeps = 30;
  std::vector<std::vector<std::pair<const PairFit*, double>>> around(poses.size());
  for (const PairFit& fit : fits)
  {
    around[fit.First].emplace_back(&fit, std::pow(Trust(fit), 2));
    around[fit.Second].emplace_back(&fit, std::pow(Trust(fit), 2));
  }
  for (int sweep = 0; sweep < sweeps; ++sweep)
  {
    for (int s = 0; s < static_cast<int>(poses.size()); ++s)
    {
      Matrix3 sum = 1e-9 * poses[s];
      for (const auto& [fit, trust] : around[s])
      {
        const Matrix3 said = fit->First == s
          ? Matrix3(poses[fit->Second] * fit->Rotation)
          : Matrix3(poses[fit->First] * fit->Rotation.transpose());
        // Tukey's weight, which ends at about 45 degrees.
        sum += trust * std::pow(std::max(1 - (said - poses[s]).squaredNorm() / 1.2, 0.0), 2) * said;
      }
      poses[s] = fixed[s] ? poses[s] : NearestRotation(sum, poses[s].determinant());
    }
  }
}

std::vector<double> PoseDoubts(
  const std::vector<Matrix3>& poses, const std::vector<Hypotheses>& pairs)
{
  constexpr double aboutAsWell = 1.05;
  std::vector<double> against(poses.size());
  std::vector<double> totals(poses.size(), 1e-300);
  for (const Hypotheses& pair : pairs)
  {
    const Matrix3 rotation = poses[pair[0].Second].transpose() * poses[pair[0].First];
    double here = HUGE_VAL;
    double elsewhere = HUGE_VAL;
    for (const PairFit& fit : pair)
    {
      double& least = AngleBetween(fit.Rotation, rotation) < M_PI / 3 ? here : elsewhere;
      least = std::min(least, std::max(fit.Cost, 0.0) + 10 * LeastCost);
    }
    for (const int s : { pair[0].First, pair[0].Second })
    {
      against[s] += elsewhere < aboutAsWell * here ? Trust(pair[0]) : 0;
      totals[s] += Trust(pair[0]);
    }
  }
  std::transform(against.begin(), against.end(), totals.begin(), against.begin(), std::divides<>());
  return against;
}
}
