// SPDX-License-Identifier: BSD-3-Clause
#include "Shapes/ShapeSamples.h"

#include "Compute/Steps/Shapes.h"
#include "Geometry/Quadrature.h"
#include "Sampling/EvenSamples.h"
#include "Sampling/SampleBatch.h"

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

/// A batch has about so many patches: what a CPU's cache holds for each thread, or what fills a
/// card.
constexpr double PatchesPerThread = 4e4;
constexpr double PatchesOnACard = 4e6;

int PatchesFor(int samples)
{
  return PatchesPerSample * std::max(samples, LeastSamples);
}

op::AffineMap MapOf(const Matrix3& linear, const Vector3& origin)
{
  op::AffineMap map{ {}, { origin[0], origin[1], origin[2] } };
  Eigen::Map<Matrix3>(&map.Linear.At[0][0]) = linear.transpose();
  return map;
}

/// Each stage is given to the back end for all the measures before any is read.
std::vector<SurfaceBatch::Frame> FramesOf(
  Backend& backend, const std::vector<ResidentMeasure>& measures, bool mayReflect)
{
  const std::size_t count = measures.size();
  std::vector<SurfaceBatch::Frame> frames(count);
  std::vector<Later<std::vector<double>>> centers(count);
  std::vector<Later<Sums<12>>> moments(count);
  const auto measure = [&](std::size_t s, const Matrix3& axes)
  {
    frames[s].Axes = axes;
    moments[s] = backend.Reduce(
      measures[s].Size(), op::HigherMoments{ measures[s].View(), MapOf(axes, frames[s].Center) });
  };
  std::ranges::transform(
    measures, centers.begin(), [&](const ResidentMeasure& one) { return Centroid(backend, one); });
  for (std::size_t s = 0; s < count; ++s)
  {
    frames[s].Center = Vector3(centers[s]->data());
    measure(s, Matrix3::Identity());
  }
  for (std::size_t s = 0; s < count; ++s)
  {
    const Matrix3 covariance = Matrix3(moments[s]->Sum) / measures[s].Mass;
    frames[s].Radius = std::sqrt(covariance.trace());
    measure(s, PrincipalAxes(covariance).Directions.transpose());
  }
  for (std::size_t s = 0; s < count; ++s)
  {
    Matrix3& axes = frames[s].Axes;
    for (int d = 0; d < 3; ++d)
    {
      axes.row(d) *= moments[s]->Sum[9 + d] < 0 ? -1 : 1;
    }
    axes.row(2) *= !mayReflect && axes.determinant() < 0 ? -1 : 1;
  }
  return frames;
}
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

SurfaceBatch::SurfaceBatch(
  Backend& backend, const std::vector<const Measure*>& surfaces, int samples)
  : Device(backend)
  , Count(samples)
  , Patches(Quadratures(backend, surfaces, PatchesFor(samples)))
{
}

std::vector<SurfaceBatch::Frame> SurfaceBatch::Frames(bool mayReflect) const
{
  return FramesOf(this->Device, this->Patches, mayReflect);
}

std::vector<ShapeSamples> SurfaceBatch::Sample(const std::vector<Transform>& toUnit) const
{
  Backend& device = this->Device;
  std::vector<ResidentMeasure> moved = this->Patches;
  for (std::size_t s = 0; s < moved.size(); ++s)
  {
    Vector positions = device.Allocate(moved[s].Positions.Size());
    const Vector3 shift = Shift(toUnit[s]);
    device.Each(moved[s].Size(),
      op::MovePoints{ moved[s].View(), MapOf(Linear(toUnit[s]), Vector3::Zero()),
        { shift[0], shift[1], shift[2] }, positions.Data() });
    moved[s].Positions = std::move(positions);
  }
  SampleBatch batch(device, moved, this->Count);
  batch.ChooseFarthest();
  batch.Relax(LloydSteps);
  const double reach = SquaredReach * FeatureScale * FeatureScale;
  const auto described = device.Allocate<op::Features>(moved.size() * this->Count);
  device.Each(described.Size(),
    op::DescribeCenters{
      batch.View(), WindowSupport * reach, LeastVariance * reach, described.Data() });
  const auto features = device.Fetch(described.Data(), described.Size());

  std::vector<ShapeSamples> shapes;
  for (const Measure& centers : batch.Centers())
  {
    // In spatial order, the links of neighboring rows read the same memory.
    const std::vector<int> kept = Support(centers);
    std::vector<int> order = TreeOrder(device.Host(), Subset(centers.Positions, kept), 1);
    std::ranges::transform(order, order.begin(), [&](int k) { return kept[k]; });
    const op::Features* own = &(*features)[shapes.size() * this->Count];
    ShapeSamples& samples = shapes.emplace_back(
      ShapeSamples{ Subset(centers, order), Points(order.size(), 3), Points(order.size(), 3) });
    for (std::size_t i = 0; i < order.size(); ++i)
    {
      At(samples.Bends, i) = BendWeight / FeatureScale * Vector3(own[order[i]].Bend);
      At(samples.Normals, i) = std::sqrt(NormalWeight) * Vector3(own[order[i]].Normal);
    }
  }
  return shapes;
}

void ForBatches(Backend& backend, const std::vector<const Measure*>& surfaces, int samples,
  const std::function<void(const SurfaceBatch&, const std::vector<int>&)>& f,
  const Context::RangeSerializer& serialize)
{
  Context& host = backend.Host();
  host.DistributeItems(
    surfaces.size(),
    [&](std::size_t first, std::size_t stride)
    {
      // A CPU's threads take a batch each, and a card takes them in turn.
      std::vector<std::vector<int>> batches;
      double room = 0;
      for (std::size_t s = first; s < surfaces.size(); s += stride)
      {
        const double patches = 3.0 * PatchesFor(samples) +
          static_cast<double>(surfaces[s]->Faces.size() + surfaces[s]->Positions.Size());
        if (room < patches)
        {
          batches.emplace_back();
          room = backend.UsesHostMemory() ? PatchesPerThread : PatchesOnACard;
        }
        batches.back().push_back(static_cast<int>(s));
        room -= patches;
      }
      host.ParallelFor(batches.size(), backend.UsesHostMemory() ? 1 : batches.size() + 1,
        [&](std::size_t begin, std::size_t end)
        {
          for (const std::vector<int>& ids : std::span(&batches[begin], end - begin))
          {
            host.Progress(static_cast<double>(ids[0]) / static_cast<double>(surfaces.size()));
            std::vector<const Measure*> some(ids.size());
            std::ranges::transform(ids, some.begin(), [&](int s) { return surfaces[s]; });
            f(SurfaceBatch(backend, some, samples), ids);
          }
        });
    },
    serialize);
}

Matrix3 OwnFrame(Context& context, const Measure& measure, bool mayReflect)
{
  const std::unique_ptr<Backend> cpu = MakeCpuBackend(context);
  return FramesOf(*cpu, { Share(*cpu, measure) }, mayReflect)[0].Axes;
}

ShapeSamples SampleShape(
  Context& context, const Measure& surface, const Transform& toUnit, int count)
{
  return SurfaceBatch(*MakeCpuBackend(context), { &surface }, count).Sample({ toUnit })[0];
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
      if (square >= CoarseDepth * eps)
      {
        continue;
      }
      const double weight = fine.Sites.Weights[j] * std::exp(-square / eps);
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
