// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/PlanSample.h"
#include "Transport/Entropic/SinkhornSolver.h"

namespace monge
{
/// The semi-dual's Hessian is the Laplacian of the plan, taken as a graph between the rows and the
/// columns. This stands a PlanSample for it, and inverts that by SecantMultigrid. The sample's
/// weights follow the potentials until the next Refit.
class PlanHessian final : public HessianModel
{
public:
  /// The slopes are rough, or empty.
  PlanHessian(Backend& backend, const Sites& rows, const Sites& columns, SharedVector rowSlopes,
    SharedVector columnSlopes, const Regularization& regularization);

  void Refit(const Iterate& at) override;
  void Precondition(const Iterate& at, Vector& gradient) override;
  Later<Shortfall> Estimate(const Iterate& at) override;

private:
  void FillNetwork(const Iterate& at, const double* gradient);

  Backend& Device;
  const Sites& Rows;
  const Sites& Columns;
  SharedVector RowSlopes;
  SharedVector ColumnSlopes;
  Regularization Settings;
  PlanSample Sample;
  Network Net;
  std::unique_ptr<SecantMultigrid> Multigrid;
};
}
