// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Paired.h"

#include "Base/Error.h"

namespace monge
{
namespace
{
class PairedLoss final : public HostLoss
{
public:
  PairedLoss(Backend& backend, const ResidentMeasure& target, Precision /*precision*/)
    : HostLoss(backend)
    , Target(Download(backend, target.Positions, target.Dimension()))
  {
  }

  Evaluation EvaluateOnHost(const Measure& source) override
  {
    if (source.Size() != this->Target.Size())
    {
      throw InvalidInput("Paired needs clouds of one size, but Input has ", source.Size(),
        " points and Target has ", this->Target.Size(), ". Choose another loss.");
    }
    Evaluation result{ 0, this->Target, {} };
    for (std::size_t i = 0; i < source.Size(); ++i)
    {
      for (int d = 0; d < source.Dimension(); ++d)
      {
        const double gap = result.Velocity[i][d] -= source.Positions[i][d];
        result.Value += source.Weights[i] * gap * gap / 2;
      }
    }
    return result;
  }

private:
  Points Target;
};
}

LossRecipe Paired()
{
  LossRecipe recipe = RecipeFor<PairedLoss>();
  recipe.PairsByIndex = true;
  recipe.Cost = { .Passes = 0 };
  return recipe;
}
}
