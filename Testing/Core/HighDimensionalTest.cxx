// SPDX-License-Identifier: BSD-3-Clause
// Sinkhorn above three dimensions: on a stored kernel, on sparse ones, and on the way between.

#include "Clouds.h"
#include "Kinds.h"

#include "Losses/Sinkhorn.h"
#include "Transport/Entropic/KernelSolver.h"
#include "Transport/Entropic/StoredKernel.h"

namespace monge::testing
{
namespace
{
/// An isometry into six dimensions that uses all of them.
Points Embedded(const Points& points)
{
  Points result(points.Size(), 6);
  for (std::size_t i = 0; i < points.Size(); ++i)
  {
    for (int d = 0; d < 3; ++d)
    {
      result[i][d] = 0.6 * points[i][d];
      result[i][5 - d] = 0.8 * points[i][d];
    }
  }
  return result;
}

Measure Embedded(const Measure& measure)
{
  return { Embedded(measure.Positions), measure.Weights };
}

/// Each row's -eps log sum_j b_j exp((g_j - cost_ij) / eps), by plain loops.
std::vector<double> PlainSoftMin(
  const Sites& x, const Sites& y, const std::vector<double>& g, double epsilon)
{
  std::vector<double> soft(x.Size());
  std::vector<double> exponents(y.Size());
  for (int i = 0; i < x.Size(); ++i)
  {
    for (int j = 0; j < y.Size(); ++j)
    {
      exponents[j] = g[j] / epsilon + std::log(y.OnHost().Weights[j]);
      for (int d = 0; d < x.Dimension(); ++d)
      {
        const double gap = x.OnHost().View().Axis(d)[i] - y.OnHost().View().Axis(d)[j];
        exponents[j] -= gap * gap / (2 * epsilon);
      }
    }
    const double top = std::ranges::max(exponents);
    double sum = 0;
    std::ranges::for_each(exponents, [&](double exponent) { sum += std::exp(exponent - top); });
    soft[i] = -epsilon * (top + std::log(sum));
  }
  return soft;
}

class HighDimensions : public ::testing::Test
{
protected:
  Context Host;
  std::unique_ptr<Backend> Device = MakeCpuBackend(this->Host);
};

TEST_F(HighDimensions, AStoredKernelFollowsPotentialsFarFromTheOneAbsorbed)
{
  const Sites x(*this->Device, Weighted(Box(45, 7, 1), 2));
  const Sites y(*this->Device, Weighted(Box(70, 7, 3), 4));
  constexpr double epsilon = 0.01;
  for (const bool single : { false, true })
  {
    StoredKernel kernel(*this->Device, x, y, { .Epsilon = epsilon, .Single = single });
    for (const double range : { 0.0, 0.1, 30.0, 0.1 })
    {
      const auto check = [&](SoftMinOperator& soft, const Sites& rows, const Sites& columns)
      {
        const std::vector<double> g = Box(columns.Size(), 1, 5, 0, range).Positions.Values;
        Vector out = this->Device->Allocate(rows.Size());
        soft.Apply(this->Device->Upload(g), out);
        EXPECT_THAT(this->Device->Download(out),
          ::testing::Pointwise(
            ::testing::DoubleNear(single ? 1e-5 : 1e-12), PlainSoftMin(rows, columns, g, epsilon)));
      };
      check(kernel.ToRows(), x, y);
      check(kernel.ToColumns(), y, x);
    }
  }
}

TEST_F(HighDimensions, TheResidualIsThatOfAllPairsHoweverSharpThePlan)
{
  const CloudPair pair = Gaussians(300, 5, 1);
  const Sites x(*this->Device, pair.X);
  const Sites y(*this->Device, Weighted(pair.Y, 2));
  Vector g = this->Device->Zeros(y.Size());
  for (const double epsilon : { 0.1, 0.02, 0.004, 0.001 })
  {
    DualSolution solution =
      KernelSolver(*this->Device, x, y, { .Epsilon = epsilon }).Solve(std::move(g), 1e-5, 2000);
    g = std::move(solution.G);
    const std::vector<double> potential = this->Device->Download(g);
    const std::vector<double> back =
      PlainSoftMin(y, x, PlainSoftMin(x, y, potential, epsilon), epsilon);
    double misplaced = 0;
    for (int j = 0; j < y.Size(); ++j)
    {
      misplaced += y.OnHost().Weights[j] * std::abs(std::expm1((potential[j] - back[j]) / epsilon));
    }
    EXPECT_TRUE(solution.Converged);
    EXPECT_LE(misplaced, 1e-5);
    EXPECT_NEAR(solution.Residual, misplaced, 1e-9);
  }
}

TEST_F(HighDimensions, AShiftCostsHalfItsSquaredLengthOnEveryKind)
{
  for (const std::string& kind : Kinds)
  {
    for (const char* pairing : { "shifted", "nudged" })
    {
      SCOPED_TRACE(kind + ", " + pairing);
      const CloudPair pair = Pair(kind, pairing, 150, 1);
      const Evaluation result = Compare(Sinkhorn(), Embedded(pair.X), Embedded(pair.Y), {});
      Points shift(1, 3);
      shift.Values = pair.Shift;
      shift = Embedded(shift);
      const double square = std::pow(Norm(pair.Shift), 2);
      double error = 0;
      for (std::size_t i = 0; i < pair.X.Size(); ++i)
      {
        error += pair.X.Weights[i] * SquaredDistance(result.Velocity[i], shift[0], 6);
      }
      EXPECT_EQ(result.Details.Get<int>("Converged"), 1);
      EXPECT_NEAR(result.Value / (square / 2), 1, 1e-3);
      EXPECT_LT(std::sqrt(error / square), 1e-2);
    }
  }
}

TEST_F(HighDimensions, TheBoundsHoldOnEveryKind)
{
  for (const std::string& kind : Kinds)
  {
    SCOPED_TRACE(kind);
    const CloudPair pair = Pair(kind, "resampled", 150, 1);
    const Evaluation truth = Compare(Sinkhorn({ .Tolerance = 1e-8 }), pair.X, pair.Y, {});
    const Evaluation result = Compare(Sinkhorn(), Embedded(pair.X), Embedded(pair.Y), {});
    const Points velocity = Embedded(truth.Velocity);
    const std::vector<double> still(6);
    double error = 0;
    double square = 0;
    for (std::size_t i = 0; i < pair.X.Size(); ++i)
    {
      error += pair.X.Weights[i] * SquaredDistance(result.Velocity[i], velocity[i], 6);
      square += pair.X.Weights[i] * SquaredDistance(still.data(), velocity[i], 6);
    }
    // Under a tenth of the promise, the bounds leave out the rounding of the sums.
    EXPECT_EQ(result.Details.Get<int>("Converged"), 1);
    EXPECT_NEAR(
      result.Value / truth.Value, 1, std::max(result.Details.Get<double>("LossErrorBound"), 1e-4));
    EXPECT_LE(
      std::sqrt(error / square), std::max(result.Details.Get<double>("VelocityErrorBound"), 1e-3));
  }
}

TEST_F(HighDimensions, MasslessPointsChangeNothingAndThreadsNoBit)
{
  const CloudPair pair = Gaussians(300, 20, 1);
  Measure more = pair.X;
  Append(more, { Box(5, 20, 2).Positions, std::vector<double>(5) });
  for (const double blur : { 0.05, 0.4 })
  {
    const LossRecipe recipe = Sinkhorn({ .Blur = blur });
    const Evaluation plain = Compare(recipe, pair.X, pair.Y, InAbsolute, 1);
    Evaluation padded = Compare(recipe, more, pair.Y);
    padded.Velocity.Values.resize(plain.Velocity.Values.size());
    EXPECT_NEAR(padded.Value / plain.Value, 1, 1e-6);
    EXPECT_LT(RelativeError(padded.Velocity.Values, plain.Velocity.Values), 1e-3);
    EXPECT_EQ(
      Compare(recipe, pair.X, pair.Y, InAbsolute, 3).Velocity.Values, plain.Velocity.Values);
  }
}
}
}
