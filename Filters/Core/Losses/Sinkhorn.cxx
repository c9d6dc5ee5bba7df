// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Sinkhorn.h"

#include "Error.h"
#include "Losses/Transport/SinkhornSolver.h"

namespace monge
{
namespace
{
class SinkhornLoss final : public Loss
{
public:
  SinkhornLoss(
    Backend& backend, const Measure& target, Precision precision, const SinkhornOptions& options)
    : Device(backend)
    , Solver(backend, target, precision, options)
  {
  }

  Evaluation Evaluate(const Measure& source) override
  {
    SinkhornSolution solution = this->Solver.Solve(source);
    const Divergence& plans = solution.OnPoints;
    return { std::max(plans.Value(solution.Settings), 0.0),
      plans.Across.X->Tree.Unsort(plans.Velocity(this->Device, solution.Settings)),
      std::move(solution.Details) };
  }

private:
  Backend& Device;
  SinkhornSolver Solver;
};
}

void SinkhornOptions::Check() const
{
  RequirePositive("Blur", this->Blur, " For no blur at all, choose Exact Transport.");
  RequirePositive("The square of Blur", this->Blur * this->Blur);
  RequirePositive("Reach", this->Reach.value_or(1));
  RequireNonNegative("One over the square of Reach", this->Softness());
  RequirePositive("Tolerance", this->Tolerance);
  RequirePositive("MaximumIterations", this->MaximumIterations);
}

LossRecipe Sinkhorn(const SinkhornOptions& options)
{
  options.Check();
  LossRecipe recipe = RecipeFor<SinkhornLoss>(options);
  recipe.AllowsUnequalMass = options.Reach.has_value();
  return recipe;
}
}
