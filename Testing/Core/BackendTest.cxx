// SPDX-License-Identifier: BSD-3-Clause
// One conformance suite for every back end, against plain loops in long double.

#include "Backends.h"
#include "Clouds.h"

#include "Compute/Steps/Vectors.h"
#include "Diffusion/BundleKernel.h"
#include "Diffusion/DiffusionMap.h"
#include "Diffusion/ModelBundles.h"
#include "Losses/Sinkhorn.h"
#include "Spatial/Cloud.h"
#include "Spatial/TilePairs.h"

#include <numeric>

namespace monge::testing
{
namespace
{
struct Shape
{
  int Rows;
  int Columns;
  int Dimension;
};

/// Around the edges of vectors, tiles, and the batches of both back ends.
const std::vector<Shape> Shapes{ { 1, 1, 2 }, { 2, 15, 3 }, { 31, 16, 2 }, { 32, 17, 3 },
  { 33, 127, 3 }, { 17, 128, 2 }, { 65, 129, 3 }, { 8, 511, 3 }, { 9, 512, 2 }, { 40, 513, 3 },
  { 5, 1100, 3 }, { 33, 257, 2 }, { 35, 140, 4 }, { 7, 530, 7 } };

/// Spans with gaps between them, as a fast path would list.
std::vector<Span> Ragged(int columns)
{
  std::vector<Span> spans;
  for (int begin = 0, length = 1; begin < columns; begin += length + 2, length = 3 * length + 1)
  {
    spans.push_back({ begin, std::min(begin + length, columns) });
  }
  return spans;
}

struct Expected
{
  std::vector<double> Values;
  std::vector<double> Vectors;
};

template <class Term, class Finish>
Expected PlainSums(const PointsView& x, const PointsView& y, const std::vector<Span>& spans,
  const std::vector<double>& values, const Term& term, const Finish& finish)
{
  Expected sums{ std::vector<double>(x.Count),
    std::vector<double>(std::size_t{ 1 } * x.Count * x.Dimension) };
  for (int i = 0; i < x.Count; ++i)
  {
    long double sum = 0;
    std::vector<long double> vector(x.Dimension);
    for (const Span& span : spans)
    {
      for (int j = span.Begin; j < span.End; ++j)
      {
        long double square = 0;
        for (int d = 0; d < x.Dimension; ++d)
        {
          square += std::pow(x.Axis(d)[i] - y.Axis(d)[j], 2);
        }
        const auto [value, factor] = term(square, values[j]);
        sum += value;
        for (int d = 0; d < x.Dimension; ++d)
        {
          vector[d] += factor * (y.Axis(d)[j] - x.Axis(d)[i]);
        }
      }
    }
    const auto [value, scale] = finish(sum);
    sums.Values[i] = static_cast<double>(value);
    for (int d = 0; d < x.Dimension; ++d)
    {
      sums.Vectors[d * x.Count + i] = static_cast<double>(scale * vector[d]);
    }
  }
  return sums;
}

/// Runs a job on every shape, dense and ragged, in both precisions. `term` takes a squared
/// distance and a column's value, and gives the pair's share of the sum and of the vector's
/// factor on y - x; `finish` turns a row's sums into its results.
template <class MakeJob, class Term, class Finish>
void Check(Backend& device, const MakeJob& makeJob, const Term& term, const Finish& finish)
{
  for (const Shape& shape : Shapes)
  {
    const Cloud x(device, Box(shape.Rows, shape.Dimension, 1));
    const Cloud y(device, Box(shape.Columns, shape.Dimension, 2, 0.2));
    const std::vector<double> values = Box(shape.Columns, 1, 3, -0.02, 0.1).Positions.Values;
    const Vector onDevice = device.Upload(values);
    for (const std::vector<Span>& spans : { Ragged(shape.Columns), { { 0, shape.Columns } } })
    {
      const Expected expected =
        PlainSums(x.OnHost().View(), y.OnHost().View(), spans, values, term, finish);
      PairList list;
      list.Add({ 0, shape.Rows }, spans);
      const TilePairs pairs(device, list);
      for (const int mode : { 0, 1, 2, 3 })
      {
        SCOPED_TRACE(
          Text(shape.Rows, " x ", shape.Columns, " x ", shape.Dimension, ", mode ", mode));
        const bool single = mode % 2 == 1;
        const Vector sums = device.Allocate(shape.Rows);
        const Vector vectors = device.Allocate(expected.Vectors.size());
        device.Run(makeJob({ x.View(), y.View(), pairs.View(), single, sums.Data(),
                             mode < 2 ? vectors.Data() : nullptr },
          onDevice.Data()));
        const double tolerance = single ? 1e-5 : 1e-12;
        EXPECT_LT(RelativeError(device.Download(sums), expected.Values), tolerance);
        if (mode < 2)
        {
          EXPECT_LT(RelativeError(device.Download(vectors), expected.Vectors), tolerance);
        }
      }
    }
  }
}

TEST_P(Backends, SoftMinimumMatchesPlainLoops)
{
  // With the smaller epsilon, most terms underflow in float.
  for (const double epsilon : { 0.5, 0.004 })
  {
    Check(
      *this->Device,
      [=](const PairwiseJob& job, const double* heights) {
        return SoftMinJob{ job, heights, epsilon };
      },
      [=](long double square, double height)
      {
        const long double term = std::exp((height - square / 2) / epsilon);
        return std::pair(term, term);
      },
      [=](long double sum) { return std::pair(-epsilon * std::log(sum), 1 / sum); });
  }
}

TEST_P(Backends, SoftMinimumOfManyTilesFollowsRisingAndFallingPeaks)
{
  // With so many tiles a GPU splits no columns, and takes them in several batches.
  const Cloud x(*this->Device, Box(17000, 2, 1));
  const Cloud y(*this->Device, Box(1100, 2, 2));
  const Vector level = this->Device->Zeros(1100);
  PairList list;
  for (int row = 0; row < x.Size(); row += TileRows)
  {
    list.Add({ row, row + 1 }, { { 0, row % 2048 == 0 ? 1100 : 1 } });
  }
  const TilePairs pairs(*this->Device, list);
  for (const double epsilon : { 1.0, 1e-2, 1e-4 })
  {
    const Vector out = this->Device->Zeros(x.Size());
    this->Device->Run(
      SoftMinJob{ { x.View(), y.View(), pairs.View(), true, out.Data() }, level.Data(), epsilon });
    const std::vector<double> values = this->Device->Download(out);
    for (int row = 0; row < x.Size(); row += 2048)
    {
      long double sum = 0;
      for (int j = 0; j < y.Size(); ++j)
      {
        const auto gap = [&](int d)
        { return x.OnHost().View().Axis(d)[row] - y.OnHost().View().Axis(d)[j]; };
        sum += std::exp(-(gap(0) * gap(0) + gap(1) * gap(1)) / (2.0L * epsilon));
      }
      EXPECT_NEAR(
        values[row], static_cast<double>(-epsilon * std::log(sum)), 1e-7 + 1e-6 * epsilon);
    }
  }
}

TEST_P(Backends, KernelSumsMatchPlainLoops)
{
  for (const Profile shape : { Profile::Gaussian, Profile::Exponential, Profile::Energy })
  {
    const RadialKernel kernel{ shape, 0.4, shape == Profile::Gaussian ? 0 : 1e-3 };
    Check(
      *this->Device,
      [=](const PairwiseJob& job, const double* charges) {
        return KernelSumJob{ job, charges, kernel };
      },
      [=](long double square, double charge)
      {
        const long double r = std::sqrt(square / (kernel.Scale * kernel.Scale) + kernel.Smoothing);
        const long double value =
          shape == Profile::Energy ? -r : std::exp(shape == Profile::Gaussian ? -r * r / 2 : -r);
        const long double slope =
          shape == Profile::Energy ? -1 : -value * (shape == Profile::Gaussian ? r : 1);
        return std::pair(charge * value, charge * slope / (r * kernel.Scale * kernel.Scale));
      },
      [](long double sum) { return std::pair(sum, 1.0L); });
  }
}

TEST_P(Backends, NearestPointsMatchBruteForce)
{
  for (const Shape& shape : Shapes)
  {
    const Measure x = Box(5 * shape.Rows, shape.Dimension, 1);
    const Measure y = Box(shape.Columns, shape.Dimension, 2, 0.5);
    const Neighbors found =
      FindNearest(*this->Device, Cloud(*this->Device, x), Cloud(*this->Device, y));
    for (std::size_t i = 0; i < x.Size(); ++i)
    {
      const auto to = [&](std::size_t j)
      { return SquaredDistance(x.Positions[i], y.Positions[j], shape.Dimension); };
      double least = HUGE_VAL;
      for (std::size_t j = 0; j < y.Size(); ++j)
      {
        least = std::min(least, to(j));
      }
      ASSERT_NEAR(found.SquaredDistances[i], least, 1e-14);
      ASSERT_NEAR(to(found.Indices[i]), least, 1e-14);
    }
  }
}

TEST_P(Backends, StepsGatherOverEveryElement)
{
  for (const int count : { 1, 255, 256, 1025, 9000 })
  {
    std::vector<double> ramp(count);
    std::iota(ramp.begin(), ramp.end(), 1.0);
    const Vector x = this->Device->Upload(ramp);
    Vector y = this->Device->Zeros(count);
    this->Device->Combine(y, 3, x, 5, y);
    const double n = count;
    EXPECT_EQ(this->Device->Reduce(count, op::Dot{ x.Data(), y.Data() })->Sum[0],
      n * (n + 1) * (2 * n + 1) / 2);
    const Totals spread = *this->Device->Reduce(count, op::DifferenceRange{ y.Data(), x.Data() });
    EXPECT_EQ(spread.Low, 2);
    EXPECT_EQ(spread.High, 2 * n);
  }
}

TEST_P(Backends, SinkhornOfATranslationIsHalfItsSquaredLength)
{
  const Measure x = Weighted(Box(450, 2, 1), 2);
  const Evaluation result = Comparison(
    *this->Device, Sinkhorn({ .Blur = 0.04 }), x, Mapped(x, { 1, 1 }, { 0.3, 0.4 }), InAbsolute)
                              .Evaluate(x.Positions);
  EXPECT_NEAR(result.Value, 0.125, 1e-6);
  EXPECT_LT(
    RelativeError(result.Velocity.Values, Mapped(x, { 0, 0 }, { 0.3, 0.4 }).Positions.Values),
    1e-3);
}

TEST_P(Backends, TheCylindersSlowestWavesGoOnceRoundIt)
{
  // So wide a fiber bandwidth leaves only the functions that are constant on fibers.
  Report report;
  const Kernel kernel = BundleKernel(this->Host,
    MakeStrip(
      this->Host, false, { .BaseResolution = 50, .FiberResolution = 6, .BaseNeighbors = 48 })
      .Structure,
    { .Coupled = true, .BaseBandwidth = 0.2, .FiberBandwidth = 100 }, report);
  const std::vector<double> values =
    DiffusionMap(*this->Device, kernel, { .Coordinates = 4 }).Eigenvalues;
  const double once = std::exp(-0.2 / 4);
  const double twice = std::exp(-0.2);
  EXPECT_THAT(
    values, ::testing::Pointwise(::testing::DoubleNear(1e-9), { 1.0, once, once, twice, twice }));
}

std::vector<std::int64_t> Kinds()
{
  std::vector<std::int64_t> kinds{ Emulated, Gpu };
  for (const auto target : hwy::SupportedAndGeneratedTargets())
  {
    kinds.push_back(target);
  }
  return kinds;
}

INSTANTIATE_TEST_SUITE_P(Each, Backends, ::testing::ValuesIn(Kinds()),
  [](const auto& kind)
  {
    return kind.param == Gpu   ? "CUDA"
      : kind.param == Emulated ? "HostRuntime"
                               : hwy::TargetName(kind.param);
  });

}
}
