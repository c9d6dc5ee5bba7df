// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/GaussianMixture.h"

#include "Error.h"
#include "Losses/Transport/SoftMinimum.h"

#include <numeric>

namespace monge
{
namespace
{
class GaussianMixtureLoss final : public Loss
{
public:
  GaussianMixtureLoss(Backend& backend, const Measure& target, Precision precision, double scale)
    : Device(backend)
    , Target(backend, target)
    , Wanted(precision)
    , Epsilon(scale * scale)
  {
  }

  Evaluation Evaluate(const Measure& source) override
  {
    constexpr double accuracy = 1e-6;
    const Sites rows(this->Device, source);
    // A wide mixture's logarithms are near 0, where their rounding counts for more.
    const double spread = std::min(1.0, std::pow(Extent(source), 2) / this->Epsilon);
    const bool single = UseSingle(this->Wanted, rows, this->Target, this->Epsilon, 1e-5 * spread);
    const Potential level{ this->Device.Zeros(this->Target.Size()), {} };
    const Potential soft =
      Extend(this->Device, rows, this->Target, level, { this->Epsilon, 0, single, accuracy });

    const std::vector<double> values = this->Device.Download(soft.Values);
    Evaluation result{ std::inner_product(
                         values.begin(), values.end(), rows.HostWeights.begin(), 0.0),
      rows.Tree.Unsort(soft.Slopes), {} };
    for (double& slope : result.Velocity.Values)
    {
      slope = -slope;
    }
    result.Details.Set("Precision", PrecisionName(single));
    return result;
  }

private:
  Backend& Device;
  Sites Target;
  Precision Wanted;
  double Epsilon;
};
}

LossRecipe GaussianMixture(double scale)
{
  RequirePositive("Scale", scale, " For no blur at all, choose Closest Point.");
  return RecipeFor<GaussianMixtureLoss>(scale);
}
}
