// SPDX-License-Identifier: BSD-3-Clause
// Sinkhorn's certificate against its true error, on every kind of cloud. The truth is a closed
// form, or a solve on all the points that is far tighter.

#include "Clouds.h"
#include "Kinds.h"

#include "Losses/Sinkhorn.h"

namespace monge::testing
{
namespace
{
const ComparisonOptions InRelative{ .LengthsAre = Lengths::Relative };

Evaluation Solve(const CloudPair& pair, const SinkhornOptions& options)
{
  return Compare(Sinkhorn(options), pair.X, pair.Y, InRelative);
}

Evaluation Truth(const CloudPair& pair, SinkhornOptions options, double residual = 1e-7)
{
  if (pair.Shift.empty())
  {
    options.Tolerance = 1e-8;
    Evaluation tight = Solve(pair, options);
    EXPECT_LT(tight.Details.Get<double>("Residual"), residual);
    EXPECT_LT(tight.Details.Get<double>("LossErrorBound"), 1e-5);
    return tight;
  }
  const Measure still = Uniform(Points(pair.X.Size(), 3));
  return { std::pow(Norm(pair.Shift), 2) / 2, Mapped(still, { 0, 0, 0 }, pair.Shift).Positions };
}

/// Each point's vector times the root of its weight.
std::vector<double> ByMass(Points vectors, const Measure& cloud)
{
  for (std::size_t k = 0; k < vectors.Values.size(); ++k)
  {
    vectors.Values[k] *= std::sqrt(cloud.Weights[k / vectors.Dimension]);
  }
  return vectors.Values;
}

void ExpectCertified(
  const CloudPair& pair, const Evaluation& result, const Evaluation& truth, double tolerance = 1e-4)
{
  const double loss = result.Details.Get<double>("LossErrorBound");
  const double velocity = result.Details.Get<double>("VelocityErrorBound");
  EXPECT_EQ(result.Details.Get<int>("Converged"), 1);
  EXPECT_THAT(result.Details.Warnings, ::testing::IsEmpty());
  EXPECT_LE(loss, 10 * tolerance);
  EXPECT_LE(velocity, 100 * tolerance);
  // Under a tenth of the promise, the bounds leave out the rounding of the sums.
  EXPECT_NEAR(result.Value / truth.Value, 1, std::max(loss, tolerance));
  EXPECT_LE(RelativeError(ByMass(result.Velocity, pair.X), ByMass(truth.Velocity, pair.X)),
    std::max(velocity, 10 * tolerance));
}

void ExpectCertified(const CloudPair& pair, const SinkhornOptions& options = {})
{
  ExpectCertified(pair, Solve(pair, options), Truth(pair, options), options.Tolerance);
}

/// A cloud against itself, bent by about `amount`. No translation explains that.
CloudPair Bent(const std::string& kind, int count, double amount)
{
  const Measure x = Draw(kind, count, 5);
  CloudPair pair{ x, Subset(x, Shuffled(static_cast<int>(x.Size()), 6)), {} };
  for (std::size_t j = 0; j < x.Size(); ++j)
  {
    double* y = pair.Y.Positions[j];
    y[0] += amount * std::sin(3 * y[0] + 2 * y[1]);
  }
  return pair;
}

class SinkhornOnKind : public ::testing::TestWithParam<std::string>
{
};

TEST_P(SinkhornOnKind, TheBoundsHoldInEveryPairing)
{
  for (const std::string& pairing : Pairings)
  {
    SCOPED_TRACE(pairing);
    ExpectCertified(Pair(GetParam(), pairing, 220, 1));
  }
  ExpectCertified(Bent(GetParam(), 220, 1e-3));
}

TEST_P(SinkhornOnKind, TheyHoldForSharpPlansAndLooseTolerances)
{
  const CloudPair pair = Pair(GetParam(), "resampled", 220, 2);
  // Across the clusters' wide gaps, the tight solve stalls at a residual of a few millionths.
  const Evaluation truth = Truth(pair, { .Blur = 0.01 }, GetParam() == "clusters" ? 1e-5 : 1e-7);
  for (const double tolerance : { 1e-4, 3e-3 })
  {
    ExpectCertified(pair, Solve(pair, { .Blur = 0.01, .Tolerance = tolerance }), truth, tolerance);
  }
}

TEST(SinkhornOnHardInputs, ANudgeAtASmallBlurNeedsNoIterationAcross)
{
  for (const char* kind : { "line", "clusters", "weights" })
  {
    const CloudPair pair = Pair(kind, "nudged", 3000, 2);
    const Evaluation result = Solve(pair, { .Blur = 0.01 });
    ExpectCertified(pair, result, Truth(pair, {}));
    EXPECT_LT(result.Details.Get<int>("Iterations"), 10) << kind;
  }
}

TEST(SinkhornOnHardInputs, ANudgeOfHeavyTailsNeedsNoIterationAcross)
{
  const ComparisonOptions inDouble{ .LengthsAre = Lengths::Relative,
    .PairTerms = Precision::Double };
  for (const char* kind : { "plummer", "cauchy" })
  {
    for (int seed = 1; seed <= 3; ++seed)
    {
      const CloudPair pair = Pair(kind, "nudged", 5000, seed);
      const Evaluation result = Compare(Sinkhorn({ .Blur = 0.01 }), pair.X, pair.Y, inDouble);
      ExpectCertified(pair, result, Truth(pair, {}));
      EXPECT_LT(result.Details.Get<int>("Iterations"), 10) << kind << seed;
    }
  }
}

TEST_P(SinkhornOnKind, TheyHoldOnStandIns)
{
  ExpectCertified(Pair(GetParam(), "apart", 1500, 3), { .Blur = 0.15 });
}

TEST_P(SinkhornOnKind, ASolveThatIsCutShortIsRightOrWarns)
{
  const CloudPair pair = Pair(GetParam(), "resampled", 220, 4);
  const Evaluation truth = Truth(pair, { .Blur = 0.02 });
  for (const int iterations : { 3, 8, 15 })
  {
    const Evaluation result = Solve(pair, { .Blur = 0.02, .MaximumIterations = iterations });
    if (result.Details.Get<int>("Converged") == 1)
    {
      ExpectCertified(pair, result, truth);
    }
    else
    {
      EXPECT_THAT(
        result.Details.Warnings, ::testing::Contains(::testing::HasSubstr("not converged")));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
  Each, SinkhornOnKind, ::testing::ValuesIn(Kinds), [](const auto& kind) { return kind.param; });

TEST(SinkhornOnHardInputs, HeavyTailsGiveTheShift)
{
  const Measure x = Draw("cauchy", 6000, 1);
  for (const double length : { 0.01, 0.1 })
  {
    ExpectCertified({ x, Mapped(x, { 1, 1, 1 }, { length, 0, 0 }), { length, 0, 0 } });
  }
}

TEST(SinkhornOnHardInputs, TailsOfNoMassChangeNothingAndAreMerged)
{
  const CloudPair whole = Pair("voxels", "resampled", 16 * 16 * 16, 1);
  CloudPair cut = whole;
  for (Measure* side : { &cut.X, &cut.Y })
  {
    const double least = 1e-7 * *std::ranges::max_element(side->Weights);
    std::ranges::replace_if(
      side->Weights, [&](double weight) { return weight < least; }, 0.0);
  }
  const Evaluation result = Solve(whole, { .Blur = 0.1 });
  ExpectCertified(whole, result, Solve(cut, { .Blur = 0.1, .Tolerance = 1e-6 }));
  EXPECT_LT(result.Details.Get<std::int64_t>("PointsSolved"), 2 * whole.X.Size());
}

TEST(SinkhornOnHardInputs, AShareUnderTheToleranceStillCrossesAWideGap)
{
  // Two clusters, the same in both clouds but for the share of the mass that each holds.
  constexpr double share = 2e-5;
  constexpr double gap = 50;
  CloudPair pair{ Box(200, 3, 1), {}, {} };
  Append(pair.X, Mapped(pair.X, { 1, 1, 1 }, { gap, 0, 0 }));
  pair.Y = pair.X = Normalized(pair.X);
  for (std::size_t j = 0; j < pair.Y.Size(); ++j)
  {
    pair.Y.Weights[j] *= j < 200 ? 1 - 2 * share : 1 + 2 * share;
  }
  const Evaluation result = Compare(Sinkhorn({ .Blur = 0.1 }), pair.X, pair.Y);
  EXPECT_EQ(result.Details.Get<int>("Converged"), 1);
  EXPECT_NEAR(result.Value / (share * gap * gap / 2), 1, 2 / gap + 0.01);
}

TEST(SinkhornOnHardInputs, IterationsGrowFarMoreSlowlyThanTheBlurShrinks)
{
  const CloudPair pair = Pair("line", "apart", 1200, 1);
  const auto iterations = [&](double blur)
  { return Solve(pair, { .Blur = blur }).Details.Get<int>("Iterations"); };
  // Plain Sinkhorn's grow as the square of the blurs' ratio, and plain L-BFGS's as the ratio.
  EXPECT_LT(iterations(0.002), std::sqrt(0.05 / 0.002) * iterations(0.05));
}
}
}
