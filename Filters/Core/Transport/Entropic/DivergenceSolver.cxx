// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/DivergenceSolver.h"

#include "Parallel/Pooling.h"
#include "Transport/Entropic/EpsilonScaling.h"

#include <algorithm>
#include <climits>
#include <numeric>

namespace monge
{
namespace
{
/// Float can reach a tolerance this many times its rounding, and is tried at SingleMargin times.
constexpr double RoundingMargin = 2;
constexpr double SingleMargin = 10;
/// The least share of the mass that double can place.
constexpr double DoubleRounding = 1e-13;
/// Shares of the tolerance that pruning may drop from a sum.
constexpr double QuickPruningShare = 1e-1;
constexpr double SharpPruningShare = 1e-6;
/// Sharp sums take the self terms to a residual, times the blur, that is this share of the error
/// allowed in the velocity. While the velocity is unknown, also to the next share of the tolerance.
constexpr double SelfShare = 0.05;
constexpr double SharpSelfShare = 1e-4;
/// Between clouds that coincide, the self term's residual is the cross term's, and far cheaper to
/// lower there.
constexpr double CoincidingShare = 1e-2;
/// In units of eps: the rounding that quick sums leave in the divergence, whose terms nearly
/// cancel.
constexpr double QuickValueRounding = 3e-9;
/// Clouds nearly coincide if the target's own potential misplaces under this share of the mass.
/// Their solve starts from that, and has this many iterations to prove it right.
constexpr double NearResidual = 0.1;
constexpr int NearIterations = 25;
/// A solve is resumed if its velocity turns out too slow for this many times its share.
constexpr double ResumedFactor = 1.3;
constexpr int MostResumptions = 3;
}

DivergenceSolver::DivergenceSolver(Backend& backend, const ResidentMeasure& target,
  Precision precision, const SinkhornOptions& options)
  : Device(backend)
  , Options(options)
  , Wanted(precision)
  , Goal(backend, target, options)
  , Current{ .Epsilon = options.Blur * options.Blur,
    .Softness = options.Softness(),
    .Accuracy = QuickPruningShare * options.Tolerance }
  , History(backend)
{
  if (precision == Precision::Double)
  {
    this->Sharpen();
  }
}

void DivergenceSolver::Follow(
  const ResidentMeasure& source, Translation shift, const Sites& sites, const Sites& target)
{
  this->History.Follow(source, this->Options.Blur);
  this->Shift = std::move(shift);
  this->Count = 0;
  this->Coincide = false;
  const bool wasSingle = this->Current.Single;
  const double bearable = this->Options.Tolerance / SingleMargin;
  ChoosePrecision(
    this->IsSharp ? Precision::Double : this->Wanted, sites, target, bearable, this->Current);
  if (wasSingle != this->Current.Single)
  {
    this->TargetSolved.clear();
  }
}

bool DivergenceSolver::Sharpen()
{
  if (!this->MaySharpen())
  {
    return false;
  }
  this->IsSharp = true;
  this->Coincide = false;
  this->Current.Single = false;
  this->Current.Accuracy = SharpPruningShare * this->Options.Tolerance;
  this->TargetSolved.clear();
  return true;
}

double DivergenceSolver::Rounding(const Task& task) const
{
  return this->Current.Single ? RoundingMargin *
      std::min(SingleRounding(*task.X, *task.Y, this->Current.Epsilon), this->Current.MostRounding)
                              : DoubleRounding;
}

Divergence DivergenceSolver::SolveWithin(const Task& task, const Later<Shortfall>& size)
{
  const Divergence* guess = task.Guess;
  double tolerance = this->Options.Tolerance;
  if (this->IsSharp)
  {
    tolerance = std::min(guess != nullptr ? tolerance : SharpSelfShare * tolerance,
      SelfShare * this->Goal.VelocityError(*size) / this->Options.Blur);
    tolerance *= this->Coincide ? CoincidingShare : 1;
  }
  tolerance = std::max(tolerance, this->Rounding(task));
  const auto solve = [&](const SharedSites& sites, Potential start)
  { return SolveSelf(task.Form, sites, std::move(start), this->Current, tolerance, task.Next); };
  const auto start = [&](const SharedSites& sites, Coupling Divergence::*term)
  {
    return guess != nullptr ? Copy(this->Device, *(guess->*term).F)
                            : Potential{ this->Device.Zeros(sites->Size()), {} };
  };

  Divergence plans{ .Shift = this->Shift };
  const auto known = this->TargetSolved.find(task.Y.get());
  plans.SelfY = task.YLasts && known != this->TargetSolved.end() &&
      (known->second.Residual <= tolerance || !known->second.Converged)
    ? known->second
    : solve(task.Y, start(task.Y, &Divergence::SelfY));
  plans.SelfX = solve(task.X,
    this->Coincide ? task.Form.Extend(task.X, task.Y, *plans.SelfY.G, this->Current)
                   : start(task.X, &Divergence::SelfX));
  return plans;
}

/// `square` is about the squared velocity, or infinite.
Coupling DivergenceSolver::SolveAcross(
  const Task& task, const Divergence& selves, Potential start, double square, int iterations)
{
  StoppingRule rule = StoppingRule::At(std::max(this->Options.Tolerance, this->Rounding(task)),
    std::min(iterations, this->Options.MaximumIterations));

  if (!task.IsRough)
  {
    rule.Allowance = [&](double value)
    {
      // A loss within the sums' rounding must not be chased to a part of itself.
      const double loss = std::max(value - selves.Bias(this->Current),
        this->IsSharp ? 0 : QuickValueRounding * this->Current.Epsilon / this->Options.Tolerance);
      return this->Goal.Allowance(task.Share, { loss, std::min(square, 2 * loss) });
    };
  }
  Coupling cross =
    SolveCross(task.Form, task.X, task.Y, std::move(start), this->Current, rule, task.Next);
  this->Count += cross.Iterations;
  return cross;
}

Coupling DivergenceSolver::SolveFromScratch(const Task& task, const Divergence& selves)
{
  const Potential& own = *selves.SelfY.G;
  const double residual = MarginalError(this->Device, *task.X, *task.Y, own, this->Current);
  if (residual < NearResidual)
  {
    // If the start is within the tolerance already, what is left is the quick sums' rounding.
    const bool isRounding = residual < this->Options.Tolerance && this->MaySharpen();
    Coupling cross = this->SolveAcross(
      task, selves, Copy(this->Device, own), HUGE_VAL, isRounding ? 1 : NearIterations);
    if (cross.Converged)
    {
      this->Coincide = cross.Iterations == 1;
      return cross;
    }
    if (isRounding)
    {
      throw NeedsSharpSums();
    }
  }
  Potential start = EpsilonScaling(this->Device, task.X, task.Y,
    { .Goal = this->Current,
      .PairTerms = this->Wanted,
      .Tolerance = this->Options.Tolerance,
      .MaximumIterations = this->Options.MaximumIterations },
    this->Count);
  return this->SolveAcross(task, selves, std::move(start), HUGE_VAL, INT_MAX);
}

Divergence DivergenceSolver::Solve(const Task& task)
{
  Context& host = this->Device.Host();
  const bool isSummary = host.Holders() != nullptr && !task.X->IsSpread();
  const Context::Scope scope(host, task.X->Held);
  return isSummary && host.Unlike() != nullptr ? this->SolveOnFirst(*host.Unlike(), task)
                                               : this->SolveHere(task);
}

Divergence DivergenceSolver::SolveOnFirst(Communicator& ranks, const Task& task)
{
  Divergence plans{ .Shift = this->Shift };
  Shortfall size;
  bool needsSharpSums = false;
  if (ranks.Rank == 0)
  {
    const Context::Scope scope(this->Device.Host(), Holding::Alone);
    try
    {
      plans = this->SolveHere(task);
      size = this->Size();
    }
    catch (const NeedsSharpSums&)
    {
      needsSharpSums = true;
    }
  }
  TakeFromFirst(&ranks, true, needsSharpSums, size, this->Coincide, this->Count);
  if (needsSharpSums)
  {
    throw NeedsSharpSums();
  }
  this->LastSize = size;
  plans.Cross = FromFirstRank(ranks, plans.Cross, task.X, task.Y);
  plans.SelfX = FromFirstRank(ranks, plans.SelfX, task.X, task.X);
  plans.SelfY = FromFirstRank(ranks, plans.SelfY, task.Y, task.Y);
  return plans;
}

Divergence DivergenceSolver::SolveHere(const Task& task)
{
  Backend& device = this->Device;
  const Divergence* guess = task.Guess;
  const Sites* y = task.Y.get();
  const Later<Shortfall> expected =
    guess != nullptr ? SizeOf(device, *guess, this->Current) : Shortfall();
  Divergence plans = this->SolveWithin(task, expected);

  std::optional<Potential> start = task.YLasts ? this->History.Predict(*y) : std::nullopt;
  if (this->Coincide)
  {
    start = Copy(device, *plans.SelfY.G);
  }
  else if (!start && guess != nullptr)
  {
    // Between clouds that nearly coincide, the cross term changes as the self term has.
    start = Copy(device, *guess->Cross.G);
    device.Combine(start->Values, 1, start->Values, 1, plans.SelfY.G->Values);
    device.Combine(start->Values, 1, start->Values, -1, guess->SelfY.G->Values);
  }
  const double square = guess != nullptr ? expected->SquaredVelocity : HUGE_VAL;
  plans.Cross = start ? this->SolveAcross(task, plans, std::move(*start), square, INT_MAX)
                      : this->SolveFromScratch(task, plans);
  this->LastSize = SizeOf(device, plans, this->Current);
  for (int k = 0; k < MostResumptions && plans.Cross.Converged && !task.IsRough; ++k)
  {
    const Shortfall size = this->Size();
    if (IsWithin(plans.Cross.Bound, this->Goal.Allowance(ResumedFactor * task.Share, size)))
    {
      break;
    }
    plans.Cross =
      this->SolveAcross(task, plans, Copy(device, *plans.Cross.G), size.SquaredVelocity, INT_MAX);
    this->LastSize = SizeOf(device, plans, this->Current);
  }
  this->Coincide = this->Coincide && plans.Cross.Iterations == 1;

  const double rounding = this->IsSharp ? 0 : QuickValueRounding * this->Current.Epsilon * y->Mass;
  const bool settled = plans.Cross.Converged && plans.Cross.Residual <= this->Options.Tolerance;
  const bool drowned = plans.Value(this->Current) * this->Options.Tolerance <= rounding;
  if ((drowned || (!settled && !task.IsRough)) && this->MaySharpen() &&
    plans.Cross.Iterations < this->Options.MaximumIterations)
  {
    throw NeedsSharpSums();
  }
  if (task.YLasts)
  {
    this->TargetSolved[y] = plans.SelfY;
    this->History.Record(*y, *plans.Cross.G);
  }
  // The roundings of the points' sums add at random, so a small cloud keeps more of them.
  const double scatter =
    this->Rounding(task) / RoundingMargin * this->Current.Epsilon * std::sqrt(y->SquaredWeights());
  plans.Cross.Bound = plans.Cross.Bound + SelfTermError(plans, this->Current) +
    Shortfall{ .Value = this->Current.Single ? std::max(rounding, scatter) : rounding };
  return plans;
}
}
