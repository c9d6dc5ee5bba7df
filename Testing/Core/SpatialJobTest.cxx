// SPDX-License-Identifier: BSD-3-Clause
// The conformance suite for the jobs that sort, group and choose points.

#include "Backends.h"
#include "Clouds.h"

#include "Compute/DrawJob.h"
#include "Numerics/Lbfgs.h"
#include "Spatial/MultilevelSums.h"
#include "Spatial/TreeSums.h"
#include "Spatial/VoxelGrid.h"
#include "Transport/Entropic/Blocks.h"

#include <numeric>

namespace monge::testing
{
namespace
{
using ::testing::DoubleNear;
using ::testing::Pointwise;

double SquaredGap(const PointsView& x, int i, const PointsView& y, int j)
{
  double sum = 0;
  for (int d = 0; d < x.Dimension; ++d)
  {
    sum += Square(x.Axis(d)[i] - y.Axis(d)[j]);
  }
  return sum;
}

TEST_P(Backends, SortsAreStableAndScansAddUp)
{
  Backend& device = *this->Device;
  for (const int count : { 1, 2, 65, 4097, 40000 })
  {
    std::vector<SortKey> keys(count);
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::transform(
      order, keys.begin(), [](SortKey k) { return k % 1000 * 0x9E3779B97F4A7C15ULL; });

    Buffer<int> scanned = device.Upload(order);
    device.Scan(scanned);
    Vector running = device.Filled(count, 0.5);
    device.Accumulate(running);
    const std::vector<int> before = device.Download(scanned);
    const std::vector<double> upTo = device.Download(running);
    for (int k = 0; k < count; ++k)
    {
      ASSERT_EQ(before[k], k * (k - 1) / 2);
      ASSERT_EQ(upTo[k], (k + 1) / 2.0);
    }

    for (const int bits : { 5, 33, 64 })
    {
      Buffer<SortKey> sorted = device.Upload(keys);
      Buffer<int> values = device.Upload(order);
      device.Sort(sorted, values, bits);
      std::vector<int> expected = order;
      std::ranges::stable_sort(expected, {}, [&](int k) { return keys[k] << (64 - bits); });
      EXPECT_EQ(device.Download(values), expected);
    }
  }
}

TEST_P(Backends, ATreePartsEachNodeAlongAnAxisInTightBoxes)
{
  for (const auto& [count, leaf] :
    { std::pair(1, 32), { 33, 32 }, { 49, 16 }, { 513, 1 }, { 2100, 16 } })
  {
    const Measure given = Weighted(Box(count, 2 + count % 2, 1, 1e6), 2);
    const Cloud cloud(*this->Device, given, leaf);
    const HostCloud& host = cloud.OnHost();
    EXPECT_EQ(host.Unsort({ host.Coordinates.begin(), host.Coordinates.end() }).Values,
      given.Positions.Values);
    EXPECT_EQ(host.Sort(given.Weights), this->Device->Download(cloud.Weights));
    const std::vector<TreeNode> nodes = this->Device->Download(cloud.Nodes);
    for (const TreeNode& node : nodes)
    {
      bool parted = node.Left == 0 && node.Range.Size() <= leaf;
      for (int d = 0; d < cloud.Dimension() && node.Range.Size() > 0; ++d)
      {
        const auto [low, high] =
          std::ranges::minmax(std::span(host.View().Axis(d) + node.Range.Begin, node.Range.Size()));
        ASSERT_EQ(std::pair(low, high), std::pair(node.Low[d], node.High[d]));
        parted = parted ||
          (node.Left != 0 && nodes[node.Left].High[d] <= nodes[node.Left + 1].Low[d] + 1e-6);
      }
      ASSERT_TRUE(parted);
    }
  }
}

TEST_P(Backends, VoxelsHoldThePointsOfTheirCells)
{
  // With the outlier, a cell's indices take more than one key.
  for (const double far : { 0.0, 1e11 })
  {
    Measure given = Box(900, 3, 1, -0.5);
    std::fill_n(given.Positions[0], 3, far);
    const Cloud cloud(*this->Device, given);
    std::map<Cell, int> expected;
    for (std::size_t i = 0; i < given.Size(); ++i)
    {
      Cell cell;
      std::transform(given.Positions[i], given.Positions[i] + 3, cell.begin(),
        [](double x) { return std::floor(x / 0.15); });
      ++expected[cell];
    }
    const VoxelGrid grid =
      Voxelize(cloud, 0.15).value(); // NOLINT(bugprone-unchecked-optional-access)
    std::vector<std::pair<const Cell, int>> found;
    const Later<std::vector<op::Voxel>> voxels = grid.Describe(*this->Device);
    for (const op::Voxel& voxel : *voxels)
    {
      found.emplace_back(CellOf(voxel), voxel.Members.Size());
    }
    EXPECT_THAT(found, ::testing::ElementsAreArray(expected));
  }
}

TEST_P(Backends, StandInsKeepTheMassMeanAndCovariance)
{
  Backend& device = *this->Device;
  const auto moments = [](const Sites& sites)
  {
    const HostCloud& host = sites.OnHost();
    std::vector<double> sums(16);
    for (int i = 0; i < sites.Size(); ++i)
    {
      const auto x = [&](int d) { return d < sites.Dimension() ? host.View().Axis(d)[i] : 1; };
      for (int k = 0; k < 16; ++k)
      {
        sums[k] += host.Weights[i] * x(k / 4) * x(k % 4);
      }
    }
    return sums;
  };
  for (const int dimension : { 2, 3 })
  {
    const auto points =
      std::make_shared<const Sites>(device, Normalized(Weighted(Box(4000, dimension, 1, -0.5), 2)));
    const Blocks coarse(device, points, 0.5);
    const Blocks fine = coarse.Split(device);
    EXPECT_EQ(coarse.List.Size(), 1 << dimension);
    EXPECT_EQ(fine.List.Size(), 1 << 2 * dimension);
    EXPECT_THAT(moments(*coarse.StandIns()), Pointwise(DoubleNear(1e-6), moments(*points)));
    EXPECT_THAT(moments(*fine.StandIns()), Pointwise(DoubleNear(1e-6), moments(*points)));
  }
}

TEST_P(Backends, ChosenPairsAreThoseWithinTheDepthOfARowsBest)
{
  constexpr double depth = 2e-3;
  Backend& device = *this->Device;
  for (const int dimension : { 2, 3 })
  {
    const Sites x(device, Box(300, dimension, 1));
    const Sites y(device, Box(1000, dimension, 2, 0.3));
    const std::vector<double> heights = Box(1000, 1, 3, 0, 0.01).Positions.Values;
    TilePairs pairs;
    Pruner(x, y, device.Upload(Box(1000, dimension, 4, -0.5).Positions.Values))
      .Select({ device.Upload(heights).Data(), depth }, pairs);
    const PairList list = pairs.Download(device);
    ASSERT_EQ(list.Tiles.size(), 10);
    for (const RowTile& tile : list.Tiles)
    {
      std::set<int> expected;
      for (int i = tile.Rows.Begin; i < tile.Rows.End; ++i)
      {
        std::vector<double> scores(1000);
        for (int j = 0; j < 1000; ++j)
        {
          scores[j] = heights[j] - SquaredGap(x.OnHost().View(), i, y.OnHost().View(), j) / 2;
        }
        const double floor = std::ranges::max(scores) - depth;
        for (int j = 0; j < 1000; ++j)
        {
          if (scores[j] >= floor)
          {
            expected.insert(j / 16);
          }
        }
      }
      std::set<int> found;
      for (const Span span : std::span(&list.Columns[tile.Entries.Begin], tile.Entries.Size()))
      {
        for (int j = span.Begin; j < span.End; ++j)
        {
          found.insert(j / 16);
        }
      }
      EXPECT_EQ(found, expected);
    }
  }
}

TEST(SpanWriter, AFullListClosesItsNarrowestGaps)
{
  Span room[3];
  SpanWriter spans(room, 3);
  for (const int begin : { 0, 32, 1000, 1032, 5000 })
  {
    spans.Add({ begin, begin + 16 });
  }
  EXPECT_EQ(spans.Size(), 3);
  EXPECT_THAT(room,
    ::testing::ElementsAre(::testing::FieldsAre(0, 48), ::testing::FieldsAre(1000, 1048),
      ::testing::FieldsAre(5000, 5016)));
}

TEST_P(Backends, RowsDrawTheirColumnsOfHighestPriority)
{
  Backend& device = *this->Device;
  const std::vector<double> noise = Box(NoisePeriod + TileRows, 1, 5).Positions.Values;
  for (const auto& [columns, dimension] : { std::pair(3, 2), { 200, 3 }, { 90, 5 } })
  {
    const Cloud x(device, Box(45, dimension, 1));
    const Cloud y(device, Box(columns, dimension, 2));
    const Vector level = device.Zeros(200);
    const Buffer<int> partners = device.Allocate<int>(std::size_t{ 45 } * Draws);
    const Vector thresholds = device.Allocate(45);
    const TilePairs pairs = AllPairs(device, 45, columns);
    DrawJob job{ x.View(), y.View(), pairs.View(), level.Data(), level.Data(), 0.05, nullptr,
      partners.Data(), thresholds.Data() };
    const Vector resident = device.Upload(noise);
    job.Noise = resident.Data();
    device.Run(job);
    job.Noise = noise.data();
    const std::vector<int> drawn = device.Download(partners);
    for (int i = 0; i < 45; ++i)
    {
      std::vector<int> expected(columns);
      std::iota(expected.begin(), expected.end(), 0);
      std::ranges::sort(expected, {},
        [&](int j)
        {
          return SquaredGap(x.OnHost().View(), i, y.OnHost().View(), j) / 0.1 -
            job.NoiseOf({ i - i % TileRows, 0 }, j)[i % TileRows];
        });
      expected.resize(Draws, -1);
      for (int k = 0; k < Draws; ++k)
      {
        ASSERT_EQ(drawn[ByAxis(k, i, 45)], expected[k]);
      }
    }
  }
}

TEST_P(Backends, MultilevelSumsAreThoseOfAllPairs)
{
  Backend& device = *this->Device;
  for (const int dimension : { 2, 3 })
  {
    // So narrow a cluster needs a second sort.
    Measure x = Box(900, dimension, 1, 0.2, 2e-4);
    Append(x, Box(300, dimension, 2));
    x = Normalized(x);
    const Measure y = Box(dimension == 2 ? 700 : 100, dimension, 3, -0.2);
    const RadialKernel kernel{
      .Shape = dimension == 2 ? Profile::Energy : Profile::Gaussian, .Scale = 0.3, .Smoothing = 1e-9
    };
    const Charges charges(device, Share(device, x), Share(device, y));
    const Cloud rows(device, x);
    KernelSums exact = SumPairs(device, rows.View(), charges.View(dimension), charges.Weights(),
      AllPairs(device, rows.Size(), charges.Count), { kernel });
    const std::optional<CloudSums> sums =
      MultilevelSums(device, charges, { .Kernel = kernel, .Rows = x.Size() });
    ASSERT_TRUE(sums);
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    EXPECT_LT(RelativeError(device.Download(sums->Forces),
                device.Download(rows.Unsort(std::move(exact.Forces)))),
      1e-3);
  }
}

TEST_P(Backends, LbfgsFindsTheTopOfAnIllScaledParabola)
{
  // It takes more steps than it remembers. Steepest ascent would take thousands.
  Backend& device = *this->Device;
  constexpr int size = 50;
  LbfgsProblem problem{ .IsSolved = [](const Iterate& at) { return *at.Residual < 1e-8; },
    .MaximumEvaluations = 250 };
  problem.Evaluate = [&](Iterate& at)
  {
    std::vector<double> gradient = device.Download(at.Position);
    double value = 0;
    for (int i = 0; i < size; ++i)
    {
      const double stiffness = std::pow(1.1, i);
      value -= stiffness * Square(gradient[i] - i) / 2;
      gradient[i] = stiffness * (i - gradient[i]);
    }
    at = { std::move(at.Position), device.Upload(gradient), device.Filled(size, 1), value,
      Norm(gradient) };
  };
  std::vector<double> top(size);
  std::iota(top.begin(), top.end(), 0);
  EXPECT_THAT(device.Download(MaximizeByLbfgs(device, device.Zeros(size), problem).Last.Position),
    Pointwise(DoubleNear(1e-8), top));
}
}
}
