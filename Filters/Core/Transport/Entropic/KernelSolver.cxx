// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/KernelSolver.h"

#include "Compute/Steps/Duals.h"
#include "Compute/Steps/Vectors.h"
#include "Transport/Entropic/PlanHessian.h"
#include "Transport/Entropic/StoredKernel.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
/// In units of eps. A full support lies this far under the tolerance, but no deeper than the next:
/// rounds make up for what it lacks.
constexpr double DepthMargin = 5;
constexpr double DeepestSupport = 18;
/// The mean number of a point's partners in a support, at which the solve on it costs about as
/// much as the passes around it. Memory grows by 32 bytes with each.
constexpr double MostPartners = 128;
/// A stored kernel is quicker if a full support holds more than this share of the pairs.
constexpr double DenseShare = 1.0 / 12;
/// In units of eps. The support is found again when the potential has spread by more.
constexpr double StaleSpread = 1;
/// A round's own solve gains about what its tail would spoil, within these factors. It goes to
/// InnerShare of the tolerance at most, which leaves room for the check.
constexpr double MostGain = 1e-3;
constexpr double LeastGain = 0.05;
constexpr double InnerShare = 0.5;
/// A support that lacks what the plan needs is slow to solve, and to no purpose. So a round has
/// this many iterations, and twice as many each time that they have run out on a sound step.
constexpr int FirstIterations = 30;
/// A step whose slope at its end is over this share of that at its start, of either sign, changes
/// the damping by DampingFactor.
constexpr double SlopeShare = 0.15;
constexpr double DampingFactor = 3;
constexpr double LeastDamping = 1e-8;
/// A step that lowers the dual is cut to between these shares.
constexpr double ShortestCut = 0.1;
constexpr double LongestCut = 0.5;
/// Rounds have stalled if so many in a row do not halve the residual. While the tail is thin they
/// are still finding the support, and get longer.
constexpr int Patience = 3;
constexpr int SharpPatience = 16;
constexpr double ThinTail = 1e-3;
/// So have rounds whose own solves need more iterations than this: they lack a preconditioner.
constexpr int MostIterations = 120;
/// Drawing from all pairs costs an iteration on a stored kernel for each so many axes.
constexpr int AxesPerStoredIteration = 3;

double FullDepth(double tolerance)
{
  return std::clamp(DepthMargin - std::log(tolerance), DepthMargin, DeepestSupport);
}

double Spread(const std::vector<double>& a, const std::vector<double>& b)
{
  Totals totals;
  for (int j = 0; j < static_cast<int>(a.size()); ++j)
  {
    op::DifferenceRange{ a.data(), b.data() }(j, totals);
  }
  return totals.High - totals.Low;
}

/// The soft-minimum over all pairs, which writes down what it takes and gives.
struct RecordedSoftMin final : SoftMinOperator
{
  RecordedSoftMin(Backend& backend, const Sites& rows, const Sites& columns,
    const Regularization& regularization, CheckedSide& own, CheckedSide& other)
    : Device(backend)
    , Columns(columns)
    , Settings(regularization)
    , Dense(backend, rows, columns, {}, regularization)
    , Own(own)
    , Other(other)
  {
  }

  void Apply(const Vector& g, Vector& out) override
  {
    if (this->WithSlopes != nullptr)
    {
      const Vector& damped = this->WithSlopes->emplace(this->Dense.ApplyWithSlopes(g)).Values;
      this->Device.Combine(out, 1 / this->Settings.Damping(), damped, 0, damped);
    }
    else
    {
      this->Dense.Apply(g, out);
    }
    this->Other.Potential = this->Device.Download(g);
    this->Other.Heights = HeightsOf(this->Device, this->Columns, g, this->Settings.Epsilon);
    this->Own.SoftMin = this->Device.Download(out);
  }

  Backend& Device;
  const Sites& Columns;
  Regularization Settings;
  TiledSoftMin Dense;
  CheckedSide& Own;
  CheckedSide& Other;
  std::optional<Potential>* WithSlopes = nullptr;
};
}

Vector DenseTransform(Backend& backend, const Sites& rows, const Sites& columns, const Vector& g,
  const Regularization& regularization)
{
  TiledSoftMin dense(backend, rows, columns, {}, regularization);
  return CTransformOf(backend, dense, rows.AsMarginal(), g, regularization);
}

