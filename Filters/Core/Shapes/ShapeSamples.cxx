// SPDX-License-Identifier: BSD-3-Clause
#include "Shapes/ShapeSamples.h"

#include "Sampling/EvenSamples.h"
#include "Spatial/Cloud.h"
#include "Spatial/NeighborSearch.h"

#include <algorithm>

namespace monge
{
namespace
{
/// Enough to even out farthest points, and to give each sample a centroid of many patches.
constexpr int LloydSteps = 6;
constexpr int PatchesPerSample = 16;
/// Features need the patches of this many samples, however few are taken.
constexpr int LeastSamples = 256;
// Features are taken at one scale whatever the number of samples. These weights, as lengths, make a
// cusp or a right angle between normals cost as much as a few samples' spacing.
constexpr double FeatureScale = 0.16;
constexpr double BendWeight = 0.7;
constexpr double NormalWeight = 0.25;
/// What Emphasized multiplies them by: the normals' cost is of fourth order, so their factor is
/// less.
constexpr double BendEmphasis = 2;
constexpr double NormalEmphasis = 1.7;
/// In squared FeatureScales, and as a factor on that: the window (1 - r^2 / support)^3 then has
/// about the variance of a Gaussian one FeatureScale wide.
constexpr double SquaredReach = 6;
constexpr double WindowSupport = 1.5;
/// A share of the squared reach. A patch with less variance has no direction.
constexpr double LeastVariance = 1e-3;
/// The area of a typical shape of unit RMS radius.
constexpr double TypicalArea = 6.4;
/// Coarse features are Gaussian means over a third of a cell's area, cut at exp(-CoarseDepth).
constexpr double CellsPerWindow = 3;
constexpr double CoarseDepth = 12;
}

Matrix3 ShapeSamples::Vectors(std::size_t i, const Matrix3& rotation) const
{
  Matrix3 vectors;
  vectors << At(this->Sites.Positions, i), At(this->Bends, i), At(this->Normals, i);
  return rotation * vectors;
}

std::vector<ShapeSamples> Emphasized(std::vector<ShapeSamples> shapes)
{
  for (ShapeSamples& shape : shapes)
  {
    for (std::size_t i = 0; i < shape.Sites.Size(); ++i)
    {
      At(shape.Bends, i) *= BendEmphasis;
      At(shape.Normals, i) *= NormalEmphasis;
    }
  }
  return shapes;
}

double SquaredBlur(int count)
{
  return TypicalArea / count;
}

ShapeSamples SampleShape(
  Context& context, const Measure& surface, const Transform& toUnit, int count)
{
  Measure patches = Quadrature(surface, PatchesPerSample * std::max(count, LeastSamples));
  patches.Positions = toUnit(patches.Positions);
  // In spatial order, the links of neighboring rows read the same memory.
  const Measure even = EvenSamples(context, patches, count, LloydSteps);
  const Measure sites = Subset(even, TreeOrder(context, even.Positions, 1));
  ShapeSamples samples{ sites, Points(sites.Size(), 3), Points(sites.Size(), 3) };

  const NeighborSearch search(patches.Positions);
  const double reach = SquaredReach * FeatureScale * FeatureScale;
  for (std::size_t i = 0; i < sites.Size(); ++i)
  {
    // Windows that end at 0: a wide one for the bend, and one half as wide for the normal.
    double mass[2] = { 1e-300, 1e-300 };
    Vector3 mean[2] = { Vector3::Zero(), Vector3::Zero() };
    Matrix3 spread = Matrix3::Zero();
    for (const auto& [j, square] : search.Within(sites.Positions[i], WindowSupport * reach))
    {
      const Vector3 x = At(patches.Positions, j) - At(sites.Positions, i);
      for (int k = 0; k < 2; ++k)
      {
        const double window =
          std::max(1 - square / (WindowSupport * reach) * (k == 0 ? 1 : 4), 0.0);
        const double weight = patches.Weights[j] * window * window * window;
        mass[k] += weight;
        mean[k] += weight * x;
        if (k == 1 && window > 0)
        {
          spread.noalias() += weight * x * x.transpose();
        }
      }
    }
    const Vector3 center = mean[1] / mass[1];
    const Axes axes = PrincipalAxes(spread / mass[1] - center * center.transpose());
    const double flatness =
      (axes.Variances[1] - axes.Variances[2]) / (axes.Variances[1] + LeastVariance * reach);
    At(samples.Bends, i) = BendWeight / FeatureScale * mean[0] / mass[0];
    At(samples.Normals, i) =
      std::sqrt(NormalWeight * std::min(2 * flatness, 1.0)) * axes.Directions.col(2);
  }
  return samples;
}

ShapeSamples Coarsen(Context& context, const ShapeSamples& fine, int count)
{
  const Measure sites = EvenSamples(context, fine.Sites, count, LloydSteps);
  ShapeSamples samples{ sites, Points(sites.Size(), 3), Points(sites.Size(), 3) };
  const double eps = SquaredBlur(count) / CellsPerWindow;
  for (std::size_t i = 0; i < sites.Size(); ++i)
  {
    double mass = 1e-300;
    Matrix3 tensor = Matrix3::Zero();
    for (std::size_t j = 0; j < fine.Sites.Size(); ++j)
    {
      const double square = SquaredDistance(sites.Positions[i], fine.Sites.Positions[j], 3);
      const double weight =
        square < CoarseDepth * eps ? fine.Sites.Weights[j] * std::exp(-square / eps) : 0;
      mass += weight;
      At(samples.Bends, i) += weight * At(fine.Bends, j);
      tensor += weight * At(fine.Normals, j) * At(fine.Normals, j).transpose();
    }
    const Axes axes = PrincipalAxes(tensor / mass);
    At(samples.Bends, i) /= mass;
    At(samples.Normals, i) =
      std::sqrt(axes.Variances[0] - axes.Variances[1]) * axes.Directions.col(0);
  }
  return samples;
}

std::vector<double> Signature(const ShapeSamples& samples)
{
  // The principal radii, and quantiles of four quantities, all as lengths.
  constexpr int quantiles = 8;
  const std::size_t count = samples.Sites.Size();
  const Vector3 center(Centroid(samples.Sites).data());
  const Vector3 radii = PrincipalAxes(Covariance(samples.Sites)).Variances.cwiseSqrt();
  std::vector<double> signature(radii.begin(), radii.end());
  std::vector<std::pair<double, double>> values[4];
  for (std::size_t i = 0; i < count; ++i)
  {
    const Vector3 x = At(samples.Sites.Positions, i) - center;
    const double weight = samples.Sites.Weights[i];
    values[0].emplace_back(x.norm(), weight);
    values[1].emplace_back(At(samples.Bends, i).norm(), weight);
    values[2].emplace_back(At(samples.Bends, i).dot(x), weight);
    values[3].emplace_back(std::abs(At(samples.Normals, i).dot(x)), weight);
  }
  for (auto& some : values)
  {
    std::sort(some.begin(), some.end());
    std::array<double, quantiles> means{};
    double below = 0;
    for (const auto& [value, weight] : some)
    {
      means[std::min(static_cast<int>((below + weight / 2) * quantiles), quantiles - 1)] +=
        value * weight * std::sqrt(quantiles);
      below += weight;
    }
    signature.insert(signature.end(), means.begin(), means.end());
  }
  return signature;
}
}
