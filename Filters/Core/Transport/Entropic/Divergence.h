// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Steps/Duals.h"
#include "Transport/Entropic/Coupling.h"
#include "Transport/Entropic/SinkhornOptions.h"

namespace monge
{
/// A translation, on the host and on the back end. It may be empty.
struct Translation
{
  std::vector<double> OnHost;
  SharedVector Resident;
};

/// The three plans of a Sinkhorn divergence, on the same two sets of sites.
struct Divergence
{
  Coupling Cross;
  Coupling SelfX;
  Coupling SelfY;
  /// X is the source moved by this, which the value and the velocity make up for.
  Translation Shift;

  /// What the divergence subtracts from the value of Cross.
  double Bias(const Regularization& regularization) const;
  double Value(const Regularization& regularization) const
  {
    return *this->Cross.Value - this->Bias(regularization);
  }

  /// With the roles of X and Y exchanged, and no Shift.
  Divergence Reversed() const;

  op::VelocityField Field(const Regularization& regularization) const;

  /// In the order of X's tree; or in that of its measure, point after point.
  SharedVector Velocity(const Regularization& regularization, bool unsorted = false) const;
};

/// What takes a source's centroid to the target's. With exact marginals, that translation parts
/// from the rest of the loss in closed form; with a Reach the shift is empty.
Translation CenteringShift(Backend& backend, const ResidentMeasure& source,
  const std::vector<double>& centroid, const SinkhornOptions& options);
}
