// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Transport/SinkhornSolver.h"

#include "Error.h"
#include "Losses/Transport/Annealing.h"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace monge
{
namespace
{
constexpr int CoarsestLevel = 1;
/// At this level the cells are the points, whatever their size.
constexpr int PointLevel = -40;
/// Under this many pairs, solving on the points costs less than checking cells.
constexpr double FewPairs = 2e6;
/// Float can reach a tolerance this many times its rounding.
constexpr double RoundingMargin = 2;

SharedSites SitesAt(Pyramid& pyramid, int level)
{
  return level == PointLevel ? pyramid.Finest() : pyramid.Level(level);
}

Potential CopyOf(Backend& backend, const Potential& potential)
{
  return { backend.Copy(potential.Values), potential.Slopes };
}
}

SinkhornSolver::SinkhornSolver(
  Backend& backend, const Measure& target, Precision precision, const SinkhornOptions& options)
  : Device(backend)
  , Options(options)
  , Wanted(precision)
  , Target(backend, target, options.Blur)
  , TargetExtent(Extent(target))
  , TargetMass(Mass(target))
  , History(backend)
{
}

SinkhornSolution SinkhornSolver::Solve(const Measure& source)
{
  Pyramid pyramid(this->Device, source, this->Options.Blur);
  this->History.Follow(source, this->Options.Blur);
  this->Iterations = 0;
  this->SetPrecision(!this->NeedsDouble &&
    UseSingle(this->Wanted, *pyramid.All(), *this->Target.All(), std::pow(this->Options.Blur, 2),
      this->Options.Tolerance / 10));
  for (;;)
  {
    if (std::optional<SinkhornSolution> solution = this->SolveLevels(pyramid))
    {
      return std::move(*solution);
    }
    this->NeedsDouble = true;
    this->SetPrecision(false);
  }
}

void SinkhornSolver::SetPrecision(bool single)
{
  if (single != this->Single)
  {
    this->TargetWithin.clear();
    this->TargetExtended.reset();
  }
  this->Single = single;
}

/// Misplacing a share r of the mass moves the points by about r times the clouds' extent. To stay
/// a small part of the velocity, r must fall with the distance between the clouds.
double SinkhornSolver::ToleranceAt(double divergence) const
{
  const double distance = std::sqrt(2 * std::max(divergence, 0.0) / this->TargetMass);
  const double closeness = distance / (0.05 * std::max(this->TargetExtent, this->Options.Blur));
  return this->Options.Tolerance * std::clamp(closeness, 1e-5, 1.0);
}

std::optional<SinkhornSolution> SinkhornSolver::SolveLevels(Pyramid& source)
{
  const double tolerance = this->Options.Tolerance;
  const Entropy entropy{ std::pow(this->Options.Blur, 2), this->Options.Softness(), this->Single,
    tolerance * (this->Single ? 1e-2 : 1e-6) };
  const auto settle = [&](int level)
  {
    const bool few = 1.0 * source.Finest()->Size() * this->Target.Finest()->Size() < FewPairs;
    return few || level <= PointLevel ||
        (source.Level(level) == source.Finest() &&
          this->Target.Level(level) == this->Target.Finest())
      ? PointLevel
      : level;
  };

  int level = settle(CoarsestLevel - 1) == PointLevel ? PointLevel : CoarsestLevel;
  std::optional<Divergence> solved;
  {
    const Context::Stage stage(this->Device.Host(), 0, 0.3);
    solved = this->SolveLevel(source, level, nullptr, entropy);
  }
  for (bool agreed = false; solved && level != PointLevel && !agreed;)
  {
    this->Device.Host().Progress(0.9 - std::ldexp(0.3, level));
    const int coarser = std::exchange(level, settle(level - 1));
    const SharedSites x = SitesAt(source, level);
    const SharedSites y = SitesAt(this->Target, level);
    const Divergence guess{ Refine(this->Device, solved->Across, x, y, entropy),
      Refine(this->Device, solved->WithinX, x, x, entropy),
      Refine(this->Device, this->TargetWithin.at(coarser), y, y, entropy) };
    solved = this->SolveLevel(source, level, &guess, entropy);
    agreed = solved && this->Agree(guess, *solved, entropy);
  }
  if (!solved)
  {
    return std::nullopt;
  }

  this->Device.Host().Progress(0.9);
  const SharedSites& x = source.All();
  SinkhornSolution solution{ { Refine(this->Device, solved->Across, x, this->Target.All(), entropy),
                               Refine(this->Device, solved->WithinX, x, x, entropy),
                               this->TargetOnPoints(level, entropy) },
    entropy, {} };
  Report& report = solution.Details;
  const bool converged =
    solved->Across.Converged && solved->WithinX.Converged && solved->WithinY.Converged;
  report.Set("Converged", converged ? 1 : 0);
  report.Set("Iterations", this->Iterations);
  report.Set("Residual", solved->Across.Residual);
  report.Set("Precision", PrecisionName(entropy.Single));
  report.Set("CellWidth", level == PointLevel ? 0 : std::ldexp(this->Options.Blur, level));
  if (!converged)
  {
    report.Warn(Text("Sinkhorn has not converged: a share ", solved->Across.Residual,
      " of the mass is still misplaced. Raise MaximumIterations, Blur or Tolerance",
      entropy.Single ? ", or set Precision to Double." : ", or choose Exact Transport."));
  }
  return solution;
}

std::optional<Divergence> SinkhornSolver::SolveLevel(
  Pyramid& source, int level, const Divergence* guess, const Entropy& entropy)
{
  Backend& device = this->Device;
  const SharedSites x = SitesAt(source, level);
  const SharedSites y = SitesAt(this->Target, level);
  const double rounding =
    entropy.Single ? RoundingMargin * SingleRounding(*x, *y, entropy.Epsilon) : 1e-13;
  const auto within = [&](const SharedSites& sites, const Coupling* start)
  {
    return SolveWithin(device, sites,
      start != nullptr ? CopyOf(device, *start->F) : Potential{ device.Zeros(sites->Size()), {} },
      entropy, std::max(this->Options.Tolerance * (entropy.Single ? 1 : 1e-4), rounding));
  };

  Divergence plans;
  if (this->TargetWithin.count(level) == 0)
  {
    this->TargetWithin[level] = within(y, guess != nullptr ? &guess->WithinY : nullptr);
  }
  plans.WithinY = this->TargetWithin[level];
  plans.WithinX = within(x, guess != nullptr ? &guess->WithinX : nullptr);

  std::optional<Potential> start = this->History.Predict(level);
  if (!start)
  {
    start = guess != nullptr
      ? CopyOf(device, *guess->Across.G)
      : Anneal(device, source, this->Target, *y,
          { entropy, this->Wanted, this->Options.Tolerance, this->Options.MaximumIterations },
          this->Iterations);
  }

  const double bias = plans.Bias(entropy);
  const StoppingRule rule{ [&](double value)
    { return std::max(this->ToleranceAt(value - bias), rounding); },
    this->Options.MaximumIterations };
  plans.Across = SolveAcross(device, x, y, std::move(*start), entropy, rule);
  this->Iterations += plans.Across.Iterations;
  if (getenv("MONGE_TRACE"))
  {
    fprintf(stderr,
      "level %d %dx%d single %d its %d (total %d) within %d res %g rounding %g S %.8g\n", level,
      x->Size(), y->Size(), entropy.Single, plans.Across.Iterations, this->Iterations,
      plans.WithinX.Iterations, plans.Across.Residual, rounding, plans.Value(entropy));
  }
  this->History.Record(level, *plans.Across.G);

  // Float cannot resolve a divergence that is lost in the rounding of its three terms, either.
  const double value = plans.Value(entropy);
  const bool resolved = plans.Across.Residual <= this->ToleranceAt(value);
  const bool exhausted = plans.Across.Iterations >= this->Options.MaximumIterations;
  if (entropy.Single && this->Wanted == Precision::Automatic && !exhausted &&
    !(resolved && value * this->Options.Tolerance > 3e-9 * entropy.Epsilon * this->TargetMass))
  {
    return std::nullopt;
  }
  plans.Across.Converged =
    plans.Across.Converged && plans.Across.Residual <= this->Options.Tolerance;
  return plans;
}

const Coupling& SinkhornSolver::TargetOnPoints(int level, const Entropy& entropy)
{
  const SharedSites& y = this->Target.All();
  if (!this->TargetExtended || this->TargetExtended->first != level)
  {
    this->TargetExtended = { level,
      Refine(this->Device, this->TargetWithin.at(level), y, y, entropy) };
  }
  return this->TargetExtended->second;
}

/// Halving the cells divides the velocity's error by four or more, and the loss's by more still.
/// So the finer solution errs by at most a third of its difference from the coarser one.
bool SinkhornSolver::Agree(
  const Divergence& coarse, const Divergence& fine, const Entropy& entropy) const
{
  const std::vector<double> before = coarse.Velocity(this->Device, entropy);
  const std::vector<double> after = fine.Velocity(this->Device, entropy);
  const std::vector<double>& weights = fine.Across.X->HostWeights;
  double change = 0;
  double size = 0;
  for (std::size_t k = 0; k < after.size(); ++k)
  {
    change += weights[k % weights.size()] * std::pow(after[k] - before[k], 2);
    size += weights[k % weights.size()] * std::pow(after[k], 2);
  }

  // Clouds that coincide have no velocity to take a share of.
  const double tolerance = this->Options.Tolerance;
  const double still = 1e-2 * tolerance * std::max(this->TargetExtent, this->Options.Blur);
  const double floor = still * still * this->TargetMass;
  const double value = fine.Value(entropy);
  if (getenv("MONGE_TRACE"))
  {
    fprintf(stderr, "   change v %g loss %g\n", std::sqrt(change / size),
      coarse.Value(entropy) / value - 1);
  }
  return change <= std::pow(150 * tolerance, 2) * (size + floor) &&
    std::abs(coarse.Value(entropy) - value) <= 25 * tolerance * std::abs(value) + 1e-2 * floor;
}
}
