// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Transport/Divergence.h"

namespace monge
{
double Divergence::Bias(const Entropy& entropy) const
{
  // The last term is what remains of the constants that the couplings' values leave out.
  return (this->WithinX.Value + this->WithinY.Value) / 2 +
    entropy.Epsilon * (entropy.Softness > 0 ? this->WithinX.X->Mass - this->WithinY.X->Mass : 0) /
    2;
}

Divergence Divergence::Reversed() const
{
  Divergence reversed{ this->Across, this->WithinY, this->WithinX };
  std::swap(reversed.Across.X, reversed.Across.Y);
  std::swap(reversed.Across.F, reversed.Across.G);
  return reversed;
}

std::vector<double> Divergence::Velocity(Backend& backend, const Entropy& entropy) const
{
  std::vector<double> velocity = Pulls(backend, this->Across, entropy);
  const std::vector<double> inward = Pulls(backend, this->WithinX, entropy);
  for (std::size_t k = 0; k < velocity.size(); ++k)
  {
    velocity[k] -= inward[k];
  }
  return velocity;
}
}
