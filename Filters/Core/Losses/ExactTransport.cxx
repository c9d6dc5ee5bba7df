// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/ExactTransport.h"

#include "Losses/Transport/ExactSolver.h"

namespace monge
{
namespace
{
class ExactTransportLoss final : public Loss
{
public:
  ExactTransportLoss(Backend& backend, Measure target, Precision /*precision*/)
    : Device(backend)
    , Target(std::move(target))
  {
  }

  Evaluation Evaluate(const Measure& source) override
  {
    ExactPlan plan = SolveExactly(this->Device, source, this->Target);
    Evaluation result{ plan.Cost, std::move(plan.Destinations), {} };
    for (std::size_t k = 0; k < result.Velocity.Values.size(); ++k)
    {
      result.Velocity.Values[k] -= source.Positions.Values[k];
    }
    result.Details.Set("Converged", 1);
    result.Details.Set("Iterations", plan.Rounds);
    result.Details.Set("DualityGap", plan.DualityGap);
    return result;
  }

private:
  Backend& Device;
  Measure Target;
};
}

LossRecipe ExactTransport()
{
  return RecipeFor<ExactTransportLoss>();
}
}