KernelSolver::KernelSolver(
  Backend& backend, const Sites& x, const Sites& y, const Regularization& regularization)
  : Device(backend)
  , X(x)
  , Y(y)
  , Settings(regularization)
  , CostScale(std::pow(Diameter(x, y), 2))
{
  CheckAllPairs(x.Size(), y.Size());
}

EntropicProblem KernelSolver::ProblemOn(SoftMinOperator& toRows, SoftMinOperator& toColumns) const
{
  return { .ToRows = toRows,
    .ToColumns = toColumns,
    .Rows = this->X.AsMarginal(),
    .Columns = this->Y.AsMarginal(),
    .Settings = this->Settings,
    .CostScale = this->CostScale };
}

KernelSolver::Checked KernelSolver::Check(Vector g, bool withSlopes)
{
  Checked plan;
  CheckedSide& columns = this->IsSymmetric() ? plan.Rows : plan.Columns;
  RecordedSoftMin toRows(this->Device, this->X, this->Y, this->Settings, plan.Rows, columns);
  toRows.WithSlopes = withSlopes ? &plan.WithSlopes : nullptr;
  if (!this->IsSymmetric())
  {
    RecordedSoftMin toColumns(this->Device, this->Y, this->X, this->Settings, columns, plan.Rows);
    plan.Dual = this->Solve(this->ProblemOn(toRows, toColumns), std::move(g), HUGE_VAL, 1);
    return plan;
  }
  plan.Dual = this->Solve(this->ProblemOn(toRows, toRows), this->Device.Copy(g), HUGE_VAL, 1);
  plan.Dual.Value = this->SymmetricValueOf(g, this->Device.Upload(plan.Rows.SoftMin));
  plan.Dual.G = std::move(g);
  return plan;
}

double KernelSolver::SymmetricValueOf(const Vector& g, Vector soft) const
{
  this->Device.Combine(soft, this->Settings.Damping(), soft, 0, soft);
  return *(CTransformTerm(this->Device, this->X.AsMarginal(), soft, this->Settings) +
    DualTerm(this->Device, this->X.AsMarginal(), g, this->Settings.Softness));
}

DualSolution KernelSolver::Solve(
  const EntropicProblem& problem, Vector g, double tolerance, int iterations)
{
  return this->IsSymmetric()
    ? SolveSymmetric(
        this->Device, problem.ToRows, problem.Rows, problem.Settings, std::move(g), tolerance)
    : SolveSemiDual(this->Device, problem, std::move(g), StoppingRule::At(tolerance, iterations));
}

DualSolution KernelSolver::SolveDensely(Vector g, double tolerance, int maximumIterations)
{
  const bool stored = StoredKernel::Fits(this->X, this->Y, this->Settings.Single);
  const auto solve = [&](SoftMinOperator& toRows, SoftMinOperator& toColumns)
  {
    PlanHessian hessian(this->Device, this->X, this->Y, {}, {}, this->Settings);
    EntropicProblem problem = this->ProblemOn(toRows, toColumns);
    problem.Hessian = &hessian;
    problem.RefitCost += stored ? this->X.Dimension() / AxesPerStoredIteration : 0;
    DualSolution dual = this->Solve(problem, std::move(g), tolerance, maximumIterations);
    if (this->IsSymmetric())
    {
      Vector soft = this->Device.Allocate(this->X.Size());
      toRows.Apply(dual.G, soft);
      dual.Value = this->SymmetricValueOf(dual.G, std::move(soft));
    }
    return dual;
  };
  if (stored)
  {
    StoredKernel kernel(this->Device, this->X, this->Y, this->Settings);
    return solve(kernel.ToRows(), kernel.ToColumns());
  }
  TiledSoftMin toRows(this->Device, this->X, this->Y, {}, this->Settings);
  TiledSoftMin toColumns(this->Device, this->Y, this->X, {}, this->Settings);
  return solve(toRows, toColumns);
}

bool KernelSolver::IsWide(const Sharpness& rows, double tolerance) const
{
  return StoredKernel::Fits(this->X, this->Y, this->Settings.Single) &&
    rows.CountWithin(FullDepth(tolerance)) > DenseShare * this->Y.Size();
}

