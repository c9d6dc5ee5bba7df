// SPDX-License-Identifier: BSD-3-Clause
// The jobs above three dimensions, on clouds where a plain product of coordinates would cancel.

#include "Backends.h"
#include "Clouds.h"

#include "Compute/Cpu/CostMatrix.h"
#include "Spatial/TreeSums.h"

namespace monge::testing
{
namespace
{
struct Case
{
  const char* Name;
  Measure X;
  Measure Y;
};

/// Over a stripe of rows in few dimensions, and over a block of axes in many.
std::vector<Case> Cases()
{
  std::vector<Case> cases;
  const auto add = [&](const char* name, int count, int dimension, const auto& change)
  {
    Case made{ name, Box(count, dimension, 1), Box(count + 3, dimension, 2) };
    for (int i = 0; i < count; ++i)
    {
      change(i, made.X.Positions[i], made.Y.Positions[i]);
    }
    cases.push_back(std::move(made));
  };
  add("plain", 37, 141, [](int, double*, double*) {});
  add("close", 37, 13, [](int, double* x, double* y) { std::copy_n(x, 13, y)[-1] += 1e-5; });
  add("clusters", 260, 5,
    [](int i, double* x, double* y) { x[4] += i % 3 * 1e4, y[4] += i % 3 * 1e4; });
  add("outlier", 37, 6, [](int i, double* x, double* y) { x[3] = y[3] = i == 7 ? 1e7 : y[3]; });
  const std::vector<double> ones(9, 1);
  const std::vector<double> far(9, 5e6);
  cases.push_back({ "offset", Mapped(Box(37, 9, 1), ones, far), Mapped(Box(40, 9, 2), ones, far) });
  return cases;
}

double Square(const Cloud& x, int i, const Cloud& y, int j)
{
  double sum = 0;
  for (int d = 0; d < x.Dimension(); ++d)
  {
    const double gap = x.OnHost().View().Axis(d)[i] - y.OnHost().View().Axis(d)[j];
    sum += gap * gap;
  }
  return sum;
}

/// sum_j weight(i, j) (y_j - x_i), by axis.
template <class Weight>
std::vector<double> Moments(const Cloud& x, const Cloud& y, const Weight& weight)
{
  std::vector<double> moments(x.OnHost().Coordinates.size());
  for (int i = 0; i < x.Size(); ++i)
  {
    for (int j = 0; j < y.Size(); ++j)
    {
      const double w = weight(i, j);
      for (int d = 0; d < x.Dimension(); ++d)
      {
        moments[d * x.Size() + i] +=
          w * (y.OnHost().View().Axis(d)[j] - x.OnHost().View().Axis(d)[i]);
      }
    }
  }
  return moments;
}

TEST_P(Backends, SoftMinimaInManyDimensionsDoNotCancel)
{
  Backend& device = *this->Device;
  for (const Case& made : Cases())
  {
    SCOPED_TRACE(made.Name);
    const Cloud x(device, made.X);
    const Cloud y(device, made.Y);
    const double epsilon = 0.01 * x.Dimension();
    const auto term = [&](int i, int j) { return std::exp(-Square(x, i, y, j) / (2 * epsilon)); };
    std::vector<double> sums(x.Size());
    const std::vector<double> moments =
      Moments(x, y, [&](int i, int j) { return sums[i] += term(i, j), term(i, j); });
    const TilePairs pairs = AllPairs(device, x.Size(), y.Size());
    const Vector level = device.Zeros(y.Size());
    for (const bool single : { false, true })
    {
      const Vector out = device.Allocate(x.Size());
      const Vector shifts = device.Allocate(moments.size());
      device.Run(
        SoftMinJob{ { x.View(), y.View(), pairs.View(), single, out.Data(), shifts.Data() },
          level.Data(), epsilon });
      const std::vector<double> values = device.Download(out);
      const std::vector<double> vectors = device.Download(shifts);
      const double tolerance = single ? 1e-5 : 1e-10;
      for (std::size_t k = 0; k < vectors.size(); ++k)
      {
        const std::size_t i = k % x.Size();
        ASSERT_NEAR(values[i] / epsilon, -std::log(sums[i]), tolerance);
        ASSERT_NEAR(vectors[k], moments[k] / sums[i], tolerance);
      }
    }
  }
}

TEST_P(Backends, KernelSumsInManyDimensionsDoNotCancel)
{
  Backend& device = *this->Device;
  for (const Case& made : Cases())
  {
    SCOPED_TRACE(made.Name);
    const Cloud x(device, made.X);
    const Cloud y(device, made.Y);
    std::vector<double> sums(x.Size());
    const std::vector<double> forces = Moments(x, y,
      [&](int i, int j)
      {
        const double r = std::sqrt(Square(x, i, y, j));
        sums[i] += y.OnHost().Weights[j] * std::exp(-r);
        return -y.OnHost().Weights[j] * std::exp(-r) / r;
      });
    for (const bool single : { false, true })
    {
      const KernelSums found =
        DenseSums(device, x, y, { .Kernel = { .Shape = Profile::Exponential }, .Single = single });
      EXPECT_LT(RelativeError(device.Download(found.Values), sums), single ? 3e-6 : 1e-13);
      EXPECT_LT(RelativeError(device.Download(found.Forces), forces), single ? 3e-6 : 1e-13);
    }
  }
}

TEST_P(Backends, NearestPointsInManyDimensionsAreExact)
{
  std::vector<Case> cases = Cases();
  cases.push_back({ "tiny", Box(40, 5, 1, 0, 1e-25), Box(40, 5, 2, 0, 1e-25) });
  cases.push_back({ "huge", Box(40, 5, 1, 0, 1e25), Box(40, 5, 2, 0, 1e25) });
  for (const Case& made : cases)
  {
    const Cloud x(*this->Device, made.X);
    const Cloud y(*this->Device, made.Y);
    const Neighbors found = FindNearest(*this->Device, x, y);
    for (int i = 0; i < x.Size(); ++i)
    {
      double least = HUGE_VAL;
      for (int j = 0; j < y.Size(); ++j)
      {
        least = std::min(least, Square(x, i, y, j));
      }
      ASSERT_NEAR(found.SquaredDistances[x.OnHost().Order[i]], least, 1e-14 * least) << made.Name;
    }
  }
}

TEST_P(Backends, CostsAreRightRelativeToEach)
{
  for (const Case& made : Cases())
  {
    SCOPED_TRACE(made.Name);
    const Cloud x(*this->Device, made.X);
    const Cloud y(*this->Device, made.Y);
    const Span rows{ 2, x.Size() };
    const std::size_t stride = y.Size();
    std::vector<float> narrow(rows.Size() * stride);
    std::vector<double> wide(narrow.size());
    cpu::CostBlock(
      x.OnHost().View(), rows, y.OnHost().View(), { 0, y.Size() }, narrow.data(), stride);
    cpu::CostBlock(
      x.OnHost().View(), rows, y.OnHost().View(), { 0, y.Size() }, wide.data(), stride);
    const double typical = x.Dimension() / 12.0;
    const std::vector<double> byRow = Box(x.Size(), 1, 3, 0, typical).Positions.Values;
    const std::vector<double> byColumn = Box(y.Size(), 1, 4, 0, typical).Positions.Values;
    const std::vector<double> none(y.Size());
    const auto lists = cpu::CostsWithin(x.OnHost().View(), rows, y.OnHost().View(),
      { { { byRow.data(), none.data() }, { none.data(), byColumn.data() } } });
    for (int i = rows.Begin; i < rows.End; ++i)
    {
      auto entry = lists[i - rows.Begin].begin();
      for (int j = 0; j < y.Size(); ++j)
      {
        const double cost = Square(x, i, y, j) / 2;
        ASSERT_NEAR(narrow[(i - rows.Begin) * stride + j], cost, 1e-5 * cost);
        ASSERT_NEAR(wide[(i - rows.Begin) * stride + j], cost, 1e-13 * cost);
        const bool listed = entry != lists[i - rows.Begin].end() && entry->Column == j;
        ASSERT_EQ(listed, cost <= std::max(byRow[i], byColumn[j]));
        if (listed)
        {
          ASSERT_NEAR((entry++)->Cost, cost, 1e-14 * cost);
        }
      }
    }
  }
}
}
}
