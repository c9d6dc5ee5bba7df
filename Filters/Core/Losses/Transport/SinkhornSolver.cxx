// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Transport/SinkhornSolver.h"

#include "Error.h"
#include "Losses/Transport/Annealing.h"

#include <algorithm>

namespace monge
{
namespace
{
/// Under this many pairs, solving on the points costs less than checking blocks.
constexpr double FewPairs = 2e6;
/// Float can reach a tolerance this many times its rounding.
constexpr double RoundingMargin = 2;
/// The velocity's estimated error may be this many times the tolerance: 0.5% by default.
constexpr double VelocityErrorPerTolerance = 50;
}

SinkhornSolver::SinkhornSolver(
  Backend& backend, const Measure& target, Precision precision, const SinkhornOptions& options)
  : Device(backend)
  , Options(options)
  , Wanted(precision)
  , Settings{ options.Blur * options.Blur, options.Softness() }
  , Target(std::make_shared<Sites>(backend, target))
  , TargetStages(this->MakeStages(this->Target))
  , TargetExtent(std::max(Extent(target), options.Blur))
  , History(backend)
{
}

SinkhornSolver::Stages SinkhornSolver::MakeStages(const SharedSites& points) const
{
  const auto coarse = std::make_shared<Blocks>(this->Device, points, 4 * this->Options.Blur);
  return { coarse,
    std::make_shared<Blocks>(coarse->Split(this->Device, std::vector(coarse->List.size(), 1))) };
}

bool SinkhornSolver::Lasts(const SharedSites& target) const
{
  return target == this->Target || target == this->TargetStages.Coarse->StandIns() ||
    target == this->TargetStages.Fine->StandIns();
}

void SinkhornSolver::SetPrecision(bool single)
{
  if (single != this->Settings.Single)
  {
    this->TargetSolved.clear();
    this->TargetExtended.clear();
  }
  this->Settings.Single = single;
  this->Settings.Accuracy = this->Options.Tolerance * (single ? 1e-2 : 1e-6);
}

SinkhornSolution SinkhornSolver::Solve(const Measure& source)
{
  const auto all = std::make_shared<const Sites>(this->Device, source);
  const SharedSites massive = WithMass(this->Device, all, source);
  this->History.Follow(source, this->Options.Blur);
  this->Iterations = 0;
  this->SetPrecision(!this->FloatHasFailed &&
    UseSingle(
      this->Wanted, *all, *this->Target, this->Settings.Epsilon, this->Options.Tolerance / 10));
  Divergence plans;
  try
  {
    plans = this->SolveOnBlocks(massive);
  }
  catch (const NeedsDouble&)
  {
    this->FloatHasFailed = true;
    this->SetPrecision(false);
    plans = this->SolveOnBlocks(massive);
  }

  Report report;
  const bool converged =
    plans.Across.Converged && plans.WithinX.Converged && plans.WithinY.Converged;
  report.Set("Converged", converged ? 1 : 0);
  report.Set("Iterations", this->Iterations);
  report.Set("Residual", plans.Across.Residual);
  report.Set("Precision", PrecisionName(this->Settings.Single));
  report.Set("PointsSolved", this->StandIns);
  if (!converged)
  {
    report.Warn(Text("Sinkhorn has not converged: a share ", plans.Across.Residual,
      " of the mass is still misplaced. Raise MaximumIterations, Blur or Tolerance",
      this->Settings.Single ? ", or set Precision to Double." : ", or choose Exact Transport."));
  }
  Divergence onPoints = this->Carry(plans, all, this->Target);
  if (plans.Across.X == massive && plans.Across.Y == this->Target)
  {
    // At most, massless points have been added.
    onPoints.Across.Value = plans.Across.Value;
    onPoints.WithinX.Value = plans.WithinX.Value;
  }
  return { onPoints, this->Settings, report };
}

Divergence SinkhornSolver::SolveOnBlocks(const SharedSites& source)
{
  Backend& device = this->Device;
  if (1.0 * source->Size() * this->Target->Size() < FewPairs)
  {
    return this->SolveOn(source, this->Target, nullptr);
  }
  const Stages stages = this->MakeStages(source);
  if (stages.Fine->IsExact() && this->TargetStages.Fine->IsExact())
  {
    return this->SolveOn(source, this->Target, nullptr);
  }

  Resolution x(stages.Coarse, this->Options.Blur);
  Resolution y(this->TargetStages.Coarse, this->Options.Blur);
  Divergence solved;
  {
    const Context::Stage stage(device.Host(), 0, 0.3);
    solved = this->SolveOn(x.StandIns(), y.StandIns(), nullptr);
  }
  x.Adopt(stages.Fine);
  y.Adopt(this->TargetStages.Fine);

  for (int round = 0;; ++round)
  {
    device.Host().Progress(1 - 0.7 * std::pow(0.6, round));
    const Divergence guess = this->Carry(solved, x.StandIns(), y.StandIns());
    solved = this->SolveOn(x.StandIns(), y.StandIns(), &guess);
    if (x.Current().IsExact() && y.Current().IsExact())
    {
      return solved;
    }

    const std::vector<double> velocity = solved.Velocity(device, this->Settings);
    const double budget = this->ErrorBudget(*x.StandIns(), velocity);
    const double error = x.Compare(guess.Velocity(device, this->Settings), velocity);
    y.Compare(guess.Reversed().Velocity(device, this->Settings),
      solved.Reversed().Velocity(device, this->Settings));
    // If no block is left to split, the change was at points that now stand for themselves.
    const auto refine = [&]
    {
      const bool any = solved.Across.Converged && x.Refine(device, budget / 3);
      return (solved.Across.Converged && y.Refine(device, budget / 3)) || any;
    };
    if (error > budget && refine())
    {
      continue;
    }

    Divergence plans = this->Carry(solved, source, this->Target);
    const double errorX = x.FindTears(solved.Across.F->Slopes, *source, plans.Across.F->Slopes);
    const double errorY =
      y.FindTears(solved.Across.G->Slopes, *this->Target, plans.Across.G->Slopes);
    if (std::max(errorX, errorY / 4) <= budget || !refine())
    {
      return plans;
    }
  }
}

double SinkhornSolver::ErrorBudget(const Sites& x, const std::vector<double>& velocity) const
{
  // Clouds that coincide have no velocity to take a share of.
  double square = std::pow(1e-2 * this->Options.Tolerance * this->TargetExtent, 2) * x.Mass;
  for (std::size_t k = 0; k < velocity.size(); ++k)
  {
    square += x.HostWeights[k % x.Size()] * velocity[k] * velocity[k];
  }
  return std::pow(VelocityErrorPerTolerance * this->Options.Tolerance, 2) * square;
}

/// Misplacing a share r of the mass moves the points by about r times the clouds' extent. To stay
/// a small part of the velocity, r must fall with the distance between the clouds.
double SinkhornSolver::ToleranceAt(double divergence) const
{
  const double distance = std::sqrt(2 * std::max(divergence, 0.0) / this->Target->Mass);
  return this->Options.Tolerance * std::clamp(distance / (0.03 * this->TargetExtent), 1e-5, 1.0);
}

Divergence SinkhornSolver::Carry(
  const Divergence& solved, const SharedSites& x, const SharedSites& y)
{
  Divergence plans{ Refine(this->Device, solved.Across, x, y, this->Settings),
    Refine(this->Device, solved.WithinX, x, x, this->Settings), {} };
  const Sites* from = solved.WithinY.X.get();
  const bool keep = y == this->Target && from != y.get() && this->Lasts(solved.WithinY.X);
  plans.WithinY = keep && this->TargetExtended.count(from) > 0
    ? this->TargetExtended[from]
    : Refine(this->Device, solved.WithinY, y, y, this->Settings);
  if (keep)
  {
    this->TargetExtended[from] = plans.WithinY;
  }
  return plans;
}

Divergence SinkhornSolver::SolveOn(
  const SharedSites& x, const SharedSites& y, const Divergence* guess)
{
  Backend& device = this->Device;
  const Entropy& entropy = this->Settings;
  const double rounding =
    entropy.Single ? RoundingMargin * SingleRounding(*x, *y, entropy.Epsilon) : 1e-13;
  const auto within = [&](const SharedSites& sites, const Coupling* start)
  {
    return SolveWithin(device, sites,
      start != nullptr ? Copy(device, *start->F) : Potential{ device.Zeros(sites->Size()), {} },
      entropy, std::max(this->Options.Tolerance * (entropy.Single ? 1 : 1e-4), rounding));
  };

  Divergence plans;
  plans.WithinX = within(x, guess != nullptr ? &guess->WithinX : nullptr);
  plans.WithinY = this->TargetSolved.count(y.get()) > 0
    ? this->TargetSolved[y.get()]
    : within(y, guess != nullptr ? &guess->WithinY : nullptr);

  std::optional<Potential> start = this->Lasts(y) ? this->History.Predict(*y) : std::nullopt;
  if (!start)
  {
    start = guess != nullptr
      ? Copy(device, *guess->Across.G)
      : Anneal(device, x, y,
          { entropy, this->Wanted, this->Options.Tolerance, this->Options.MaximumIterations },
          this->Iterations);
  }
  const double bias = plans.Bias(entropy);
  const StoppingRule rule{ [&](double value)
    { return std::max(this->ToleranceAt(value - bias), rounding); },
    this->Options.MaximumIterations };
  plans.Across = SolveAcross(device, x, y, std::move(*start), entropy, rule);
  this->Iterations += plans.Across.Iterations;
  this->StandIns = x->Size() + y->Size();
  if (this->Lasts(y))
  {
    this->TargetSolved[y.get()] = plans.WithinY;
    this->History.Record(*y, *plans.Across.G);
  }

  // Float must reach the tolerance, and the divergence must stand clear of its terms' rounding.
  // First stand-ins are coarser than the rest, and only lead to the next ones.
  const double value = plans.Value(entropy);
  const bool first = guess == nullptr && y != this->Target;
  const bool resolved = plans.Across.Residual <= 3 * this->ToleranceAt(value) &&
    plans.Across.Residual <= this->Options.Tolerance &&
    value * this->Options.Tolerance > 3e-9 * entropy.Epsilon * y->Mass;
  if (entropy.Single && this->Wanted == Precision::Automatic && !resolved && !first &&
    plans.Across.Iterations < this->Options.MaximumIterations)
  {
    throw NeedsDouble();
  }
  plans.Across.Converged =
    plans.Across.Converged && plans.Across.Residual <= this->Options.Tolerance;
  return plans;
}
}