bool KernelSolver::UpdateSupport(const Checked& plan, double tolerance)
{
  const CheckedSide& columns = this->ColumnsOf(plan);
  const double epsilon = this->Settings.Epsilon;
  if (!this->Support.empty() &&
    Spread(columns.Potential, this->SupportedAt) < StaleSpread * epsilon)
  {
    return true;
  }
  const Sharpness ofRows(this->X, this->Y, columns.Heights, epsilon);
  if (this->IsWide(ofRows, tolerance))
  {
    return false;
  }
  const Sharpness ofColumns(this->Y, this->X, plan.Rows.Heights, epsilon);
  const double most = MostPartners * std::max(this->X.Size(), this->Y.Size());
  const auto count = [&]
  {
    return std::max(ofRows.CountWithin(this->Depth) * this->X.Size(),
      ofColumns.CountWithin(this->Depth) * this->Y.Size());
  };
  constexpr double step = 0.25;
  for (this->Depth = FullDepth(tolerance); this->Depth > step && count() > most;)
  {
    this->Depth -= step;
  }

  PlanSupport older = std::move(this->Support);
  const bool full = this->Depth == FullDepth(tolerance);
  std::size_t size = 0;
  std::ranges::for_each(older, [&](const auto& row) { size += row.size(); });
  if (!full || static_cast<double>(size) > most)
  {
    older = {};
  }
  this->Support =
    FindSupport(this->Device.Host(), this->X, this->Y, plan.Rows, columns, this->Depth, epsilon);
  this->SupportedAt = columns.Potential;
  // A sharp plan's support only grows, or the rounds could go in a cycle.
  for (std::size_t i = 0; i < older.size(); ++i)
  {
    std::vector<cpu::CostEntry> both;
    both.reserve(older[i].size() + this->Support[i].size());
    std::ranges::set_union(older[i], this->Support[i], std::back_inserter(both), {},
      &cpu::CostEntry::Column, &cpu::CostEntry::Column);
    this->Support[i] = std::move(both);
  }
  return true;
}

double KernelSolver::SlopeAlong(const Checked& plan, const std::vector<double>& step) const
{
  const CheckedSide& columns = this->ColumnsOf(plan);
  std::vector<double> gradient(step.size());
  std::vector<double> scaling(step.size());
  const op::SemiDualGradient differentiate{ gradient.data(), scaling.data(),
    columns.Potential.data(), columns.SoftMin.data(), this->Y.OnHost().Weights.data(),
    this->Settings.Epsilon, this->Settings.Softness };
  Totals totals;
  for (int j = 0; j < this->Y.Size(); ++j)
  {
    differentiate(j, totals);
  }
  return std::inner_product(step.begin(), step.end(), gradient.begin(), 0.0);
}

