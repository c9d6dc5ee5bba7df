// SPDX-License-Identifier: BSD-3-Clause
#include "Flows/SymmetryBreaking.h"

#include "Base/Random.h"
#include "Parallel/SpreadPoints.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
/// So many points show where a cloud extends.
constexpr std::size_t Samples = 64;
/// A cloud is flat in a direction if it is thinner than this share of the shake.
constexpr double FlatShare = 0.01;

double Dot(const double* a, const double* b, int dimension)
{
  return std::inner_product(a, a + dimension, b, 0.0);
}

/// Some of the points with mass, as seen from their centroid.
Points Offsets(const Measure& cloud, Communicator* ranks)
{
  const Measure sample = Strided(ranks, Subset(cloud, Support(cloud)), Samples);
  const std::vector<double> center = Centroid(sample);
  Points offsets = sample.Positions;
  for (std::size_t k = 0; k < offsets.Values.size(); ++k)
  {
    offsets.Values[k] -= center[k % center.size()];
  }
  return offsets;
}

double RmsLength(const Points& vectors)
{
  const double sum =
    std::inner_product(vectors.Values.begin(), vectors.Values.end(), vectors.Values.begin(), 0.0);
  return std::sqrt(sum / static_cast<double>(vectors.Size()));
}

/// Takes from a vector its parts along orthonormal axes, and returns the length that is left.
double Reject(double* vector, const Points& axes)
{
  for (std::size_t k = 0; k < axes.Size(); ++k)
  {
    const double along = Dot(vector, axes[k], axes.Dimension);
    for (int d = 0; d < axes.Dimension; ++d)
    {
      vector[d] -= along * axes[k][d];
    }
  }
  return std::sqrt(Dot(vector, vector, axes.Dimension));
}

/// Adds to each of some points a random mix of two of the vectors.
void Scatter(Points& points, const std::vector<int>& some, const Points& vectors, double length,
  Communicator* ranks)
{
  const double size = RmsLength(vectors);
  Random random(1);
  random.Skip(4 * Portion(ranks, some.size()).First);
  for (std::size_t k = 0; size > 0 && k < 2 * some.size(); ++k)
  {
    const double* vector =
      vectors[static_cast<std::size_t>(random.Uniform() * static_cast<double>(vectors.Size()))];
    const double factor = (2 * random.Uniform() - 1) * length / size;
    for (int d = 0; d < points.Dimension; ++d)
    {
      points[some[k / 2]][d] += factor * vector[d];
    }
  }
}
}

std::vector<int> Repeats(const Measure& cloud, Communicator* ranks)
{
  const std::vector<int> support = Support(cloud);
  const std::vector<Copies> copies = CountCopies(ranks, Subset(cloud.Positions, support));
  std::vector<int> repeats;
  for (std::size_t k = 0; k < copies.size(); ++k)
  {
    if (copies[k].Earlier > 0)
    {
      repeats.push_back(support[k]);
    }
  }
  return repeats;
}

void Shake(Points& points, const std::vector<int>& some, const Measure& guide, double length,
  Communicator* ranks)
{
  Scatter(points, some, Offsets(guide, ranks), length, ranks);
}

bool Thicken(Measure& cloud, const Measure& guide, double length, Communicator* ranks)
{
  // Gram-Schmidt, with the longest offsets first, since they give the truest axes.
  const int dimension = cloud.Dimension();
  Points offsets = Offsets(cloud, ranks);
  std::vector<int> order(offsets.Size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
    order, std::greater<>(), [&](int i) { return Dot(offsets[i], offsets[i], dimension); });
  Points axes(0, dimension);
  for (const int i : order)
  {
    const double left = Reject(offsets[i], axes);
    for (int d = 0; left > FlatShare * length && d < dimension; ++d)
    {
      axes.Values.push_back(offsets[i][d] / left);
    }
  }

  Points across = Offsets(guide, ranks);
  for (std::size_t k = 0; k < across.Size(); ++k)
  {
    Reject(across[k], axes);
  }
  // Any k points lie in a flat of k - 1 axes, which is no symmetry.
  if (axes.Size() + 1 >= offsets.Size() || !(length > 0 && RmsLength(across) > length))
  {
    return false;
  }
  Scatter(cloud.Positions, Support(cloud), across, length, ranks);
  return true;
}
}
