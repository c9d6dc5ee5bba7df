// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/KernelForm.h"

#include "Transport/Entropic/PlanHessian.h"

namespace monge
{
std::unique_ptr<SitesSoftMin> KernelForm::SoftMin(const SharedSites& rows,
  const SharedSites& columns, const SharedVector& slopes, const Regularization& regularization,
  TiledSoftMin::Use use)
{
  return OverPairs(this->Device, *rows, *columns, slopes, regularization, use);
}

std::unique_ptr<HessianModel> KernelForm::Hessian(const SharedSites& rows,
  const SharedSites& columns, const SharedVector& rowSlopes, const SharedVector& columnSlopes,
  const Regularization& regularization)
{
  return std::make_unique<PlanHessian>(
    this->Device, *rows, *columns, rowSlopes, columnSlopes, regularization);
}

Potential KernelForm::Extend(const SharedSites& rows, const SharedSites& columns,
  const Potential& g, const Regularization& regularization)
{
  return this->SoftMin(rows, columns, g.Slopes, regularization, TiledSoftMin::Use::Once)
    ->ApplyWithSlopes(g.Values);
}
}
