// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/MultiscaleSinkhorn.h"

#include "Compute/HostAccess.h"
#include "Transport/Entropic/GridForm.h"
#include "Transport/Entropic/SampledError.h"

#include <algorithm>

namespace monge
{
namespace
{
/// Under this many pairs in each plan, solving on the points costs less than checking blocks.
constexpr double FewPairs = 2e6;
/// In blurs. One halving then gives blocks that already resolve a smooth plan.
constexpr double FirstBlockWidth = 4;
/// The blocks that are left whole keep half of the error's budget, so few rounds are needed.
constexpr double BudgetParts = 2;
/// The target's squared error reaches the source's velocity only in part.
constexpr double TargetErrorDiscount = 4;
/// The loss's error is of fourth order in the blocks' width where the plan is smooth, and of second
/// at a tear, so a halving leaves at most a third of the change that it made.
constexpr double LossGain = 3;
/// The last step, from stand-ins to points, leaves at most half of the change that it makes.
constexpr double CarryGain = 2;
/// The squared error may be this many times what the blocks' estimates show, and what a sample
/// does.
constexpr double EstimateMargin = 1.3;
constexpr double SampleMargin = 2.25;
/// Stand-ins may need more rounds, so they give way to a grid of this many times their cost.
constexpr double GridPreference = 1.5;
/// In blurs. The first halving never resolves a velocity under this, so the next one's cost counts.
constexpr double SlowSpeed = 0.3;
constexpr double SlowPreference = 8;
/// The share of its sums that a start may leave out.
constexpr double StartAccuracy = 1e-2;
}

MultiscaleSinkhorn::MultiscaleSinkhorn(Backend& backend, const ResidentMeasure& target,
  Precision precision, const SinkhornOptions& options)
  : Device(backend)
  , Options(options)
  , TilePairs(backend)
  , Solver(backend, target, precision, options)
  , Regions(backend, { target })
  , Target(std::make_shared<Sites>(backend, Redistributed(backend, this->Regions, target)))
  , TargetCentroid(*Centroid(backend, target))
  , TargetStages(this->MakeStages(this->Target))
{
}

MultiscaleSinkhorn::Stages MultiscaleSinkhorn::MakeStages(const SharedSites& points) const
{
  const auto coarse =
    std::make_shared<Blocks>(this->Device, points, FirstBlockWidth * this->Options.Blur);
  return { coarse, std::make_shared<Blocks>(coarse->Split(this->Device)) };
}

bool MultiscaleSinkhorn::Lasts(const SharedSites& target) const
{
  return this->Target->AreAll(*target) || this->TargetStages.Coarse->AreStandIns(*target) ||
    this->TargetStages.Fine->AreStandIns(*target);
}

SinkhornSolution MultiscaleSinkhorn::Solve(const ResidentMeasure& source)
{
  const Translation shift =
    CenteringShift(this->Device, source, this->TargetCentroid, this->Options);
  const ResidentMeasure moved = Translated(this->Device, source, shift.OnHost);
  ResidentMeasure here = moved;
  Source sites{ .Way = { this->Device, this->Regions.For(this->Device, moved), here } };
  sites.All = std::make_shared<const Sites>(this->Device, here);
  sites.Massive = WithMass(this->Device, sites.All, here);
  here = {};
  this->Solver.Follow(moved, shift, *sites.All, *this->Target);
  try
  {
    SinkhornSolution solution = this->SolveOnce(sites);
    if (solution.Details.Get<int>("Converged") == 1 ||
      solution.OnPoints.Cross.Iterations >= this->Options.MaximumIterations ||
      !this->Solver.Sharpen())
    {
      return solution;
    }
  }
  catch (const DivergenceSolver::NeedsSharpSums&)
  {
    this->Solver.Sharpen();
  }
  return this->SolveOnce(sites);
}

SinkhornSolution MultiscaleSinkhorn::SolveOnce(const Source& source)
{
  SinkhornSolution solution{ this->SolveOnBlocks(source), this->Solver.Settings() };
  solution.Way = source.Way;
  solution.Details =
    this->Solver.Promised().Certify(this->Device, solution.OnPoints, solution.Settings);
  solution.Details.Set("Iterations", this->Solver.Iterations());
  solution.Details.Set("PointsSolved", this->StandIns);
  return solution;
}

Divergence MultiscaleSinkhorn::SolveOnBlocks(const Source& source)
{
  Backend& device = this->Device;
  const Regularization& settings = this->Solver.Settings();
  const SharedSites& points = source.Massive;
  const auto onPoints = [&]
  {
    const SharedSites& x = points->IsSpread() ? points->Gathered() : points;
    const SharedSites& y = points->IsSpread() ? this->Target->Gathered() : this->Target;
    const Divergence plans = this->SolveOn(source, x, y, nullptr);
    return this->AtAllPoints(this->TilePairs, plans, plans, source);
  };
  if (std::pow(std::max(points->Total, this->Target->Total), 2) < FewPairs)
  {
    return onPoints();
  }
  const Stages stages = this->MakeStages(points);
  if (stages.Fine->IsExact() && this->TargetStages.Fine->IsExact())
  {
    return onPoints();
  }

  AdaptiveBlocks x(stages.Coarse, this->Options.Blur);
  AdaptiveBlocks y(this->TargetStages.Coarse, this->Options.Blur, points->LeastWeight());
  Divergence solved;
  {
    const Context::Stage stage(device.Host(), 0, 0.3);
    solved = this->SolveOn(source, x.StandIns(), y.StandIns(), nullptr);
  }
  x.Adopt(stages.Fine);
  y.Adopt(this->TargetStages.Fine);

  for (int round = 0;; ++round)
  {
    device.Host().Progress(1 - 0.7 * std::pow(0.6, round));
    const double cost = PairCost(*x.StandIns(), *y.StandIns(), this->Options.Blur);
    const bool isSlow = round == 0 &&
      this->Solver.Size().SquaredVelocity < SlowSpeed * SlowSpeed * settings.Epsilon * points->Mass;
    const double rivalCost = GridPreference * cost * (isSlow ? SlowPreference : 1);
    if (std::optional<Divergence> plans = this->SolveOnGrid(source, solved, rivalCost))
    {
      return std::move(*plans);
    }
    const Divergence guess = this->Carry(solved, x.StandIns(), y.StandIns());
    solved = this->SolveOn(source, x.StandIns(), y.StandIns(), &guess);
    if (x.Current().IsExact() && y.Current().IsExact())
    {
      return this->AtAllPoints(this->TilePairs, solved, solved, source);
    }

    Context& host = device.Host();
    const Later<double> errorX =
      Agreed(host, x.Compare(guess.Velocity(settings), solved.Velocity(settings)));
    const double errorY = *Agreed(
      host, y.Compare(guess.Reversed().Velocity(settings), solved.Reversed().Velocity(settings)));
    const Shortfall allowed =
      this->Solver.Promised().Allowance(Promise::ResolutionShare, this->Solver.Size());
    const double change = *Agreed<double>(host, solved.Value(settings) - guess.Value(settings));
    Shortfall error{ std::abs(change) / LossGain, *errorX };
    const auto refine = [&]
    {
      const double budget = error.Value <= allowed.Value
        ? allowed.SquaredVelocity
        : std::min(allowed.SquaredVelocity,
            std::max(error.SquaredVelocity, errorY) * allowed.Value / error.Value);
      if (this->Solver.CloudsCoincide())
      {
        x.ShareErrors(y);
      }
      const bool any = solved.Cross.Converged && x.Refine(device, budget / BudgetParts);
      return (solved.Cross.Converged && y.Refine(device, budget / BudgetParts)) || any;
    };
    if (!IsWithin(error, allowed) && refine())
    {
      continue;
    }

    Divergence plans = this->Carry(solved, points, this->Target);
    const Later<double> torn = x.FindTears(solved.Cross.F->Slopes, *points, plans.Cross.F->Slopes);
    error.SquaredVelocity = *(torn +
      1 / TargetErrorDiscount *
        y.FindTears(solved.Cross.G->Slopes, *this->Target, plans.Cross.G->Slopes));
    error.Value =
      std::max(error.Value, std::abs(plans.Value(settings) - solved.Value(settings)) / CarryGain);
    if (!IsWithin(error, allowed) && refine())
    {
      continue;
    }
    if (!IsWithin(error, allowed))
    {
      // The change was at points that now stand for themselves, and only the blocks' share is left.
      const double left = x.Unresolved() + y.Unresolved();
      const double whole = std::max(error.SquaredVelocity, errorY);
      error = { left < whole ? error.Value * left / whole : error.Value, left };
    }

    // Blocks of few points gain less by a halving than the estimates take them to.
    const double sampled = SampleMargin * *SampledError(device, plans, settings);
    const double estimated = std::max(x.Unresolved(), y.Unresolved());
    error.SquaredVelocity = std::max(error.SquaredVelocity, sampled);
    if (sampled > allowed.SquaredVelocity && estimated > 0)
    {
      x.Raise(std::max(sampled / estimated, 1.0));
      y.Raise(std::max(sampled / estimated, 1.0));
      if (refine())
      {
        continue;
      }
    }
    error.SquaredVelocity *= EstimateMargin;
    plans.Cross.Bound = plans.Cross.Bound + error;
    return this->AtAllPoints(this->TilePairs, std::move(plans), solved, source);
  }
}

std::optional<Divergence> MultiscaleSinkhorn::SolveOnGrid(
  const Source& source, const Divergence& rough, double rivalCost)
{
  const SharedSites& x = source.Massive;
  const SharedSites& y = this->Target;
  const Regularization& settings = this->Solver.Settings();
  if (this->GridHasFailed || rivalCost < LeastGridCost(*x, *y))
  {
    return std::nullopt;
  }
  const BrickRegion region = ChooseRegion(
    *x, *y, rough.Cross, settings, GridSpacing(this->Options.Blur, this->Options.Tolerance));
  if (region.Cost > rivalCost)
  {
    return std::nullopt;
  }
  GridForm grid(this->Device, region, x->Dimension(), settings.Epsilon);
  Regularization roughly = settings;
  roughly.Accuracy = StartAccuracy;
  const Divergence guess{ .Cross = Refine(this->Device, rough.Cross, x, y, roughly),
    .SelfX = Refine(this->Device, rough.SelfX, x, x, roughly),
    .SelfY = Refine(this->Device, rough.SelfY, y, y, roughly),
    .Shift = rough.Shift };
  Divergence plans = this->Solver.Solve({ .Form = grid, .X = x, .Y = y, .Guess = &guess });
  this->StandIns = std::llround(x->Total + y->Total);
  const Shortfall error = grid.Error(plans, settings);
  const Shortfall allowed =
    this->Solver.Promised().Allowance(Promise::ResolutionShare, this->Solver.Size());
  this->GridHasFailed = !plans.Cross.Converged || !IsWithin(error, allowed);
  if (this->GridHasFailed)
  {
    return std::nullopt;
  }
  plans.Cross.Bound = plans.Cross.Bound + error;
  return this->AtAllPoints(grid, plans, plans, source);
}

Divergence MultiscaleSinkhorn::SolveOn(
  const Source& source, const SharedSites& x, const SharedSites& y, const Divergence* guess)
{
  const bool onPoints = source.Massive->AreAll(*x) && this->Target->AreAll(*y);
  this->StandIns = x->Size() + y->Size();
  return this->Solver.Solve({ .Form = this->TilePairs,
    .X = x,
    .Y = y,
    .Guess = guess,
    .YLasts = this->Lasts(y),
    .IsRough = guess == nullptr && !onPoints,
    .Next = onPoints ? Sequel::None : Sequel::Refine,
    .Share = onPoints ? Promise::ResolutionShare : Promise::SolverShare });
}

Divergence MultiscaleSinkhorn::Carry(
  const Divergence& solved, const SharedSites& x, const SharedSites& y)
{
  const Regularization& settings = this->Solver.Settings();
  Divergence plans{ .Cross = Refine(this->Device, solved.Cross, x, y, settings),
    .SelfX = Refine(this->Device, solved.SelfX, x, x, settings),
    .Shift = solved.Shift };
  if (y != this->Target || !this->Lasts(solved.SelfY.X))
  {
    plans.SelfY = Refine(this->Device, solved.SelfY, y, y, settings);
    return plans;
  }
  auto& [from, extended] = this->TargetExtended[solved.SelfY.X.get()];
  if (from != solved.SelfY.F)
  {
    extended = Refine(this->Device, solved.SelfY, y, y, settings);
    from = solved.SelfY.F;
  }
  plans.SelfY = extended;
  return plans;
}

Divergence MultiscaleSinkhorn::AtAllPoints(
  KernelForm& form, Divergence plans, const Divergence& from, const Source& source) const
{
  for (const auto term : { &Divergence::Cross, &Divergence::SelfX })
  {
    if (Coupling& plan = plans.*term; plan.X != source.All)
    {
      plan.F = std::make_shared<Potential>(
        form.Extend(source.All, (from.*term).Y, *(from.*term).G, this->Solver.Settings()));
      plan.X = source.All;
    }
  }
  return plans;
}
}
