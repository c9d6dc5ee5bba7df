// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/Divergence.h"
#include "Transport/Entropic/SplineGrid.h"

namespace monge
{
/// Sums through a SplineGrid within a region, and over tile pairs for all that has an end outside.
class GridForm final : public KernelForm
{
public:
  GridForm(Backend& backend, const BrickRegion& region, int dimension, double epsilon);

  std::unique_ptr<SitesSoftMin> SoftMin(const SharedSites& rows, const SharedSites& columns,
    const SharedVector& slopes, const Regularization& regularization,
    TiledSoftMin::Use use) override;

  std::unique_ptr<HessianModel> Hessian(const SharedSites& rows, const SharedSites& columns,
    const SharedVector& rowSlopes, const SharedVector& columnSlopes,
    const Regularization& regularization) override;

  /// What the grid leaves in plans that were solved on it, from exact sums at a sample of the rows.
  Shortfall Error(const Divergence& plans, const Regularization& regularization);

private:
  const GridLayout& LayoutOf(const SharedSites& sites);

  SplineGrid Grid;
  std::map<SharedSites, GridLayout> Layouts;
};
}
