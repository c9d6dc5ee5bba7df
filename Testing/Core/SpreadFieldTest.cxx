// SPDX-License-Identifier: BSD-3-Clause
// Fields on slabs, against one rank's results.

#include "Clouds.h"
#include "ThreadRanks.h"

#include "Base/Error.h"
#include "Fields/FieldInterpolation.h"
#include "Fields/GridWindow.h"

namespace monge::testing
{
namespace
{
/// A bump on a floor, at a share of the way along each axis.
GridMass Bump(const RegularGrid& grid, double share)
{
  GridMass mass(grid.Count());
  for (std::size_t i = 0; i < mass.size(); ++i)
  {
    double square = 0;
    for (int axis = 0; axis < 3; ++axis)
    {
      square +=
        grid.IsActive(axis) ? Square((grid.Node(i)[axis] + 0.5) / grid.Size[axis] - share) : 0;
    }
    mass[i] = share * (0.01 + std::exp(-20 * square));
  }
  return mass;
}

/// The loss, a frame, and the moves along x, at the nodes of the whole grid that a rank has.
void Interpolate(Context& host, const RegularGrid& whole, const SinkhornOptions& options,
  std::array<std::vector<double>, 3>& results, int rank)
{
  const RegularGrid grid = SlabOf(host.Holders(), whole);
  const FieldInterpolation transport(
    *MakeCpuBackend(host), grid, Bump(grid, 0.3), Bump(grid, 0.6), options);
  EXPECT_EQ(transport.Details.Get<int>("Converged"), 1);
  results[0][rank] = transport.Details.Get<double>("Loss");
  const GridMass frame = transport.At(host, 0.4);
  const GridDisplacement moves = transport.Displacement();
  for (std::size_t i = 0; i < frame.size(); ++i)
  {
    results[1][whole.Index(grid.Node(i))] = frame[i];
    results[2][whole.Index(grid.Node(i))] = moves[0][i];
  }
}

void ExpectAsOnOneRank(const RegularGrid& grid, int ranks, bool hasReach)
{
  SCOPED_TRACE(Text(grid.Size[0], " x ", grid.Size[1], " x ", grid.Size[2], " on ", ranks));
  const SinkhornOptions options{ grid.Cell(), hasReach ? std::optional(1.0) : std::nullopt };
  const std::vector<double> blank(grid.Count());
  std::array<std::vector<double>, 3> alone{ std::vector<double>(1), blank, blank };
  std::array<std::vector<double>, 3> spread{ std::vector<double>(ranks), blank, blank };
  Context host;
  Interpolate(host, grid, options, alone, 0);
  OnSpreadRanks(
    ranks, [&](int rank, Context& own) { Interpolate(own, grid, options, spread, rank); });
  EXPECT_THAT(spread[0], ::testing::Each(::testing::DoubleNear(alone[0][0], 1e-4 * alone[0][0])));
  EXPECT_LT(RelativeError(spread[1], alone[1]), 1e-3);
  EXPECT_LT(RelativeError(spread[2], alone[2]), 1e-2);
}

TEST(SpreadField, SlabsGiveOneRanksTransport)
{
  const std::vector<RegularGrid> grids{ { { 37, 1, 1 }, { 0.1, 1, 1 } },
    { { 19, 1, 8 }, { 0.1, 1, 0.04 }, { true, false, false } },
    { { 2, 17, 3 }, { 0.3, 0.1, 0.01 }, { false, true, true } }, { { 5, 4, 3 }, { 0.1, 0.2, 0.1 } },
    { { 12, 11, 14 }, { 0.1, 0.1, 0.1 }, {}, true }, { { 30, 6, 1 }, { 0.01, 0.3, 1 } } };
  for (std::size_t k = 0; k < grids.size(); ++k)
  {
    ExpectAsOnOneRank(grids[k], std::array{ 3, 4, 2, 8 }[k % 4], k % 2 == 0);
  }
}

TEST(SpreadField, SlabsMayBeEmptyOnAnyLevel)
{
  Random random(1);
  const auto upTo = [&](int most) { return static_cast<int>(random.Uniform() * (most + 1)); };
  for (int trial = 0; trial < 6; ++trial)
  {
    RegularGrid grid;
    for (int axis = 0; axis < 3; ++axis)
    {
      grid.Size[axis] = (axis == 0 ? 3 : 1) + upTo(9);
      grid.Spacing[axis] = 0.05 * (1 + upTo(3));
      grid.Periodic[axis] = grid.Size[axis] > 1 && upTo(3) == 0;
    }
    ExpectAsOnOneRank(grid, 5 + upTo(8), trial % 2 == 0);
  }
}

TEST(SpreadField, AWindowWrapsAroundAPeriod)
{
  OnSpreadRanks(3,
    [](int rank, Context& host)
    {
      const RegularGrid whole{ { 7, 5, 4 }, { 1, 1, 1 }, { true, true, true } };
      const RegularGrid slab = SlabOf(host.Holders(), whole);
      const auto numbers = [&](const RegularGrid& part)
      {
        std::vector<double> values(part.Count());
        for (std::size_t i = 0; i < values.size(); ++i)
        {
          values[i] = static_cast<double>(whole.Index(part.Node(i)));
        }
        return values;
      };
      const GridWindow window(*host.Holders(), slab, { { 5, 3, rank + 1 }, { 4, 2 * rank, 4 } });
      EXPECT_EQ(window.Fetch(numbers(slab)), numbers(window.Grid));
      EXPECT_EQ(SumOver(host.Holders(), TotalOf(window.AddBack(numbers(window.Grid)))),
        SumOver(host.Holders(), TotalOf(numbers(window.Grid))));
    });
}
}
}
