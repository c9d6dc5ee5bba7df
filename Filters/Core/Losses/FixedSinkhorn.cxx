// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/FixedSinkhorn.h"

#include "Error.h"
#include "Losses/Transport/Divergence.h"

namespace monge
{
namespace
{
class FixedSinkhornLoss final : public Loss
{
public:
  FixedSinkhornLoss(Backend& backend, const Measure& target, Precision precision,
    const SinkhornOptions& options, const FixedSchedule& schedule)
    : Device(backend)
    , Options(options)
    , Schedule(schedule)
    , Wanted(precision)
    , Target(std::make_shared<Sites>(backend, target))
  {
  }

  Evaluation Evaluate(const Measure& source) override
  {
    const auto all = std::make_shared<const Sites>(this->Device, source);
    const SharedSites x = WithMass(this->Device, all, source);
    Entropy entropy{ std::pow(this->Options.Blur, 2), this->Options.Softness() };
    entropy.Single = UseSingle(this->Wanted, *all, *this->Target, entropy.Epsilon, 1e-4);
    if (!this->TargetWithin || entropy.Single != this->TargetWasSingle)
    {
      this->TargetWithin =
        this->Iterate(this->Target, this->Target, this->Target, entropy, 0, 0.25);
    }
    this->TargetWasSingle = entropy.Single;
    const Divergence plans{ this->Iterate(all, x, this->Target, entropy, 0.25, 0.75),
      this->Iterate(all, x, x, entropy, 0.75, 1), *this->TargetWithin };

    Evaluation result{ plans.Value(entropy),
      all->Tree.Unsort(plans.Velocity(this->Device, entropy)), {} };
    result.Details.Set("Converged", plans.Across.Residual <= this->Options.Tolerance ? 1 : 0);
    result.Details.Set("Iterations", this->Schedule.Iterations);
    result.Details.Set("Residual", plans.Across.Residual);
    result.Details.Set("Precision", PrecisionName(entropy.Single));
    return result;
  }

private:
  /// The plan between x and y, with its row potential at `all`: x and any massless points.
  Coupling Iterate(const SharedSites& all, const SharedSites& x, const SharedSites& y,
    const Entropy& goal, double from, double to) const
  {
    Backend& device = this->Device;
    const Context::Stage stage(device.Host(), from, to);
    const bool symmetric = x == y;
    Potential f{ device.Zeros(x->Size()), {} };
    Potential other{ device.Zeros(symmetric ? 0 : y->Size()), {} };
    Potential& g = symmetric ? f : other;
    Vector nextF = device.Allocate(x->Size());
    Vector nextG = device.Allocate(y->Size());

    const int steps = this->Schedule.Iterations;
    for (int k = -1; k < steps; ++k)
    {
      device.Host().Progress((k + 1.0) / (steps + 2));
      const double along = k > 0 ? k / (steps - 1.0) : 0;
      Entropy entropy = goal;
      entropy.Epsilon = std::pow(this->Schedule.StartScale, 2 * (1 - along)) *
        std::pow(this->Options.Blur, 2 * along);
      const double share = k < 0 ? 1 : 0.5;
      SoftMinimum(device, *x, *y, {}, entropy).Apply(g.Values, nextF);
      if (!symmetric)
      {
        SoftMinimum(device, *y, *x, {}, entropy).Apply(f.Values, nextG);
        device.Combine(g.Values, 1 - share, g.Values, share * entropy.Damping(), nextG);
      }
      device.Combine(f.Values, 1 - share, f.Values, share * entropy.Damping(), nextF);
    }

    Coupling plan{ all, symmetric ? all : y, nullptr, nullptr };
    plan.F = std::make_shared<Potential>(Extend(device, *all, *y, g, goal));
    plan.G = symmetric ? plan.F : std::make_shared<Potential>(Extend(device, *y, *x, f, goal));
    plan.Value = SymmetricValue(device, plan, goal);
    if (!symmetric)
    {
      plan.Residual = Misplaced(device, *x, *y, g, goal);
    }
    return plan;
  }

  Backend& Device;
  SinkhornOptions Options;
  FixedSchedule Schedule;
  Precision Wanted;
  SharedSites Target;
  std::optional<Coupling> TargetWithin;
  bool TargetWasSingle = false;
};
}

LossRecipe FixedSinkhorn(const SinkhornOptions& options, const FixedSchedule& schedule)
{
  options.Check();
  RequirePositive("Iterations", schedule.Iterations);
  RequirePositive("StartScale", schedule.StartScale);
  LossRecipe recipe = RecipeFor<FixedSinkhornLoss>(options, schedule);
  recipe.IsTransport = true;
  recipe.AllowsUnequalMass = options.Reach.has_value();
  return recipe;
}
}
