// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Sinkhorn.h"

#include "Base/Error.h"
#include "Transport/Entropic/EntropicPlan.h"
#include "Transport/Entropic/HighDimensional.h"

namespace monge
{
namespace
{
template <class Method>
class SinkhornLoss final : public Loss
{
public:
  SinkhornLoss(Backend& backend, const ResidentMeasure& target, Precision precision,
    const SinkhornOptions& options)
    : Device(backend)
    , Options(options)
    , Solver(backend, target, precision, options)
  {
  }

  ResidentEvaluation Evaluate(const ResidentMeasure& source) override
  {
    SinkhornSolution solution = this->Solver.Solve(source);
    const Divergence& plans = solution.OnPoints;
    return { std::max(plans.Value(solution.Settings), 0.0),
      solution.Way.Back(
        this->Device, plans.Velocity(solution.Settings, /*unsorted=*/true), source.Dimension()),
      std::move(solution.Details) };
  }

  Plan Transport(const ResidentMeasure& source, const PlanRequest& request) override
  {
    SinkhornSolution solution = this->Solver.Solve(source);
    solution.Details.Set("Loss", std::max(solution.OnPoints.Value(solution.Settings), 0.0));
    return EntropicPlan(this->Device, std::move(solution), source, this->Options, request);
  }

private:
  Backend& Device;
  SinkhornOptions Options;
  Method Solver;
};
}

LossRecipe Sinkhorn(const SinkhornOptions& options)
{
  options.Check();
  LossRecipe recipe{ [=](Backend& backend, const ResidentMeasure& target, Precision precision)
    {
      return (target.Dimension() > TreeAxes
          ? RecipeFor<SinkhornLoss<HighDimensionalSinkhorn>>(options)
          : RecipeFor<SinkhornLoss<MultiscaleSinkhorn>>(options))
        .Bind(backend, target, precision);
    } };
  recipe.IsTransport = true;
  recipe.TakesParts = true;
  recipe.Cost = { .Passes = 30, .PairsPerPoint = 1.5e4, .Launches = 3000 };
  recipe.AllowsUnequalMass = options.Reach.has_value();
  recipe.Entropic = options;
  return recipe;
}
}
