// SPDX-License-Identifier: BSD-3-Clause
// Sums through the spline grid, against sums over pairs, on each back end.

#include "Backends.h"
#include "Clouds.h"

#include "Losses/Sinkhorn.h"
#include "Transport/Entropic/GridForm.h"

namespace monge::testing
{
namespace
{
using ::testing::DoubleNear;
using ::testing::Pointwise;

constexpr double Blur = 0.1;
constexpr Regularization Exactly{ .Epsilon = Blur * Blur, .Accuracy = 1e-12 };

/// The bricks of the unit cube, or only those at the low end of its first axis.
BrickRegion Region(int dimension, double tolerance, bool whole)
{
  BrickRegion region{ .Spacing = GridSpacing(Blur, tolerance) };
  const int side = static_cast<int>(1 / (BrickSide * region.Spacing)) + 1;
  for (int k = 0; k < (dimension == 3 ? side : 1) * side * side; ++k)
  {
    if (whole || k % side == 0)
    {
      region.Bricks.push_back({ k % side, k / side % side, k / side / side });
    }
  }
  return region;
}

/// Its slope is up to a blur.
Potential Wave(Backend& backend, const Sites& sites)
{
  std::vector<double> wave(sites.Size());
  std::transform(sites.OnHost().View().Axis(1), sites.OnHost().View().Axis(1) + sites.Size(),
    wave.begin(), [](double y) { return 7 + Blur / 5 * std::sin(5 * y); });
  return { backend.Upload(wave), {} };
}

TEST_P(Backends, GridSoftMinimaAndSlopesAreThoseOfAllPairs)
{
  Backend& device = *this->Device;
  for (const int dimension : { 2, 3 })
  {
    const auto x = std::make_shared<const Sites>(device, Box(300, dimension, 1));
    const auto y = std::make_shared<const Sites>(device, Weighted(Box(1100, dimension, 2), 3));
    const Potential g = Wave(device, *y);
    const Potential exact = Extend(device, *x, *y, g, Exactly);
    for (const bool whole : { true, false })
    {
      GridForm grid(device, Region(dimension, 1e-4, whole), dimension, Exactly.Epsilon);
      const Potential f = grid.Extend(x, y, g, Exactly);
      EXPECT_THAT(device.Download(f.Values),
        Pointwise(DoubleNear(3e-4 * Blur * Blur), device.Download(exact.Values)));
      EXPECT_THAT(device.Download(f.Slopes),
        Pointwise(DoubleNear(3e-3 * Blur), device.Download(exact.Slopes)));
    }
  }
}

TEST(Grid, ItsErrorFallsWithTheTolerance)
{
  Context host;
  const auto device = MakeCpuBackend(host);
  const auto x = std::make_shared<const Sites>(*device, Box(1500, 2, 1));
  const Potential g = Wave(*device, *x);
  const auto error = [&](double tolerance)
  {
    GridForm grid(*device, Region(2, tolerance, true), 2, Exactly.Epsilon);
    return RelativeError(device->Download(grid.Extend(x, x, g, Exactly).Slopes),
      device->Download(Extend(*device, *x, *x, g, Exactly).Slopes));
  };
  EXPECT_LT(error(1e-6), error(1e-4) / 30);
}

TEST(Grid, ResolvesADenseCloudThatHasHardlyMoved)
{
  // The map is the gradient of a convex function, and varies little within a blur. Away from the
  // edges, the velocity is then the displacement.
  const Measure x = Box(30000, 2, 1);
  Measure y = x;
  std::vector<double> moves(y.Positions.Values.size());
  for (std::size_t i = 0; i < y.Size(); ++i)
  {
    moves[2 * i] = 1e-5 * std::pow(std::sin(M_PI * x.Positions[i][0]), 2);
    y.Positions[i][0] += moves[2 * i];
  }
  const auto solve = [&](int threads)
  { return Compare(Sinkhorn({ .Blur = 0.015 }), x, y, InAbsolute, threads); };
  const Evaluation result = solve(1);
  EXPECT_EQ(result.Details.Get<int>("Converged"), 1);
  EXPECT_LT(RelativeError(result.Velocity.Values, moves), 1e-2);
  EXPECT_NEAR(result.Value / (Norm(moves) * Norm(moves) / 2 / 30000), 1, 5e-3);
  EXPECT_EQ(solve(3).Velocity.Values, result.Velocity.Values);
}
}
}
