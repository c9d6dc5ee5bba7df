// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/FixedSinkhorn.h"

#include "Base/Error.h"
#include "Transport/Entropic/Divergence.h"

namespace monge
{
namespace
{
class FixedSinkhornLoss final : public Loss
{
public:
  FixedSinkhornLoss(Backend& backend, const ResidentMeasure& target, Precision precision,
    const SinkhornOptions& options, const FixedSchedule& schedule)
    : Device(backend)
    , Options(options)
    , Schedule(schedule)
    , Wanted(precision)
    , Target(std::make_shared<Sites>(backend, target))
  {
  }

  ResidentEvaluation Evaluate(const ResidentMeasure& source) override
  {
    const auto all = std::make_shared<const Sites>(this->Device, source);
    const SharedSites x = WithMass(this->Device, all, source);
    constexpr double bearableRounding = 1e-4; // Relative. The schedule's own error is far larger.
    Regularization regularization{ .Epsilon = std::pow(this->Options.Blur, 2),
      .Softness = this->Options.Softness() };
    regularization.Single =
      UseSingle(this->Wanted, *all, *this->Target, regularization.Epsilon, bearableRounding);
    if (!this->TargetSelf || regularization.Single != this->TargetWasSingle)
    {
      this->TargetSelf =
        this->Iterate(this->Target, this->Target, this->Target, regularization, 0, 0.25);
    }
    this->TargetWasSingle = regularization.Single;
    const Divergence plans{ this->Iterate(all, x, this->Target, regularization, 0.25, 0.75),
      this->Iterate(all, x, x, regularization, 0.75, 1), *this->TargetSelf };

    ResidentEvaluation result{ plans.Value(regularization),
      plans.Velocity(regularization, /*unsorted=*/true), {} };
    result.Details.Set("Converged", plans.Cross.Residual <= this->Options.Tolerance ? 1 : 0);
    result.Details.Set("Iterations", this->Schedule.Iterations);
    result.Details.Set("Residual", plans.Cross.Residual);
    result.Details.Set("Precision", PrecisionName(regularization.Single));
    return result;
  }

private:
  /// The plan between x and y, with its row potential at `all`: x and any massless points.
  Coupling Iterate(const SharedSites& all, const SharedSites& x, const SharedSites& y,
    const Regularization& goal, double from, double to) const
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
      Regularization regularization = goal;
      regularization.Epsilon = std::pow(this->Schedule.StartScale, 2 * (1 - along)) *
        std::pow(this->Options.Blur, 2 * along);
      const double share = k < 0 ? 1 : 0.5;
      TiledSoftMin(device, *x, *y, {}, regularization).Apply(g.Values, nextF);
      if (!symmetric)
      {
        TiledSoftMin(device, *y, *x, {}, regularization).Apply(f.Values, nextG);
        device.Combine(g.Values, 1 - share, g.Values, share * regularization.Damping(), nextG);
      }
      device.Combine(f.Values, 1 - share, f.Values, share * regularization.Damping(), nextF);
    }

    Coupling plan{ all, symmetric ? all : y, nullptr, nullptr };
    plan.F = std::make_shared<Potential>(Extend(device, *all, *y, g, goal));
    plan.G = symmetric ? plan.F : std::make_shared<Potential>(Extend(device, *y, *x, f, goal));
    plan.Value = SymmetricValue(device, plan, goal);
    if (!symmetric)
    {
      plan.Residual = MarginalError(device, *x, *y, g, goal);
    }
    return plan;
  }

  Backend& Device;
  SinkhornOptions Options;
  FixedSchedule Schedule;
  Precision Wanted;
  SharedSites Target;
  std::optional<Coupling> TargetSelf;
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
  recipe.Cost = { .Passes = 4.0 * schedule.Iterations,
    .PairsPerPoint = HUGE_VAL,
    .Launches = 25.0 * schedule.Iterations };
  recipe.AllowsUnequalMass = options.Reach.has_value();
  return recipe;
}
}
