// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/Cells.h"
#include "Transport/Entropic/PlanHessian.h"

namespace monge
{
/// For clouds too dense to sample their plan: the PlanHessian between cells about a blur wide.
/// Within a cell, a Sinkhorn step is already a Newton step. Ranks hold the cells Whole.
class CellHessian final : public HessianModel
{
public:
  struct Side
  {
    const Sites& Points;
    const SharedVector& Slopes; ///< Rough, or empty.
    const int* Alone;           ///< Points at which this is 0 or more are cells of their own.
  };

  CellHessian(
    Backend& backend, const Side& rows, const Side& columns, const Regularization& regularization);

  void Refit(const Iterate& at) override;
  void Precondition(const Iterate& at, Vector& gradient) override;
  Later<Shortfall> Estimate(const Iterate& at) override;

private:
  Iterate Restrict(const Iterate& at) const;
  op::StepWithinCells WithinCells(
    const Iterate& at, const Vector& gradient, const Vector& sums) const;

  Backend& Device;
  const Sites& Columns;
  Cells RowCells;
  Cells ColumnCells;
  Buffer<int> CellOf; ///< Of the columns.
  std::unique_ptr<PlanHessian> Coarse;
};
}
