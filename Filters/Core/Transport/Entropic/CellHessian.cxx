// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/CellHessian.h"

#include "Compute/HostAccess.h"
#include "Parallel/Pooling.h"

namespace monge
{
namespace
{
/// In blurs. A lattice this coarse still has about the kernel's variance.
constexpr double CellWidth = 1.5;

Cells Lump(const CellHessian::Side& side, double blur)
{
  for (double width = CellWidth * blur;; width *= 2)
  {
    if (std::optional<VoxelGrid> grid = Voxelize(side.Points, width, side.Alone))
    {
      return { side.Points, std::move(*grid) };
    }
  }
}

SharedVector MeanSlopes(const Cells& cells, const CellHessian::Side& side)
{
  return cells.Means(side.Slopes.Data(),
    MaxOver(side.Points.Device.Host().Holders(), side.Points.ViewOf(side.Slopes).Dimension));
}
}

CellHessian::CellHessian(
  Backend& backend, const Side& rows, const Side& columns, const Regularization& regularization)
  : Device(backend)
  , Columns(columns.Points)
  , RowCells(Lump(rows, std::sqrt(regularization.Epsilon)))
  , ColumnCells(Lump(columns, std::sqrt(regularization.Epsilon)))
  , CellOf(this->ColumnCells.CellOfEach())
{
  const SharedVector rowSlopes = MeanSlopes(this->RowCells, rows);
  this->Coarse =
    std::make_unique<PlanHessian>(backend, *this->RowCells.Centroids, *this->ColumnCells.Centroids,
      rowSlopes, MeanSlopes(this->ColumnCells, columns), regularization);
}

void CellHessian::Refit(const Iterate& at)
{
  const Iterate onCells = this->Restrict(at);
  const Context::Scope scope(this->Device.Host(), Holding::Whole);
  this->Coarse->Refit(onCells);
}

Iterate CellHessian::Restrict(const Iterate& at) const
{
  return { .Position = this->ColumnCells.Means(at.Position.Data()),
    .Companion = this->RowCells.Means(at.Companion.Data()) };
}

op::StepWithinCells CellHessian::WithinCells(
  const Iterate& at, const Vector& gradient, const Vector& sums) const
{
  return { gradient.Data(), at.Scaling.Data(), this->Columns.Weights.Data(), this->CellOf.Data(),
    sums.Data(), this->ColumnCells.Centroids->Weights.Data(), nullptr, nullptr };
}

void CellHessian::Precondition(const Iterate& at, Vector& gradient)
{
  const Vector sums = this->ColumnCells.Sums(gradient);
  Vector onCells = this->Device.Copy(sums);
  {
    const Iterate coarse = this->Restrict(at);
    const Context::Scope scope(this->Device.Host(), Holding::Whole);
    this->Coarse->Precondition(coarse, onCells);
  }
  if (Communicator* ranks = this->Device.Host().Unlike())
  {
    std::vector<double> agreed = this->Device.Download(onCells);
    TakeFromFirst(ranks, true, agreed);
    onCells = Adopt(this->Device, std::move(agreed));
  }
  op::StepWithinCells step = this->WithinCells(at, gradient, sums);
  step.CellSteps = onCells.Data();
  step.Out = gradient.Data();
  this->Device.Reduce(gradient.Size(), step);
}

Later<Shortfall> CellHessian::Estimate(const Iterate& at)
{
  Iterate onCells = this->Restrict(at);
  onCells.Gradient = this->ColumnCells.Sums(at.Gradient);
  const Later<Totals> within =
    this->Device.Reduce(at.Gradient.Size(), this->WithinCells(at, at.Gradient, onCells.Gradient));
  const Context::Scope scope(this->Device.Host(), Holding::Whole);
  return Agreed(this->Device.Host(), this->Coarse->Estimate(onCells))
    .Then(
      [within](const Shortfall& coarse)
      {
        const double energy = std::abs(within->Sum[0]);
        return Shortfall{ coarse.Value + energy / 2, coarse.SquaredVelocity + energy };
      });
}
}
