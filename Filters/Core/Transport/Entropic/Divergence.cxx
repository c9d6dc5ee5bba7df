// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/Divergence.h"

#include <numeric>

namespace monge
{
double Divergence::Bias(const Regularization& regularization) const
{
  // The last term is what remains of the constants that the couplings' values leave out.
  const double square = std::inner_product(
    this->Shift.OnHost.begin(), this->Shift.OnHost.end(), this->Shift.OnHost.begin(), 0.0);
  return (*this->SelfX.Value + *this->SelfY.Value - square * this->SelfY.X->Mass) / 2 +
    regularization.Epsilon *
    (regularization.Softness > 0 ? this->SelfX.X->Mass - this->SelfY.X->Mass : 0) / 2;
}

Divergence Divergence::Reversed() const
{
  Divergence reversed{ this->Cross, this->SelfY, this->SelfX };
  std::swap(reversed.Cross.X, reversed.Cross.Y);
  std::swap(reversed.Cross.F, reversed.Cross.G);
  return reversed;
}

op::VelocityField Divergence::Field(const Regularization& regularization) const
{
  const Potential& across = *this->Cross.F;
  const Potential& within = *this->SelfX.F;
  return { { across.Values.Data(), within.Values.Data() },
    { across.Slopes.Data(), within.Slopes.Data() }, this->Shift.Resident.Data(),
    regularization.Softness, regularization.Damping(), this->Cross.X->Size(),
    this->Cross.X->Dimension() };
}

SharedVector Divergence::Velocity(const Regularization& regularization, bool unsorted) const
{
  const Sites& x = *this->Cross.X;
  Vector velocity = x.Device.Allocate(x.Coordinates.Size());
  x.Device.Each(x.Size(),
    op::WriteVelocity{
      this->Field(regularization), unsorted ? x.Order.Data() : nullptr, velocity.Data() });
  return velocity;
}

Translation CenteringShift(Backend& backend, const ResidentMeasure& source,
  const std::vector<double>& centroid, const SinkhornOptions& options)
{
  if (options.Reach)
  {
    return {};
  }
  std::vector<double> shift = *Centroid(backend, source);
  std::ranges::transform(centroid, shift, shift.begin(), std::minus());
  return { shift, backend.Upload(shift) };
}
}
