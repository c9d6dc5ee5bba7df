// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Probe.h"

#include "Base/Error.h"
#include "Base/Random.h"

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
  std::vector<int> ids(count);
  std::vector<double> shares(count);
  for (std::size_t k = 0; k < count; ++k)
  {
    ids[k] = std::min(static_cast<int>(draw(k) * measure.Size()), measure.Size() - 1);
  }
  for (std::size_t k = 0; k < count; ++k)
  {
    shares[k] = draw(k);
  }
  const std::vector<int> byMass =
    backend.Download(PickByWeight(backend, measure.Weights.Data(), measure.Size(), shares));
  ids.insert(ids.end(), byMass.begin(), byMass.end());
  this->Ids = backend.Upload(ids);
  this->Sample =
    Uniform(backend, Subset(backend, measure.Positions, measure.Axes, this->Ids), measure.Axes);
}

Points Probe::Pick(Backend& backend, const SharedVector& vectors) const
{
  return Download(
    backend, Subset(backend, vectors, this->Sample.Axes, this->Ids), this->Sample.Axes);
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
