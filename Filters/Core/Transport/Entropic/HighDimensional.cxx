// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/HighDimensional.h"

#include "Transport/Entropic/KernelSolver.h"
#include "Transport/Entropic/PlanHessian.h"
#include "Transport/Entropic/StoredKernel.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace monge
{
namespace
{
/// Float is used while the tolerance is this many times its rounding.
constexpr double SingleMargin = 10;
/// In units of eps: the rounding that float leaves in the divergence, whose terms nearly cancel.
constexpr double SingleValueRounding = 1e-7;
/// The least share of the mass that double can place.
constexpr double DoubleRounding = 1e-12;
/// Of the promise. No stand-ins take a part of it here, and rounding has the rest.
constexpr double SolverShare = Promise::SolverShare + Promise::ResolutionShare;
/// A few points show whether a guess is good, and give a rough one.
constexpr int TestPoints = 64;
/// In units of eps: a guess that is within this on average needs no epsilon-scaling.
constexpr double GoodGuess = 0.3;
/// In units of eps: costs that vary by no more, beyond what potentials take up, need none either.
constexpr double EasySpread = 8;
/// From one rung to the next, eps falls or the samples grow by this factor.
constexpr int RungFactor = 4;
/// Samples have at least so many points, and grow when a point has fewer partners than the next.
constexpr int SmallestSample = 1000;
constexpr double FewPartners = 30;
/// The factor on the tolerance of a rung, which only leads to the next.
constexpr double RungTolerance = 30;

/// The heaviest of each run of `stride` sites stands for them all, which keeps a cluster's mass.
/// `chosen` receives the indices.
SharedSites Sample(
  Backend& backend, const SharedSites& sites, int stride, std::vector<int>* chosen = nullptr)
{
  if (stride == 1 && chosen == nullptr)
  {
    return sites;
  }
  const std::span<const double> weights = sites->OnHost().Weights;
  Measure sample{ Points(0, sites->Dimension()), {} };
  for (int first = 0; first < sites->Size(); first += stride)
  {
    const double* begin = weights.data() + first;
    const double* end = begin + std::min(stride, sites->Size() - first);
    const auto i = static_cast<int>(std::max_element(begin, end) - weights.data());
    sample.Weights.push_back(std::accumulate(begin, end, 0.0));
    for (int d = 0; d < sites->Dimension(); ++d)
    {
      sample.Positions.Values.push_back(sites->OnHost().View().Axis(d)[i]);
    }
    if (chosen != nullptr)
    {
      chosen->push_back(i);
    }
  }
  return std::make_shared<Sites>(backend, sample);
}

double Mean(const Sites& sites, int axis)
{
  return std::inner_product(sites.OnHost().Weights.begin(), sites.OnHost().Weights.end(),
           sites.OnHost().View().Axis(axis), 0.0) /
    sites.Mass;
}

/// The RMS of x . y about the means: the part of the cost that is no sum of two potentials. It is
/// taken over scattered pairs that hold each point.
double CostSpread(const Sites& x, const Sites& y)
{
  constexpr std::int64_t scatter = 1000003; // A prime.
  std::vector<std::array<int, 2>> pairs(std::max(x.Size(), y.Size()));
  for (int k = 0; k < static_cast<int>(pairs.size()); ++k)
  {
    pairs[k] = { k % x.Size(), static_cast<int>(k * scatter % y.Size()) };
  }
  std::vector<double> products(pairs.size());
  for (int d = 0; d < x.Dimension(); ++d)
  {
    const double means[2] = { Mean(x, d), Mean(y, d) };
    for (std::size_t k = 0; k < pairs.size(); ++k)
    {
      products[k] += (x.OnHost().View().Axis(d)[pairs[k][0]] - means[0]) *
        (y.OnHost().View().Axis(d)[pairs[k][1]] - means[1]);
    }
  }
  double sum = 0;
  double mass = 0;
  for (std::size_t k = 0; k < pairs.size(); ++k)
  {
    const double weight =
      x.OnHost().Weights[pairs[k][0]] / x.Mass + y.OnHost().Weights[pairs[k][1]] / y.Mass;
    sum += weight * products[k] * products[k];
    mass += weight;
  }
  return std::sqrt(sum / mass);
}

std::shared_ptr<const Potential> WithoutSlopes(Vector values)
{
  return std::make_shared<Potential>(Potential{ std::move(values), {} });
}

/// The plan that leaves each point where it is: the solution, if the points are many blurs apart.
Coupling Diagonal(Backend& backend, const SharedSites& sites, const Regularization& regularization)
{
  const double damping = regularization.Damping();
  Vector g = backend.Allocate(sites->Size());
  backend.Combine(
    g, -regularization.Epsilon * damping / (1 + damping), sites->LogWeights, 0, sites->LogWeights);
  return { .X = sites, .Y = sites, .G = WithoutSlopes(std::move(g)), .Residual = HUGE_VAL };
}
}

HighDimensionalSinkhorn::HighDimensionalSinkhorn(Backend& backend, const ResidentMeasure& target,
  Precision precision, const SinkhornOptions& options)
  : Device(backend)
  , Options(options)
  , Wanted(precision)
  , Settings{ .Epsilon = options.Blur * options.Blur, .Softness = options.Softness() }
  , Target(std::make_shared<Sites>(backend, target))
  , TargetCentroid(*Centroid(backend, target))
  , Goal(backend, target, options)
  , History(backend)
  , TargetSelf(Diagonal(backend, this->Target, this->Settings))
{
}

void HighDimensionalSinkhorn::SolvePlan(Coupling& plan, double tolerance, bool withSlopes)
{
  if (plan.Residual <= tolerance)
  {
    return;
  }
  Potential rows;
  DualSolution dual = KernelSolver(this->Device, *plan.X, *plan.Y, this->Settings)
                        .Solve(this->Device.Copy(plan.G->Values), tolerance,
                          this->Options.MaximumIterations, withSlopes ? &rows : nullptr);
  plan.G = WithoutSlopes(std::move(dual.G));
  plan.F = withSlopes ? std::make_shared<Potential>(std::move(rows)) : plan.G;
  plan.Value = dual.Value;
  plan.Residual = dual.Residual;
  plan.Iterations = dual.Iterations;
  if (plan.X != plan.Y)
  {
    this->Iterations += dual.Iterations;
    const Iterate at{ .Position = this->Device.Copy(plan.G->Values),
      .Gradient = std::move(dual.Gradient),
      .Companion = this->Device.Copy(plan.F->Values) };
    PlanHessian hessian(this->Device, *plan.X, *plan.Y, {}, {}, this->Settings);
    hessian.Refit(at);
    plan.Bound = hessian.Bound(at);
  }
}

std::optional<Vector> HighDimensionalSinkhorn::GuessCoincidence(const Divergence& plans)
{
  // If the clouds coincide, the potentials are those of the self plans.
  const Sites& x = *plans.SelfX.X;
  const Sites& y = *this->Target;
  const std::vector<double> f = this->Device.Download(plans.SelfX.G->Values);
  Vector guess = this->Device.Copy(plans.SelfY.G->Values);

  std::vector<int> chosen;
  const SharedSites few = Sample(this->Device, plans.SelfX.X, 1 + x.Size() / TestPoints, &chosen);
  std::vector<double> gaps =
    this->Device.Download(DenseTransform(this->Device, *few, y, guess, this->Settings));
  double mean = 0;
  for (int k = 0; k < few->Size(); ++k)
  {
    gaps[k] -= f[chosen[few->OnHost().Order[k]]];
    mean += this->Settings.Softness == 0 ? gaps[k] * few->OnHost().Weights[k] / few->Mass : 0;
  }
  double error = 0;
  for (int k = 0; k < few->Size(); ++k)
  {
    error += std::abs(gaps[k] - mean) * few->OnHost().Weights[k] / few->Mass;
  }
  return error < GoodGuess * this->Settings.Epsilon ? std::optional(std::move(guess))
                                                    : std::nullopt;
}

Vector HighDimensionalSinkhorn::ScaleEpsilon(const SharedSites& x)
{
  Backend& device = this->Device;
  // Past the reach, marginals are soft enough for any costs.
  const double spread =
    std::min(CostSpread(*x, *this->Target), EasySpread / this->Settings.Softness);
  Regularization rung = this->Settings;
  while (EasySpread * rung.Epsilon < spread)
  {
    rung.Epsilon *= RungFactor;
  }
  int stride = 1;
  const int larger = std::max(x->Size(), this->Target->Size());
  while (larger / stride >= RungFactor * SmallestSample &&
    (rung.Epsilon > this->Settings.Epsilon || !StoredKernel::Fits(*x, *this->Target, rung.Single)))
  {
    stride *= RungFactor;
  }
  const auto sample = [&](const SharedSites& sites)
  { return Sample(device, sites, std::clamp(sites->Size() / SmallestSample, 1, stride)); };

  SharedSites rows = sample(x);
  SharedSites columns = sample(this->Target);
  const SharedSites few = Sample(device, x, 1 + x->Size() / TestPoints);
  Vector g = DenseTransform(device, *columns, *few, device.Zeros(few->Size()), rung);
  const double tolerance = RungTolerance * this->Options.Tolerance;
  while (stride > 1 || rung.Epsilon > this->Settings.Epsilon)
  {
    rung.Single = UseSingle(this->Wanted, *rows, *columns, rung.Epsilon, tolerance / SingleMargin);
    DualSolution dual = KernelSolver(device, *rows, *columns, rung)
                          .Solve(std::move(g), tolerance, this->Options.MaximumIterations);
    this->Iterations += dual.Iterations;
    g = std::move(dual.G);
    const double partners =
      Sharpness(*rows, *columns, HeightsOf(device, *columns, g, rung.Epsilon), rung.Epsilon)
        .Perplexity();
    if (stride > 1 && (rung.Epsilon == this->Settings.Epsilon || partners < FewPartners))
    {
      const Vector f = DenseTransform(device, *rows, *columns, g, rung);
      stride /= RungFactor;
      columns = sample(this->Target);
      g = DenseTransform(device, *columns, *rows, f, rung);
      rows = sample(x);
    }
    else
    {
      rung.Epsilon /= RungFactor;
    }
  }
  return g;
}

Vector HighDimensionalSinkhorn::FirstGuess(const Divergence& plans)
{
  if (std::optional<Potential> predicted = this->History.Predict(*this->Target))
  {
    return std::move(predicted->Values);
  }
  std::optional<Vector> own = this->GuessCoincidence(plans);
  return own ? std::move(*own) : this->ScaleEpsilon(plans.SelfX.X);
}

void HighDimensionalSinkhorn::SolvePlans(Divergence& plans)
{
  Backend& device = this->Device;
  Regularization& settings = this->Settings;
  const Sites& x = *plans.Cross.X;
  const double least = this->Wanted == Precision::Single
    ? SingleMargin * SingleRounding(x, *this->Target, settings.Epsilon)
    : DoubleRounding;
  for (double tolerance = this->Options.Tolerance;;)
  {
    const bool single = !this->FloatHasFailed &&
      UseSingle(this->Wanted, x, *this->Target, settings.Epsilon, tolerance / SingleMargin);
    if (single != std::exchange(settings.Single, single))
    {
      plans.Cross.Residual = plans.SelfX.Residual = plans.SelfY.Residual = HUGE_VAL;
    }
    const auto solve = [&](Coupling& plan, bool withSlopes, double from, double to)
    {
      const Context::Stage stage(device.Host(), from, to);
      if (!plan.G)
      {
        plan.G = WithoutSlopes(this->FirstGuess(plans));
      }
      this->SolvePlan(plan, tolerance, withSlopes);
      device.Host().Progress(1);
    };
    solve(plans.SelfY, false, 0, 0.15);
    solve(plans.SelfX, true, 0.15, 0.3);
    solve(plans.Cross, true, 0.3, 1);

    // The divergence shows how near the clouds are, and so what it takes to resolve them.
    const Shortfall size = *SizeOf(device, plans, settings);
    const double residual =
      std::max({ plans.Cross.Residual, plans.SelfX.Residual, plans.SelfY.Residual });
    const double rounding =
      single ? SingleValueRounding * settings.Epsilon * this->Target->Mass : 0;
    const Shortfall bound = plans.Cross.Bound + SelfTermError(plans, settings);
    const double excess = Excess(bound, this->Goal.Allowance(SolverShare, size));
    const bool drowned = residual > tolerance || size.Value * this->Options.Tolerance < rounding;
    if (single && this->Wanted == Precision::Automatic && drowned &&
      plans.Cross.Iterations < this->Options.MaximumIterations)
    {
      this->FloatHasFailed = true;
    }
    else if (!(excess > 1) || residual > tolerance || tolerance <= least)
    {
      plans.Cross.Bound = bound + Shortfall{ .Value = rounding };
      return;
    }
    tolerance =
      excess > 1 ? std::max(std::min(residual, tolerance) / (2 * excess), least) : tolerance;
  }
}

SinkhornSolution HighDimensionalSinkhorn::Solve(const ResidentMeasure& source)
{
  Backend& device = this->Device;
  const Translation shift = CenteringShift(device, source, this->TargetCentroid, this->Options);
  const ResidentMeasure moved = Translated(device, source, shift.OnHost);
  const auto all = std::make_shared<const Sites>(device, moved);
  const SharedSites x = WithMass(device, all, moved);
  this->History.Follow(moved, this->Options.Blur);
  this->Iterations = 0;

  Divergence plans{ .Cross = Coupling{ .X = x, .Y = this->Target, .Residual = HUGE_VAL },
    .SelfX = Diagonal(device, x, this->Settings),
    .SelfY = this->TargetSelf,
    .Shift = shift };
  this->SolvePlans(plans);
  this->TargetSelf = plans.SelfY;
  this->History.Record(*this->Target, *plans.Cross.G);
  Report report = this->Goal.Certify(device, plans, this->Settings);
  report.Set("Iterations", this->Iterations);
  report.Set("PointsSolved", std::int64_t{ x->Size() } + this->Target->Size());
  for (Coupling* plan : { &plans.Cross, &plans.SelfX })
  {
    if (x != all)
    {
      plan->F =
        std::make_shared<Potential>(Extend(device, *all, *plan->Y, *plan->G, this->Settings));
      plan->X = all;
    }
  }
  return { plans, this->Settings, report };
}
}
