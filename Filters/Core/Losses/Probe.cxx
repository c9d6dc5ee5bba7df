// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Probe.h"

#include "Base/Error.h"
#include "Base/Random.h"
#include "Parallel/Pooling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace monge
{
namespace
{
double HalfRms(const Points& vectors, std::size_t half)
{
  const std::size_t count = vectors.Size() / 2;
  const double* begin = vectors[half * count];
  return std::sqrt(std::inner_product(begin, vectors[(half + 1) * count], begin, 0.0) /
    static_cast<double>(count));
}
}

Probe::Probe(Backend& backend, const ResidentMeasure& measure, std::size_t size)
{
  // At random within each stretch: a fixed stride could match a scan line.
  Random random(1);
  const std::size_t count = size / 2;
  const auto draw = [&](std::size_t k)
  { return (static_cast<double>(k) + random.Uniform()) / static_cast<double>(count); };
  const Portion own(backend.Host().Holders(), measure.Size());
  std::vector<int> ids;
  std::vector<double> shares(count);
  for (std::size_t k = 0; k < count; ++k)
  {
    const auto id =
      std::min(static_cast<std::int64_t>(draw(k) * static_cast<double>(own.Total)), own.Total - 1);
    ids.insert(ids.end(), own.Has(id) ? 1 : 0, static_cast<int>(id - own.First));
  }
  this->ByNumber = static_cast<int>(ids.size());
  for (std::size_t k = 0; k < count; ++k)
  {
    shares[k] = draw(k);
  }
  const std::vector<int> byMass =
    backend.Download(PickByWeight(backend, measure.Weights.Data(), measure.Size(), shares));
  ids.insert(ids.end(), byMass.begin(), byMass.end());
  this->Ids = backend.Upload(ids);
  this->Sample.Axes = measure.Axes;
  this->Sample = Uniform(backend,
    backend.Host().Holders() != nullptr
      ? backend.Upload(this->Pick(backend, measure.Positions).Values)
      : Subset(backend, measure.Positions, measure.Axes, this->Ids),
    measure.Axes);
}

Points Probe::Pick(Backend& backend, const SharedVector& vectors) const
{
  Communicator* ranks = backend.Host().Holders();
  const int axes = this->Sample.Axes;
  const Points own = Download(backend, Subset(backend, vectors, axes, this->Ids), axes);
  const std::size_t half = ByPoint(this->ByNumber, 0, axes);
  Points all(0, axes);
  all.Values = Joined(ranks, own[0], half);
  std::ranges::copy(
    Joined(ranks, own[this->ByNumber], own.Values.size() - half), std::back_inserter(all.Values));
  return all;
}

double Probe::Rms(const Points& vectors)
{
  return std::min(HalfRms(vectors, 0), HalfRms(vectors, 1));
}

double Probe::Error(const Points& found, const Points& exact, double least)
{
  Points gaps = found;
  std::ranges::transform(gaps.Values, exact.Values, gaps.Values.begin(), std::minus());
  return std::max(
    HalfRms(gaps, 0) / (HalfRms(exact, 0) + least), HalfRms(gaps, 1) / (HalfRms(exact, 1) + least));
}

void Probe::Certify(double error, double tolerance, bool single, Report& report)
{
  const bool converged = Margin * error <= tolerance;
  report.Set("Converged", converged ? 1 : 0);
  report.Set("EstimatedError", error);
  report.Set("VelocityErrorBound", Margin * error);
  if (!converged)
  {
    report.Warn(Text("The velocity may be off by more than the Tolerance of ", tolerance,
      ": see VelocityErrorBound. ", single ? "Set Precision to Double." : "Raise Tolerance."));
  }
}
}
