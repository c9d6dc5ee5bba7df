// SPDX-License-Identifier: BSD-3-Clause
// The batch of small transport problems, on every back end, against plain loops in double.

#include "Backends.h"
#include "Clouds.h"

#include <numeric>

namespace monge::testing
{
namespace
{
constexpr double Epsilon = 0.1;

/// A row of ShapeValues for each point.
Points RandomShape(int count, int seed)
{
  Points shape = Box(count, ShapeValues, seed, -0.4, 0.8).Positions;
  const Measure masses = Weighted(Box(count, 2, seed), seed);
  for (int i = 0; i < count; ++i)
  {
    shape[i][ShapeVectors] = masses.Weights[i];
  }
  return shape;
}

double Dot(const double* x, const double* y)
{
  return std::inner_product(x, x + 3, y, 0.0);
}

/// With the first shape turned by an angle about z.
double PlainValue(Points x, const Points& y, double angle)
{
  for (std::size_t k = 0; k < 3 * x.Size(); ++k)
  {
    double* v = x[k / 3] + 3 * (k % 3);
    std::tie(v[0], v[1]) = std::pair(std::cos(angle) * v[0] - std::sin(angle) * v[1],
      std::sin(angle) * v[0] + std::cos(angle) * v[1]);
  }
  Points kernel(x.Size(), static_cast<int>(y.Size()));
  for (std::size_t k = 0; k < kernel.Values.size(); ++k)
  {
    const double* p = x[k / y.Size()];
    const double* q = y[k % y.Size()];
    kernel.Values[k] =
      std::exp(-(SquaredDistance(p, q, 6) + std::pow(Dot(p + 6, p + 6), 2) +
                 std::pow(Dot(q + 6, q + 6), 2) - 2 * std::pow(Dot(p + 6, q + 6), 2)) /
        Epsilon);
  }
  std::vector<double> sums[2] = { std::vector(x.Size(), 1.0), std::vector(y.Size(), 1.0) };
  for (int step = 0; step < 200; ++step)
  {
    const int side = step % 2;
    std::fill(sums[side].begin(), sums[side].end(), 0);
    for (std::size_t k = 0; k < kernel.Values.size(); ++k)
    {
      const std::size_t ids[2] = { k / y.Size(), k % y.Size() };
      sums[side][ids[side]] += kernel.Values[k] *
        (side == 0 ? y[ids[1]] : x[ids[0]])[ShapeVectors] / sums[1 - side][ids[1 - side]];
    }
  }
  double value = 0;
  for (const int side : { 0, 1 })
  {
    for (std::size_t i = 0; i < sums[side].size(); ++i)
    {
      value -= Epsilon * (side == 0 ? x[i] : y[i])[ShapeVectors] * std::log(sums[side][i]);
    }
  }
  return value;
}

TEST_P(Backends, ShapeMatchesGiveThePlainValueAndItsTurningForce)
{
  Backend& device = *this->Device;
  for (const int count : { 1, 63, 65, ShapeCapacity })
  {
    const Points shapes[2] = { RandomShape(count, 1), RandomShape(count / 2 + 1, 2) };
    const std::size_t size =
      std::size_t{ ShapePadding } * ((count + ShapePadding - 1) / ShapePadding);
    std::vector<float> values;
    for (const Points& shape : shapes)
    {
      for (std::size_t k = 0; k < ShapeValues * size; ++k)
      {
        const bool real = k % size < shape.Size();
        values.push_back(real || k / size < ShapeVectors
            ? static_cast<float>(shape[real ? k % size : 0][k / size])
            : 0);
      }
    }
    const Buffer<float> packed = device.Upload(values);
    const Buffer<ShapeMatch> matches =
      device.Upload(std::vector<ShapeMatch>{ { 0, 1, 1, { 0, -1, 0, 1, 0, 0, 0, 0, 1 } } });
    const Vector potentials = device.Zeros(2 * size);
    const Buffer<ShapeMatchResult> results = device.Allocate<ShapeMatchResult>(1);
    // The second run takes one step, from the potential that the first has left.
    for (const int iterations : { 100, 1 })
    {
      device.Run(ShapeMatchJob{ packed.Data(), static_cast<int>(size), matches.Data(), 1,
        potentials.Data(), results.Data(), Epsilon, 1e-4, iterations });
    }
    const ShapeMatchResult result = device.Download(results)[0];
    const double ahead = PlainValue(shapes[0], shapes[1], M_PI / 2 + 1e-4);
    const double behind = PlainValue(shapes[0], shapes[1], M_PI / 2 - 1e-4);
    EXPECT_NEAR(result.Value, (ahead + behind) / 2, 1e-5);
    EXPECT_NEAR(2 * (result.Cross[3] - result.Cross[1]), (ahead - behind) / 2e-4, 1e-4);
  }
}
}
}
