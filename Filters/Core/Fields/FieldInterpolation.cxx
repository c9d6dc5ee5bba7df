// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/FieldInterpolation.h"

#include "Fields/FieldSolver.h"
#include "Fields/PushForward.h"

#include <algorithm>

namespace monge
{
FieldInterpolation::FieldInterpolation(Backend& backend, const RegularGrid& grid, GridMass source,
  GridMass target, const SinkhornOptions& options)
  : Grid(grid)
  , Softness(options.Softness())
{
  const std::array<double, 2> totals{ SumOver(backend.Host().Holders(), TotalOf(source)),
    SumOver(backend.Host().Holders(), TotalOf(target)) };
  const double mean = (totals[0] + totals[1]) / 2;
  FieldSolver solver(backend, grid, options);
  std::array<PreparedField, 2> fields{ solver.Prepare(std::move(source), mean),
    solver.Prepare(std::move(target), mean) };
  const FieldPlan plan = solver.Solve(fields[0], fields[1]);
  this->Details = plan.Notes;
  this->Details.Set("Loss", plan.Loss);
  this->Details.Set("LossDistance", std::sqrt(2 * plan.Loss));
  this->Details.Set("InputMass", totals[0]);
  this->Details.Set("TargetMass", totals[1]);
  if (options.Reach)
  {
    this->MassChange = solver.MassChange(plan);
  }
  this->Ends[0].Moves = solver.Displacement(plan, FieldSide::Source);
  this->Ends[1].Moves = solver.Displacement(plan, FieldSide::Target);
  for (const int side : { 0, 1 })
  {
    this->Ends[side].Mass = std::move(fields[side].Weights);
    std::ranges::for_each(this->Ends[side].Mass, [&](double& mass) { mass *= fields[side].Unit; });
  }
}

double FieldInterpolation::MovingShare(const End& end, std::size_t node) const
{
  double square = 0;
  for (int axis = 0; axis < 3; ++axis)
  {
    square +=
      this->Grid.IsActive(axis) ? Square(end.Moves[axis][node] * this->Grid.Spacing[axis]) : 0;
  }
  // A plan keeps about exp(-cost / 2 reach^2) of a pair's mass. All of it moves up to the reach.
  return std::min(1.0, std::exp((1 - this->Softness * square) / 2));
}

GridDisplacement FieldInterpolation::Displacement() const
{
  GridDisplacement moves = this->Ends[0].Moves;
  for (std::size_t node = 0; this->Softness > 0 && node < this->Grid.Count(); ++node)
  {
    const auto share = static_cast<float>(this->MovingShare(this->Ends[0], node));
    for (std::vector<float>& component : moves)
    {
      if (!component.empty())
      {
        component[node] *= share;
      }
    }
  }
  return moves;
}

GridMass FieldInterpolation::At(Context& host, double time) const
{
  if (time <= 0 || time >= 1)
  {
    return this->Ends[time <= 0 ? 0 : 1].Mass;
  }
  GridMass frame(this->Grid.Count());
  for (const int side : { 0, 1 })
  {
    const End& end = this->Ends[side];
    const double away = side == 0 ? time : 1 - time;
    GridMass moving = end.Mass;
    for (std::size_t node = 0; this->Softness > 0 && node < moving.size(); ++node)
    {
      moving[node] *= this->MovingShare(end, node);
      frame[node] += (1 - away) * (end.Mass[node] - moving[node]);
    }
    AddTo(frame, 1 - away, PushForward(host, this->Grid, std::move(moving), end.Moves, away));
  }
  return frame;
}
}
