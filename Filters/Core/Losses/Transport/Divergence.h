// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Transport/Coupling.h"

namespace monge
{
/// The three plans of a Sinkhorn divergence, on the same two sets of sites.
struct Divergence
{
  Coupling Across;
  Coupling WithinX;
  Coupling WithinY;

  /// What the divergence subtracts from the value of Across.
  double Bias(const Entropy& entropy) const;
  double Value(const Entropy& entropy) const { return this->Across.Value - this->Bias(entropy); }

  /// With the roles of X and Y exchanged.
  Divergence Reversed() const;

  /// In the order of X's tree.
  std::vector<double> Velocity(Backend& backend, const Entropy& entropy) const;
};
}
