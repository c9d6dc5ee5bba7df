// SPDX-License-Identifier: BSD-3-Clause
// The near-linear paths, against the dense ones or a closed form, on clouds of awkward kinds.

#include "Clouds.h"

#include "Losses/ClosestPoint.h"
#include "Losses/ExactTransport.h"
#include "Losses/GaussianMixture.h"
#include "Losses/KernelNorm.h"
#include "Losses/Sinkhorn.h"
#include "Spatial/TreeSums.h"
#include "Transport/SpreadSoftMin.h"

namespace monge::testing
{
namespace
{
using Pair = std::pair<Measure, Measure>;

/// Two small cubes far apart, with `share` of the points in the second.
Measure Clusters(int count, int seed, double share)
{
  Measure cloud = Box(count, 3, seed, 0, 0.1);
  for (int i = 0; i < share * count; ++i)
  {
    cloud.Positions[i][0] += 0.6;
  }
  return cloud;
}

/// A third of the points at one place, and one far away.
Measure Piled(int count, int seed)
{
  Measure cloud = Sphere(count, seed);
  std::fill_n(cloud.Positions[0], count, 0.0);
  cloud.Positions[count - 1][1] = 5;
  return cloud;
}

/// In four dimensions there are no blocks and no pruning.
Measure Lifted(const Measure& measure)
{
  Measure result{ Points(measure.Size(), 4), measure.Weights };
  for (std::size_t i = 0; i < measure.Size(); ++i)
  {
    std::copy_n(measure.Positions[i], measure.Dimension(), result.Positions[i]);
  }
  return result;
}

struct Kind
{
  const char* Name;
  Pair (*Make)(int count);
};

const Kind Kinds[] = { { "Apart",
                         [](int n)
                         {
                           return Pair(Weighted(Sphere(n, 1), 2),
                             Mapped(Sphere(n + 99, 3), { 1.2, 0.8, 0.5 }, { 0.2, 0.1, 0.1 }));
                         } },
  { "Overlapping", [](int n) { return Pair(Sphere(n, 1), Sphere(n, 2)); } },
  { "Clusters", [](int n) { return Pair(Clusters(n, 1, 0.5), Clusters(n, 2, 0.52)); } },
  { "Flat", [](int n) { return Pair(Box(n, 2, 1, 0, 0.5), Weighted(Box(n, 2, 2, 0.2, 0.4), 3)); } },
  { "Collinear",
    [](int n)
    {
      return Pair(Line(Box(n, 1, 1).Positions.Values), Line(Box(n, 1, 2, 0, 0.7).Positions.Values));
    } },
  { "Piled", [](int n) { return Pair(Piled(n, 1), Piled(n, 2)); } },
  { "FarApart", [](int n) { return Pair(Sphere(n, 1), Box(n, 3, 2, 300, 0.5)); } },
  { "Scattered", [](int n) { return Pair(Scattered(n, 1), Scattered(n, 2)); } } };

class FastPaths : public ::testing::TestWithParam<Kind>
{
protected:
  static void ExpectClose(
    const Evaluation& fast, const Evaluation& slow, double loss, double velocity)
  {
    EXPECT_NEAR(fast.Value / slow.Value, 1, loss);
    EXPECT_LT(RelativeError(fast.Velocity.Values, slow.Velocity.Values), velocity);
  }
};

TEST_P(FastPaths, MultilevelSumsMatchDenseOnes)
{
  const auto [x, y] = GetParam().Make(10500);
  for (const RadialKernel& kernel :
    { RadialKernel{ .Shape = Profile::Gaussian, .Scale = 0.1, .Smoothing = 0 },
      { .Shape = Profile::Gaussian, .Scale = 0.005, .Smoothing = 0 },
      { .Shape = Profile::Exponential, .Scale = 0.2, .Smoothing = 1e-5 },
      { .Shape = Profile::Energy, .Scale = 1, .Smoothing = 0 } })
  {
    const Evaluation fast = Compare(KernelNorm(kernel), x, y);
    EXPECT_GT(fast.Details.Get<int>("InterpolationOrder"), 0);
    ExpectClose(fast, Compare(KernelNorm(kernel, 0), x, y), 1e-4, 1e-3);
  }
}

TEST_P(FastPaths, TheMixtureOnStandInsMatchesThatOnPoints)
{
  const auto [x, y] = GetParam().Make(20000);
  ExpectClose(
    Compare(GaussianMixture(0.2), x, y), Compare(GaussianMixture(0.2, 0), x, y), 1e-4, 1e-3);
}

TEST_P(FastPaths, SinkhornOnBlocksMatchesSinkhornOnPoints)
{
  const auto [x, y] = GetParam().Make(2500);
  for (const std::optional<double> reach : { std::optional<double>(), { 0.3 } })
  {
    Evaluation fast = Compare(Sinkhorn({ .Blur = 0.06, .Reach = reach }), x, y);
    fast.Velocity = Lifted(Uniform(fast.Velocity)).Positions;
    EXPECT_EQ(fast.Details.Get<int>("Converged"), 1);
    ExpectClose(fast,
      Compare(Sinkhorn({ .Blur = 0.06, .Reach = reach, .Tolerance = 1e-5 }), Lifted(x), Lifted(y)),
      1e-3, 1e-2);
  }
}

TEST_P(FastPaths, TreesFindTheNearestPoints)
{
  const auto [x, y] = GetParam().Make(2000);
  double loss = 0;
  for (std::size_t i = 0; i < x.Size(); ++i)
  {
    double least = HUGE_VAL;
    for (std::size_t j = 0; j < y.Size(); ++j)
    {
      least = std::min(least, SquaredDistance(x.Positions[i], y.Positions[j], x.Dimension()));
    }
    loss += x.Weights[i] * least / 2;
  }
  EXPECT_NEAR(Compare(ClosestPoint(), x, y).Value / loss, 1, 1e-10);
}

TEST_P(FastPaths, ExactTransportOnFewArcsMatchesThatOnAll)
{
  const auto [x, y] = GetParam().Make(700);
  EXPECT_NEAR(
    Compare(ExactTransport(), x, y).Value / Compare(ExactTransport(), Lifted(x), Lifted(y)).Value,
    1, 1e-8);
}

TEST_P(FastPaths, PruningDropsNothingThatMattersWhateverTheSlopes)
{
  Context host;
  const auto device = MakeCpuBackend(host);
  const auto [x, y] = GetParam().Make(3000);
  const Sites rows(*device, x);
  const Sites columns(*device, y);
  std::vector<double> wave(columns.Size());
  for (int j = 0; j < columns.Size(); ++j)
  {
    wave[j] = 0.05 * std::sin(9 * columns.OnHost().View().Axis(0)[j]);
  }
  const Potential g{ device->Upload(wave),
    device->Upload(Box(columns.Size(), y.Dimension(), 5, -1, 2).Positions.Values) };
  const Potential pruned = Extend(*device, rows, columns, g,
    { .Epsilon = 1e-4, .Softness = 0, .Single = false, .Accuracy = 1e-9 });
  const Potential dense = Extend(
    *device, rows, columns, g, { .Epsilon = 1e-4, .Softness = 0, .Single = false, .Accuracy = 0 });
  EXPECT_THAT(device->Download(pruned.Values),
    ::testing::Pointwise(::testing::DoubleNear(1e-11), device->Download(dense.Values)));
}

INSTANTIATE_TEST_SUITE_P(
  Each, FastPaths, ::testing::ValuesIn(Kinds), [](const auto& kind) { return kind.param.Name; });

TEST(LargeClouds, SinkhornFindsAPositiveStretchOnFewStandIns)
{
  // Where the map stretches by 2 and less, the blur's bias is well under these bounds.
  const Measure x = Box(150000, 2, 1, -0.5);
  const Measure y = Mapped(x, { 1.5, 0.7 }, { 0.3, 0 });
  std::vector<double> moves = y.Positions.Values;
  for (std::size_t k = 0; k < moves.size(); ++k)
  {
    moves[k] -= x.Positions.Values[k];
  }
  const Evaluation result = Compare(Sinkhorn({ .Blur = 0.01 }), x, y);
  EXPECT_NEAR(result.Value / (Norm(moves) * Norm(moves) / 2 / 150000), 1, 2e-3);
  EXPECT_LT(RelativeError(result.Velocity.Values, moves), 1e-2);
  EXPECT_LT(result.Details.Get<std::int64_t>("PointsSolved"), 50000);
}

TEST(LargeClouds, EqualCloudsGiveZero)
{
  const Measure x = Sphere(15000, 1);
  for (const LossRecipe& recipe : { Sinkhorn(),
         KernelNorm({ .Shape = Profile::Energy, .Scale = 1, .Smoothing = 1e-5 }), Chamfer() })
  {
    const Evaluation result = Compare(recipe, x, x);
    EXPECT_NEAR(result.Value, 0, 1e-12);
    EXPECT_LT(Norm(result.Velocity.Values), 1e-5);
  }
}

TEST(LargeClouds, APileOfDuplicatesIsOnePoint)
{
  const Measure pile = Line(std::vector<double>(300000, 1.0));
  EXPECT_NEAR(Compare(Chamfer(), pile, Mapped(pile, { 1, 1, 1 }, { 2, 0, 0 })).Value, 2, 1e-9);
  EXPECT_NEAR(Compare(Sinkhorn(), pile, Mapped(pile, { 1, 1, 1 }, { 2, 0, 0 })).Value, 2, 1e-9);
}

TEST(LargeClouds, TheNumberOfThreadsChangesNoBit)
{
  const auto [x, y] = Kinds[0].Make(30000);
  for (const LossRecipe& recipe : { Sinkhorn({ .Blur = 0.03 }),
         KernelNorm({ .Shape = Profile::Exponential, .Scale = 0.2, .Smoothing = 0 }),
         GaussianMixture() })
  {
    EXPECT_EQ(
      Compare(recipe, x, y, {}, 1).Velocity.Values, Compare(recipe, x, y, {}, 3).Velocity.Values);
  }
}

TEST(LargeClouds, EveryLongLossHonorsAnAbort)
{
  const auto [x, y] = Kinds[1].Make(200000);
  for (const LossRecipe& recipe : { Sinkhorn({ .Blur = 0.003 }),
         KernelNorm({ .Shape = Profile::Energy, .Scale = 1, .Smoothing = 0 }, 0),
         GaussianMixture(1, 0) })
  {
    int calls = 0;
    Context host(0, [&](double /*share*/) { return ++calls < 5; });
    EXPECT_THROW(Comparison(*MakeCpuBackend(host), recipe, x, y).Evaluate(x.Positions), Aborted);
  }
}
}
}
