// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/SampledError.h"

namespace monge
{
namespace
{
constexpr int SampledRows = 64;
}

Buffer<int> SystematicSample(Backend& backend, const Vector& shares, int count)
{
  std::vector<double> places(count);
  for (int k = 0; k < count; ++k)
  {
    places[k] = (k + 0.5) / count;
  }
  return PickByWeight(backend, shares.Data(), static_cast<int>(shares.Size()), places);
}

Later<double> SampledError(
  Backend& backend, const Divergence& plans, const Regularization& regularization)
{
  const Sites& x = *plans.Cross.X;
  const op::VelocityField rough = plans.Field(regularization);
  const Buffer<Totals> energy = backend.Allocate<Totals>(1);
  backend.Reduce(x.Size(), op::SquaredVelocity{ rough, x.Weights.Data() }, energy.Data());
  const Vector chances = backend.Allocate(x.Size());
  backend.Each(x.Size(),
    op::SamplingChances{ rough, x.Weights.Data(), x.Mass, energy.Data(), chances.Data() });
  const Buffer<int> picked = SystematicSample(backend, chances, SampledRows);

  const auto sample = std::make_shared<const Sites>(backend, x.Sample(picked));
  Regularization inDouble = regularization;
  inDouble.Single = false;
  Divergence onSample = plans;
  for (Coupling* plan : { &onSample.Cross, &onSample.SelfX })
  {
    plan->X = sample;
    plan->F = std::make_shared<Potential>(Extend(backend, *sample, *plan->Y, *plan->G, inDouble));
  }
  const SharedVector exact = onSample.Velocity(regularization);
  return backend
    .Reduce(picked.Size(),
      op::SampledSquaredError{ rough, sample->ViewOf(exact), sample->Order.Data(), picked.Data(),
        x.Weights.Data(), chances.Data(), SampledRows })
    .Then([](const Totals& error) { return std::isnan(error.Sum[0]) ? HUGE_VAL : error.Sum[0]; });
}
}
