// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/KernelNorm.h"

#include "Compute/Cloud.h"
#include "Compute/TilePairs.h"
#include "Error.h"

#include <numeric>
#include <optional>

namespace monge
{
namespace
{
/// One cloud's kernel sums at another's points.
struct Field
{
  double Energy = 0;          ///< The sums' mean under the rows' weights.
  std::vector<double> Forces; ///< In the rows' order, if they were asked for.
};

class KernelNormLoss final : public Loss
{
public:
  KernelNormLoss(Backend& backend, const Measure& target, Precision precision, RadialKernel kernel)
    : Device(backend)
    , Target(backend, target)
    , Kernel(kernel)
    , Wanted(precision)
    , Single(precision != Precision::Double)
  {
  }

  Evaluation Evaluate(const Measure& source) override
  {
    const Cloud cloud(this->Device, source);
    if (!this->TargetEnergy)
    {
      this->TargetEnergy = this->Sum(this->Target, this->Target, false, 0).Energy;
    }
    Field within = this->Sum(cloud, cloud, true, 1);
    const Field across = this->Sum(cloud, this->Target, true, 2);
    const double value = (within.Energy + *this->TargetEnergy) / 2 - across.Energy;

    // The loss is a difference of close numbers. Float terms leave about 1e-8 of those, more in
    // small clouds, whose roundings do not average out.
    const double rounding = 1e-8 + 1e-6 / std::sqrt(1.0 * cloud.Size() * this->Target.Size());
    const double terms = (std::abs(within.Energy) + std::abs(*this->TargetEnergy)) / 2;
    if (this->Single && this->Wanted == Precision::Automatic && !(value > 3e4 * rounding * terms))
    {
      this->Single = false;
      this->TargetEnergy.reset();
      return this->Evaluate(source);
    }

    for (std::size_t i = 0; i < within.Forces.size(); ++i)
    {
      within.Forces[i] -= across.Forces[i];
    }
    Evaluation result{ std::max(value, 0.0), cloud.Tree.Unsort(within.Forces), {} };
    result.Details.Set("Precision", PrecisionName(this->Single));
    return result;
  }

private:
  Field Sum(const Cloud& rows, const Cloud& columns, bool withForces, int part)
  {
    this->Device.Host().Progress(part / 3.0);
    const TilePairs pairs(this->Device, AllPairs(rows.Size(), columns.Size()));
    const Vector values = this->Device.Allocate(rows.Size());
    const Vector forces = this->Device.Allocate(withForces ? rows.Tree.Coordinates.size() : 0);
    this->Device.Run(KernelSumJob{ { rows.View(), columns.View(), pairs.View(), this->Single,
                                     values.Data(), withForces ? forces.Data() : nullptr },
      columns.Weights.Data(), this->Kernel });
    const step::Earnings mean{ values.Data(), rows.Weights.Data(), 0 };
    return { this->Device.Run(mean, rows.Size()).Sum[0], this->Device.Download(forces) };
  }

  Backend& Device;
  Cloud Target;
  RadialKernel Kernel;
  Precision Wanted;
  bool Single;
  std::optional<double> TargetEnergy;
};
}

LossRecipe KernelNorm(RadialKernel kernel)
{
  RequirePositive("Scale", kernel.Scale);
  RequireNonNegative("Smoothing", kernel.Smoothing);
  LossRecipe recipe = RecipeFor<KernelNormLoss>(kernel);
  recipe.LengthPower = 0;
  return recipe;
}
}
