// SPDX-License-Identifier: BSD-3-Clause
// Losses and flows between clouds that are spread over ranks, against one rank's results.

#include "Clouds.h"
#include "HostRuntime.h"
#include "Kinds.h"
#include "ThreadRanks.h"

#include "Flows/GradientFlow.h"
#include "Losses/ClosestPoint.h"
#include "Losses/ExactTransport.h"
#include "Losses/KernelNorm.h"
#include "Losses/Sinkhorn.h"
#include "Parallel/Pooling.h"

#include <numeric>

namespace monge::testing
{
namespace
{
struct Split
{
  int Ranks = 3;
  Dealing Source = Dealing::AtRandom;
  Dealing Target = Dealing::InSlabs;
  bool RoundAlike = true;
  bool OnEmulatedCards = false;
};

struct SpreadEvaluation : Evaluation
{
  std::vector<Traffic> Counted;
};

SpreadEvaluation CompareSpread(
  const LossRecipe& recipe, const Measure& x, const Measure& y, const Split& split)
{
  SpreadEvaluation whole{ { 0, x.Positions }, std::vector<Traffic>(split.Ranks) };
  std::vector<double> values(split.Ranks);
  OnSpreadRanks(split.Ranks,
    [&](int rank, Context& host)
    {
      host.Holders()->RoundAlike = split.RoundAlike;
      const auto device = split.OnEmulatedCards ? MakeEmulatedBackend(host) : MakeCpuBackend(host);
      const std::vector<int> rows = Dealt(x.Positions, split.Source, rank, split.Ranks);
      const Measure source = Subset(x, rows);
      const Measure target = Subset(y, Dealt(y.Positions, split.Target, rank, split.Ranks));
      const Evaluation own = Comparison(*device, recipe, source, target).Evaluate(source.Positions);
      PutRows(own.Velocity.Values, rows, whole.Velocity.Values);
      values[rank] = own.Value;
      whole.Counted[rank] = host.Holders()->Counted;
      if (rank == 0)
      {
        whole.Details = own.Details;
      }
    });
  EXPECT_THAT(values, ::testing::Each(whole.Value = values[0]));
  return whole;
}

/// Weighted by the mass, as the losses' promises are.
double VelocityGap(Points a, Points b, const Measure& x)
{
  for (std::size_t k = 0; k < a.Values.size(); ++k)
  {
    a.Values[k] *= std::sqrt(x.Weights[k / a.Dimension]);
    b.Values[k] *= std::sqrt(x.Weights[k / a.Dimension]);
  }
  return RelativeError(a.Values, b.Values);
}

void ExpectAsOnOneRank(const LossRecipe& recipe, const CloudPair& pair, const Split& split,
  double lossTolerance, double velocityTolerance)
{
  const Evaluation alone = Compare(recipe, pair.X, pair.Y, {});
  const Evaluation spread = CompareSpread(recipe, pair.X, pair.Y, split);
  EXPECT_NEAR(spread.Value, alone.Value, lossTolerance * alone.Value);
  EXPECT_EQ(spread.Details.Warnings, alone.Details.Warnings);
  if (recipe.HasVelocity)
  {
    EXPECT_LE(VelocityGap(spread.Velocity, alone.Velocity, pair.X), velocityTolerance);
  }
}

const LossRecipe Energy = KernelNorm({ .Shape = Profile::Energy });

/// Each kind meets other pairings, numbers of ranks and dealings in each test.
class SpreadKinds : public ::testing::TestWithParam<int>
{
protected:
  static CloudPair PairOf(int turn, int count)
  {
    return Pair(Kinds[GetParam()], Pairings[(GetParam() + turn) % Pairings.size()], count, 5);
  }

