// SPDX-License-Identifier: BSD-3-Clause
#include "Shapes/PairFitter.h"

#include <algorithm>

namespace monge
{
namespace
{
constexpr std::size_t BatchSize = 16384;
constexpr int MaximumIterations = 300;

/// Shares of the mass that may be misplaced: in a shape's own term, which every distance inherits,
/// and in a potential that only starts a finer solve.
constexpr double SelfTolerance = 1e-3;
constexpr double StartTolerance = 2e-3;
using RowMajor = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;

ShapeMatch MatchOf(const PairFit& fit, int slot)
{
  ShapeMatch match{ fit.First, fit.Second, slot };
  StoreRotation(fit.Rotation, match.Rotation);
  return match;
}
}

void StoreRotation(const Matrix3& rotation, float* rows)
{
  Eigen::Map<RowMajor>{ rows } = rotation.cast<float>();
}

Matrix3 LoadRotation(const float* rows)
{
  // A Newton-Schulz step takes out float's rounding.
  const Matrix3 rough = Eigen::Map<const RowMajor>(rows).cast<double>();
  return 1.5 * rough - 0.5 * rough * (rough.transpose() * rough);
}

PairFitter::PairFitter(Backend& backend, const std::vector<ShapeSamples>& shapes, int count)
  : Device(backend)
  , Size((count + ShapePadding - 1) / ShapePadding * ShapePadding)
  , Epsilon(SquaredBlur(count))
  , OwnValues(backend.Zeros(shapes.size()))
{
  const std::size_t size = this->Size;
  std::vector<float> values(shapes.size() * ShapeValues * size);
  std::vector<PairFit> own;
  for (std::size_t s = 0; s < shapes.size(); ++s)
  {
    for (std::size_t i = 0; i < size; ++i)
    {
      const bool real = i < shapes[s].Sites.Size();
      const Matrix3 vectors = shapes[s].Vectors(real ? i : 0, Matrix3::Identity());
      float* to = &values[s * ShapeValues * size + i];
      for (int k = 0; k < ShapeVectors; ++k)
      {
        to[k * size] = static_cast<float>(vectors.data()[k]);
      }
      to[ShapeVectors * size] = real ? static_cast<float>(shapes[s].Sites.Weights[i]) : 0;
    }
    own.push_back({ static_cast<int>(s), static_cast<int>(s) });
  }
  this->Shapes = backend.Upload(values);
  const Context::Stage quiet(backend.Host(), 0, 0);
  this->Improve(own, 1, SelfTolerance);
  std::vector<double> costs(own.size());
  std::ranges::transform(own, costs.begin(), &PairFit::Cost);
  this->OwnValues = backend.Upload(costs);
}

Buffer<ShapeMatchResult> PairFitter::Solve(
  const Buffer<ShapeMatch>& matches, Vector& potentials, double tolerance) const
{
  Buffer<ShapeMatchResult> results = this->Device.Allocate<ShapeMatchResult>(matches.Size());
  this->Device.Run(ShapeMatchJob{ .Shapes = this->Shapes.Data(),
    .Size = this->Size,
    .Matches = matches.Data(),
    .Count = static_cast<int>(matches.Size()),
    .Potentials = potentials.Data(),
    .Results = results.Data(),
    .Epsilon = static_cast<float>(this->Epsilon),
    .Tolerance = static_cast<float>(tolerance),
    .MaximumIterations = MaximumIterations });
  return results;
}

void PairFitter::Improve(std::vector<PairFit>& fits, int rounds, double tolerance) const
{
  this->Host().DistributeItems(
    fits.size(),
    [&](std::size_t next, std::size_t stride)
    {
      while (next < fits.size())
      {
        this->Host().Progress(static_cast<double>(next) / static_cast<double>(fits.size()));
        std::vector<PairFit*> batch;
        for (; next < fits.size() && batch.size() < BatchSize; next += stride)
        {
          batch.push_back(&fits[next]);
        }
        this->ImproveBatch(batch, rounds, tolerance);
      }
    },
    [&](std::size_t k, std::size_t /*end*/, Archive& archive) { fits[k].Serialize(archive); });
}

Buffer<op::BestTurn> PairFitter::Improve(
  const Buffer<ShapeMatch>& matches, int rounds, double tolerance) const
{
  Backend& device = this->Device;
  const std::size_t count = matches.Size();
  const Buffer<op::TurnState> states = device.Allocate<op::TurnState>(count);
  Buffer<op::BestTurn> best = device.Allocate<op::BestTurn>(count);
  Vector potentials = device.Zeros(count * this->Size);
  for (int round = 0; round < rounds; ++round)
  {
    device.Each(count,
      op::SecantProcrustes{ matches.Data(), this->Solve(matches, potentials, tolerance).Data(),
        this->OwnValues.Data(), round == 0, states.Data(), best.Data() });
  }
  return best;
}

void PairFitter::ImproveBatch(const std::vector<PairFit*>& fits, int rounds, double tolerance) const
{
  std::vector<ShapeMatch> starts(fits.size());
  for (std::size_t k = 0; k < fits.size(); ++k)
  {
    starts[k] = MatchOf(*fits[k], static_cast<int>(k));
  }
  const std::vector<op::BestTurn> found =
    this->Device.Download(this->Improve(this->Device.Upload(starts), rounds, tolerance));
  for (std::size_t k = 0; k < fits.size(); ++k)
  {
    fits[k]->Cost = found[k].Cost;
    if (!std::ranges::equal(found[k].Rotation, starts[k].Rotation))
    {
      fits[k]->Rotation = LoadRotation(found[k].Rotation);
    }
  }
}

Points PairFitter::Potentials(const std::vector<PairFit>& fits) const
{
  Points result(fits.size(), this->Size);
  this->Host().DistributeItems(
    fits.size(),
    [&](std::size_t first, std::size_t stride)
    {
      std::vector<ShapeMatch> matches;
      for (std::size_t k = first; k < fits.size(); k += stride)
      {
        matches.push_back(MatchOf(fits[k], static_cast<int>(k)));
      }
      Vector potentials = this->Device.Zeros(result.Values.size());
      this->Solve(this->Device.Upload(matches), potentials, StartTolerance);
      result.Values = this->Device.Download(potentials);
    },
    [&](std::size_t k, std::size_t /*end*/, Archive& archive)
    { archive.Array(result[k], this->Size); });
  return result;
}
}
