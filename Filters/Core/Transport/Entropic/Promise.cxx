// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/Promise.h"

#include "Base/Error.h"

#include <algorithm>

namespace monge
{
namespace
{
constexpr double LossPerTolerance = 10;
constexpr double VelocityPerTolerance = 100;
/// In tolerances times the size of the target's bulk: the speed that counts as none.
constexpr double LeastSpeed = 1e-2;
/// So does this share of the distance between the clouds, as where a few points have settled.
constexpr double SettledShare = 1e-2;
/// In blurs, and their square: errors that double's rounding may leave at any tolerance.
constexpr double VelocityRounding = 1e-11;
constexpr double LossRounding = 1e-13;
/// In squared blurs: clouds that differ have a loss with three good digits only above this.
constexpr double LeastResolvedLoss = 3e-12;
constexpr std::size_t BulkSample = 2048;
/// In blurs: the error in a self term's velocity, per share of the mass that its last step moved.
constexpr double SelfVelocityError = 0.3;

/// Under heavy tails the Extent says nothing of most points.
double BulkOf(Backend& backend, const ResidentMeasure& target)
{
  return std::min(
    Extent(backend, target), Extent(WithoutOutliers(Strided(backend, target, BulkSample))));
}
}

Promise::Promise(Backend& backend, const ResidentMeasure& target, const SinkhornOptions& options)
  : Promise(options, target.Mass, LeastSpeed * options.Tolerance * BulkOf(backend, target))
{
}

Promise::Promise(const SinkhornOptions& options, double mass, double leastSpeed)
  : Tolerance(options.Tolerance)
  , Mass(mass)
{
  const double speed = std::max(
    leastSpeed, VelocityRounding * options.Blur / (VelocityPerTolerance * this->Tolerance));
  const double rounding =
    LossRounding * options.Blur * options.Blur / (LossPerTolerance * this->Tolerance);
  this->Least = { this->Mass * std::max(speed * speed / 2, rounding), this->Mass * speed * speed };
}

Shortfall Promise::Allowance(double share, const Shortfall& size) const
{
  const double square = std::max({ size.SquaredVelocity, this->Least.SquaredVelocity,
    SettledShare * SettledShare * 2 * size.Value });
  return { share * LossPerTolerance * this->Tolerance * std::max(size.Value, this->Least.Value),
    std::pow(share * VelocityPerTolerance * this->Tolerance, 2) * square };
}

double Promise::VelocityError(const Shortfall& size) const
{
  return std::sqrt(this->Allowance(1, size).SquaredVelocity / this->Mass);
}

Report Promise::Judge(const Shortfall& size, const Shortfall& bound, double residual) const
{
  const Shortfall allowed = this->Allowance(1, size);
  Report report;
  report.Set("Converged", residual <= this->Tolerance && IsWithin(bound, allowed) ? 1 : 0);
  report.Set("Residual", residual);
  report.Set("LossErrorBound", LossPerTolerance * this->Tolerance * bound.Value / allowed.Value);
  report.Set("VelocityErrorBound",
    VelocityPerTolerance * this->Tolerance *
      std::sqrt(bound.SquaredVelocity / allowed.SquaredVelocity));
  return report;
}

Report Promise::Certify(
  Backend& backend, const Divergence& plans, const Regularization& settings) const
{
  const Shortfall size = *SizeOf(backend, plans, settings);
  const double residual = plans.Cross.Residual;
  const double resolved = LeastResolvedLoss * settings.Epsilon * this->Mass;
  const double signal = std::max(size.Value, size.SquaredVelocity / 2);
  Report report = this->Judge(size, plans.Cross.Bound, residual);
  report.Set("Precision", PrecisionName(settings.Single));
  const double loss = report.Get<double>("LossErrorBound");
  const double velocity = report.Get<double>("VelocityErrorBound");
  if (size.SquaredVelocity > this->Least.SquaredVelocity && signal < resolved)
  {
    report.Set("Converged", 0);
    report.Set("LossErrorBound", std::max(loss, 1e-3 * resolved / signal));
    report.Warn("Sinkhorn has not converged: the clouds differ by so little beside the Blur that "
                "their loss is lost in rounding. Lower Blur, or choose Exact Transport.");
  }
  else if (report.Get<int>("Converged") == 0)
  {
    report.Warn(Text("Sinkhorn has not converged: a share ", residual,
      " of the mass is still misplaced, the loss may be off by a share ", loss,
      " and the velocity by ", velocity, ". Raise MaximumIterations, Blur or Tolerance",
      settings.Single ? ", or set Precision to Double." : ", or choose Exact Transport."));
  }
  return report;
}

Shortfall SelfTermError(const Divergence& plans, const Regularization& regularization)
{
  const double scale =
    SelfVelocityError * SelfVelocityError * regularization.Epsilon * plans.SelfY.X->Mass;
  const double own = scale * std::pow(plans.SelfX.Residual, 2);
  return { own + scale * std::pow(plans.SelfY.Residual, 2), own };
}

Later<Shortfall> SizeOf(
  Backend& backend, const Divergence& plans, const Regularization& regularization)
{
  const Sites& x = *plans.Cross.X;
  const Context::Scope scope(backend.Host(), x.Held);
  return backend
    .Reduce(x.Size(), op::SquaredVelocity{ plans.Field(regularization), x.Weights.Data() })
    .Then(
      [plans, regularization](const Totals& square) {
        return Shortfall{ std::max(plans.Value(regularization), 0.0), square.Sum[0] };
      });
}

Shortfall operator+(const Shortfall& a, const Shortfall& b)
{
  return { a.Value + b.Value,
    std::pow(std::sqrt(a.SquaredVelocity) + std::sqrt(b.SquaredVelocity), 2) };
}
}