  static Split SplitOf(int turn)
  {
    const int k = GetParam() + turn;
    return { std::array{ 2, 3, 4, 8 }[k % 4], static_cast<Dealing>(k % 3),
      static_cast<Dealing>(k / 3 % 3) };
  }
};

TEST_P(SpreadKinds, Sinkhorn)
{
  ExpectAsOnOneRank(Sinkhorn({}), PairOf(0, 4000), SplitOf(0), 1e-3, 1e-2);
}

TEST_P(SpreadKinds, KernelNorm)
{
  const LossRecipe gaussian = KernelNorm({ .Shape = Profile::Gaussian, .Scale = 0.1 });
  ExpectAsOnOneRank(
    GetParam() % 2 == 0 ? Energy : gaussian, PairOf(1, 21000), SplitOf(1), 1e-3, 1e-3);
}

TEST_P(SpreadKinds, NearestPoints)
{
  for (int turn = 0; turn < std::ssize(Pairings); ++turn)
  {
    // On a lattice, either of two points may be the nearest.
    const double velocity = Kinds[GetParam()] == "voxels" ? HUGE_VAL : 1e-6;
    ExpectAsOnOneRank(
      turn % 3 < 2 ? Chamfer() : Hausdorff(90), PairOf(turn, 8000), SplitOf(turn), 1e-9, velocity);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, SpreadKinds, ::testing::Range(0, static_cast<int>(Kinds.size())),
  [](const auto& kind) { return Kinds[kind.param]; });

/// With a tenth of the source massless, and a pile.
CloudPair Dense(const std::string& kind, const std::string& pairing)
{
  CloudPair pair = Pair(kind, pairing, 24000, 6);
  std::fill_n(pair.X.Weights.begin(), 2400, 0);
  std::fill_n(pair.Y.Positions[0], 300, 0);
  return pair;
}

TEST(SpreadLoss, DenseCloudsAreSolvedOnAGridWithLoosePointsAround)
{
  const CloudPair pair = Dense("gaussian", "resampled");
  const LossRecipe recipe = Sinkhorn({ .Blur = 0.1 });
  EXPECT_EQ(
    CompareSpread(recipe, pair.X, pair.Y, {}).Details.Get<std::int64_t>("PointsSolved"), 45600);
  ExpectAsOnOneRank(recipe, pair, { .Ranks = 4 }, 1e-3, 1e-2);
}

TEST(SpreadLoss, RanksMayOutnumberThePoints)
{
  const LossRecipe recipes[] = { Sinkhorn({}), Energy, ClosestPoint() };
  for (int k = 0; k < 27; ++k)
  {
    const Split split{ 5 + k % 11, static_cast<Dealing>(k / 3 % 3),
      static_cast<Dealing>(k / 9 % 3) };
    const CloudPair pair{ Weighted(Box(1 + k % 7, 3, k), k),
      Weighted(Box(2 + k * k % 500, 3, k + 1), k) };
    SCOPED_TRACE(k);
    ExpectAsOnOneRank(recipes[k % 3], pair, split, 1e-3, 1e-2);
  }
}

TEST(SpreadLoss, RanksThatRoundDifferentlyTakeTheFirstOnesSummaries)
{
  const Split unlike{ .RoundAlike = false };
  ExpectAsOnOneRank(Sinkhorn({ .Blur = 0.1 }), Dense("square", "resampled"), unlike, 1e-3, 1e-2);
  ExpectAsOnOneRank(Sinkhorn({ .Reach = 1 }), Dense("sphere", "apart"), unlike, 1e-3, 1e-2);
  ExpectAsOnOneRank(Energy, Pair("cube", "apart", 500, 1), unlike, 1e-6, 1e-5);
}

TEST(SpreadLoss, CardsExchangeThroughTheHost)
{
  const Split cards{ .Ranks = 2, .Source = Dealing::Unevenly, .OnEmulatedCards = true };
  ExpectAsOnOneRank(
    Sinkhorn({ .Blur = 0.2 }), Pair("square", "resampled", 3000, 1), cards, 1e-3, 1e-2);
  ExpectAsOnOneRank(Chamfer(), Pair("cube", "resampled", 1000, 1), cards, 1e-9, 1e-9);
}

TEST(SpreadLoss, OtherLossesAndDimensionsAreGathered)
{
  ExpectAsOnOneRank(ExactTransport(), Pair("cube", "apart", 300, 1), {}, 1e-9, 1e-9);
  ExpectAsOnOneRank(Sinkhorn({ .Blur = 0.2 }), Gaussians(300, 8, 1), {}, 1e-3, 1e-2);
}

TEST(SpreadLoss, TrafficIsARanksShare)
{
  // A point is 32 bytes on its way, and its velocity 24. Gathering would bring 64 for every one.
  constexpr int count = 120000;
  const CloudPair pair = Pair("sphere", "apart", count, 1);
  const Split split{ 8, Dealing::AtRandom, Dealing::AtRandom };
  for (const Traffic& own : CompareSpread(ClosestPoint(), pair.X, pair.Y, split).Counted)
  {
    EXPECT_LT(own.BytesReceived, 40 * count);
  }
}

TEST(SpreadLoss, WhatWouldNotFitIsRefused)
{
  const CloudPair pair = Pair("cube", "apart", 4000, 1);
  const auto refusals = [&](const LossRecipe& recipe)
  {
    return OnRanks(2,
      [&](int rank, Context& host)
      {
        host.SetHeld(Holding::Spread);
        host.Holders()->Memory = 1e6;
        const Measure x = Subset(pair.X, Dealt(pair.X.Positions, Dealing::AtRandom, rank, 2));
        const Measure y = Subset(pair.Y, Dealt(pair.Y.Positions, Dealing::AtRandom, rank, 2));
        Comparison(*MakeCpuBackend(host), recipe, x, y).Evaluate(x.Positions);
      });
  };
  using ::testing::Each;
  using ::testing::HasSubstr;
  EXPECT_THAT(refusals(ExactTransport()), Each(HasSubstr("takes all 4000 points")));
  EXPECT_THAT(refusals(Sinkhorn({ .Blur = 0.01 })), Each(HasSubstr("Raise Blur")));
  EXPECT_THAT(refusals(Sinkhorn({ .Blur = 0.3 })), Each(""));
}

TEST(SpreadFlow, FramesAreThoseOfOneRankInAnyOrder)
{
  CloudPair pair = Pair("sphere", "apart", 2000, 2);
  std::fill_n(pair.X.Positions[980], 120, 0.1);
  for (const FlowOptions& options :
    { FlowOptions{ .TimeStep = 0.3, .Duration = 1.2, .CacheBytes = 1e5, .TrajectoryCount = 7 },
      FlowOptions{ .TimeStep = 0.5, .Duration = 2, .AdaptiveStep = true, .SmoothingWidth = 0.3 } })
  {
    const LossRecipe recipe = options.AdaptiveStep ? Chamfer() : Sinkhorn({});
    Context alone;
    const auto cpu = MakeCpuBackend(alone);
    const Points expected = GradientFlow(*cpu, recipe, pair.X, pair.Y, {}, options).At(3).Positions;
    std::vector<double> found(expected.Values.size());
    OnSpreadRanks(3,
      [&](int rank, Context& host)
      {
        // The second rank has no points, and the pile lies on both others. It is shaken by the
        // order of the points, which is kept.
        std::vector<int> rows(rank == 1 ? 0 : 1000);
        std::iota(rows.begin(), rows.end(), 500 * rank);
        const auto device = MakeCpuBackend(host);
        GradientFlow flow(*device, recipe, Subset(pair.X, rows), Subset(pair.Y, rows), {}, options);
        flow.At(4);
        flow.At(0);
        PutRows(flow.At(3).Positions.Values, rows, found);
        EXPECT_EQ(SumOver(host.Holders(), flow.Tracked().size()), options.TrajectoryCount);
      });
    EXPECT_LT(RelativeError(found, expected.Values), 1e-3) << options.AdaptiveStep;
  }
}
}
}
