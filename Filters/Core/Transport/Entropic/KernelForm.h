// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/SinkhornSolver.h"
#include "Transport/SpreadSoftMin.h"

namespace monge
{
/// A way to sum the kernel between Sites, and to stand for the Hessian of their plan. This one is
/// exact, over tile pairs. Slopes are rough gradients of the potentials, or empty.
class KernelForm
{
public:
  explicit KernelForm(Backend& backend)
    : Device(backend)
  {
  }
  virtual ~KernelForm() = default;
  KernelForm(const KernelForm&) = delete;
  KernelForm& operator=(const KernelForm&) = delete;

  virtual std::unique_ptr<SitesSoftMin> SoftMin(const SharedSites& rows, const SharedSites& columns,
    const SharedVector& slopes, const Regularization& regularization, TiledSoftMin::Use use);

  virtual std::unique_ptr<HessianModel> Hessian(const SharedSites& rows, const SharedSites& columns,
    const SharedVector& rowSlopes, const SharedVector& columnSlopes,
    const Regularization& regularization);

  /// The c-transform of `g` at any rows.
  Potential Extend(const SharedSites& rows, const SharedSites& columns, const Potential& g,
    const Regularization& regularization);

  Backend& Device;
};
}
