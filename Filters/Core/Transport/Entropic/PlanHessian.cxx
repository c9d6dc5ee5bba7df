// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/PlanHessian.h"

#include "Compute/Steps/PlanGraph.h"
#include "Compute/Steps/Vectors.h"

#include <algorithm>

namespace monge
{
namespace
{
/// The relative rounding of a sum in each precision.
constexpr double DoubleRounding = 4e-15;
constexpr double FloatRounding = 2e-8;

/// The share of its Accuracy that pruning typically drops.
constexpr double DroppedShare = 2e-3;

/// A step need only be as good as the sample. An estimate must not fall short.
constexpr int StepCycles = 2;
constexpr int EstimateCycles = 4;
}

PlanHessian::PlanHessian(Backend& backend, const Sites& rows, const Sites& columns,
  SharedVector rowSlopes, SharedVector columnSlopes, const Regularization& regularization)
  : Device(backend)
  , Rows(rows)
  , Columns(columns)
  , RowSlopes(std::move(rowSlopes))
  , ColumnSlopes(std::move(columnSlopes))
  , Settings(regularization)
{
}

void PlanHessian::Refit(const Iterate& at)
{
  Backend& device = this->Device;
  this->Multigrid.reset();
  this->Sample = SamplePlan(device, { this->Rows, at.Companion, this->RowSlopes },
    { this->Columns, at.Position, this->ColumnSlopes }, this->Settings.Epsilon);
  if (const int nodes = this->Sample.Entries.Size(); this->Net.Noise.Size() == 0)
  {
    this->Net = { device.Allocate(this->Sample.Mirrors.Size()), device.Allocate(nodes),
      device.Allocate(nodes), device.Allocate(nodes) };

    // Among thousands of lone points, some lose all that pruning may drop from a sum.
    const double meanMass = this->Columns.Mass / this->Columns.Size();
    this->Net.Slack = this->Settings.Single ? 0 : this->Settings.Accuracy * meanMass;
  }
  this->FillNetwork(at, nullptr);
  this->Multigrid = std::make_unique<SecantMultigrid>(device, this->Sample.Entries, this->Net);
}

void PlanHessian::FillNetwork(const Iterate& at, const double* gradient)
{
  const Regularization& settings = this->Settings;
  this->Device.Each(this->Net.Noise.Size(),
    op::FillNetwork{ .Graph = this->Sample.Entries.View(),
      .Mirrors = this->Sample.Mirrors.Data(),
      .LogKernel = this->Sample.LogKernel.Data(),
      .Columns = this->Columns.Size(),
      .Masses = { this->Columns.Weights.Data(), this->Rows.Weights.Data() },
      .Potentials = { at.Position.Data(), at.Companion.Data() },
      .Gradient = gradient,
      .Epsilon = settings.Epsilon,
      .Softness = settings.Epsilon * settings.Softness,
      .Rounding =
        settings.Single ? FloatRounding : DoubleRounding + DroppedShare * settings.Accuracy,
      .Weights = this->Net.Weights.Data(),
      .Grounds = this->Net.Grounds.Data(),
      .Demands = this->Net.Demands.Data(),
      .Noise = this->Net.Noise.Data() });
}

void PlanHessian::Precondition(const Iterate& at, Vector& gradient)
{
  this->FillNetwork(at, gradient.Data());
  const double* step = this->Multigrid->Solve(StepCycles);
  this->Device.Each(
    gradient.Size(), op::Combine{ gradient.Data(), this->Settings.Epsilon, step, 0, step });
}

Later<Shortfall> PlanHessian::Estimate(const Iterate& at)
{
  this->FillNetwork(at, at.Gradient.Data());
  const double* step = this->Multigrid->Solve(EstimateCycles);
  const Later<Totals> moves = this->Device.Reduce(this->Rows.Size(),
    op::SquaredMoves{ this->Sample.Entries.View(), this->Columns.Size(), this->Net.Weights.Data(),
      this->Sample.Spreads.Data(), step, this->Rows.Weights.Data() });
  return this->Multigrid->Summary().Then(
    [moves, epsilon = this->Settings.Epsilon, diameter = Diameter(this->Rows, this->Columns)](
      const NetworkSummary& newton)
    {
      // Stranded mass crosses the whole diameter at worst, which needs no margin.
      const double stranded = newton.Stranded * Square(diameter) / Margin;
      return Shortfall{ .Value = (epsilon * std::abs(newton.Energy) + stranded) / 2,
        .SquaredVelocity = epsilon * std::max(moves->Sum[0], newton.Energy) + stranded };
    });
}
}