DualSolution KernelSolver::SolveInRounds(
  Vector g, double tolerance, int maximumIterations, bool withSlopes, bool seemsSolved)
{
  Backend& device = this->Device;
  Checked plan = this->Check(std::move(g), withSlopes && seemsSolved);
  int iterations = 1;
  std::optional<double> damping;
  double best = plan.Dual.Residual;
  double gain = 1;
  int allowed = FirstIterations;
  // An iteration can run astray where weights are wild, so the way back is kept.
  Vector highest = device.Copy(plan.Dual.G);
  double highestValue = plan.Dual.Value;
  for (int idle = 0; plan.Dual.Residual > tolerance && iterations < maximumIterations;)
  {
    if (idle >= (this->Tail < ThinTail ? SharpPatience : Patience) || allowed > MostIterations ||
      !this->UpdateSupport(plan, tolerance))
    {
      this->Support = {};
      DualSolution dual =
        this->SolveDensely(std::move(highest), tolerance, maximumIterations - iterations);
      dual.Iterations += iterations;
      return dual;
    }
    SparseKernel kernel(
      device, this->X, this->Y, plan.Rows, this->ColumnsOf(plan), this->Support, this->Settings);
    this->Tail = kernel.Tail();
    // The wider a plan, the better a kernel of rank one stands for its tail.
    damping = damping.value_or(std::clamp(this->Tail, LeastDamping, 1.0));
    const double residual = plan.Dual.Residual;
    DualSolution inner = this->Solve(kernel.Problem(*damping, std::exp(-this->Depth)),
      device.Copy(plan.Dual.G),
      std::max(InnerShare * tolerance, residual * std::clamp(this->Tail / 4, MostGain, LeastGain)),
      std::min(allowed, maximumIterations - iterations));
    iterations += inner.Iterations;

    Vector move = device.Allocate(this->Y.Size());
    device.Combine(move, 1, inner.G, -1, plan.Dual.G);
    const std::vector<double> step = device.Download(move);
    const double slope = this->SlopeAlong(plan, step);
    Checked next = this->Check(std::move(inner.G), withSlopes && residual * gain <= tolerance);
    const double left = this->SlopeAlong(next, step) / slope;
    const bool cutShort = inner.Iterations >= allowed && left > -SlopeShare;
    allowed = cutShort ? std::min(2 * allowed, maximumIterations) : allowed;
    if (!cutShort && !(std::abs(left) <= SlopeShare))
    {
      damping =
        std::clamp(*damping * (left > 0 ? 1 / DampingFactor : DampingFactor), LeastDamping, 1.0);
    }
    if (!this->IsSymmetric() && left < 0 && next.Dual.Value < plan.Dual.Value &&
      next.Dual.Residual > residual)
    {
      // The pairs that the step has woken join the support before it is taken back.
      if (this->Tail < ThinTail)
      {
        this->UpdateSupport(next, tolerance);
      }
      const double cut = std::clamp(1 / (1 - left), ShortestCut, LongestCut);
      device.Combine(move, cut, move, 1, plan.Dual.G);
      next = this->Check(std::move(move), false);
      damping = std::sqrt(*damping);
    }
    gain = next.Dual.Residual / residual;
    idle = next.Dual.Residual < best / 2 ? 0 : idle + 1;
    best = idle == 0 ? next.Dual.Residual : best;
    plan = std::move(next);
    if (this->IsSymmetric() || plan.Dual.Value >= highestValue)
    {
      highest = device.Copy(plan.Dual.G);
      highestValue = plan.Dual.Value;
    }
  }
  DualSolution dual = std::move(plan.Dual);
  dual.Iterations = iterations;
  dual.Converged = dual.Residual <= tolerance;
  this->Solution = std::move(plan);
  return dual;
}

DualSolution KernelSolver::Solve(Vector g, double tolerance, int maximumIterations, Potential* rows)
{
  this->Solution.reset();
  DualSolution dual;
  if (!this->Device.UsesHostMemory())
  {
    dual = this->SolveDensely(std::move(g), tolerance, maximumIterations);
  }
  else
  {
    const std::vector<double> heights = HeightsOf(this->Device, this->Y, g, this->Settings.Epsilon);
    const Sharpness sharpness(this->X, this->Y, heights, this->Settings.Epsilon);

    // A point that is alone in its row has nothing to solve.
    const bool alone = this->IsSymmetric() && sharpness.CountWithin(-std::log(tolerance)) <= 1;
    dual = this->IsWide(sharpness, tolerance)
      ? this->SolveDensely(std::move(g), tolerance, maximumIterations)
      : this->SolveInRounds(std::move(g), tolerance, maximumIterations, rows != nullptr, alone);
  }
  if (rows != nullptr)
  {
    *rows = this->Solution && this->Solution->WithSlopes
      ? std::move(*this->Solution->WithSlopes)
      : TiledSoftMin(this->Device, this->X, this->Y, {}, this->Settings).ApplyWithSlopes(dual.G);
  }
  return dual;
}

std::vector<PlanEntry> KernelSolver::Entries(const Vector& g, double tolerance)
{
  const double epsilon = this->Settings.Epsilon;
  if (!this->Solution)
  {
    this->Solution = this->Check(this->Device.Copy(g), false);
  }
  const CheckedSide& rows = this->Solution->Rows;
  const CheckedSide& columns = this->ColumnsOf(*this->Solution);
  if (this->Support.empty() || this->Depth < FullDepth(tolerance) ||
    Spread(columns.Potential, this->SupportedAt) > DepthMargin * epsilon)
  {
    this->Support = FindSupport(
      this->Device.Host(), this->X, this->Y, rows, columns, FullDepth(tolerance), epsilon);
  }
  std::vector<PlanEntry> entries;
  for (int i = 0; i < this->X.Size(); ++i)
  {
    for (const auto& [j, cost] : this->Support[i])
    {
      entries.push_back({ this->X.OnHost().Order[i], this->Y.OnHost().Order[j],
        std::exp((rows.Heights[i] + columns.Heights[j] - cost) / epsilon) });
    }
  }
  return entries;
}
}
