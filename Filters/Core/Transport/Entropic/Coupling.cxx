// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/Coupling.h"

#include "Parallel/Pooling.h"

#include <cmath>
#include <utility>

namespace monge
{
namespace
{
constexpr TiledSoftMin::Use Repeatedly = TiledSoftMin::Use::Repeatedly;

/// What the c-transform of `g` would add to the dual.
Later<double> TransformedTerm(Backend& backend, SoftMinOperator& toRows, const Sites& rows,
  const Vector& g, const Regularization& regularization)
{
  const Marginal side = rows.AsMarginal();
  return CTransformTerm(
    backend, side, CTransformOf(backend, toRows, side, g, regularization), regularization);
}

EntropicProblem Between(const Sites& x, const Sites& y, SoftMinOperator& toRows,
  SoftMinOperator& toColumns, const Regularization& regularization)
{
  return { .ToRows = toRows,
    .ToColumns = toColumns,
    .Rows = x.AsMarginal(),
    .Columns = y.AsMarginal(),
    .Settings = regularization,
    .CostScale = std::pow(Diameter(x, y), 2) };
}
}

Coupling SolveCross(KernelForm& form, const SharedSites& x, const SharedSites& y, Potential guess,
  const Regularization& regularization, const StoppingRule& rule, Sequel next)
{
  Backend& backend = form.Device;
  const auto toRows = form.SoftMin(x, y, guess.Slopes, regularization, Repeatedly);
  Potential f = toRows->ApplyWithSlopes(guess.Values);
  const auto toColumns = form.SoftMin(y, x, f.Slopes, regularization, Repeatedly);
  const auto hessian = form.Hessian(x, y, f.Slopes, guess.Slopes, regularization);
  EntropicProblem problem = Between(*x, *y, *toRows, *toColumns, regularization);
  problem.Hessian = hessian.get();
  const DualSolution dual =
    SolveSemiDual(backend, problem, std::move(guess.Values), rule, std::move(f.Values));

  auto rows = std::make_shared<Potential>(toRows->ApplyWithSlopes(dual.G));
  auto columns = std::make_shared<Potential>(toColumns->ApplyWithSlopes(rows->Values));
  const Later<double> transformed = next == Sequel::None
    ? 0.0
    : TransformedTerm(backend, *toRows, *x, columns->Values, regularization) +
      CTransformTerm(backend, y->AsMarginal(), columns->Values, regularization);
  return { .X = x,
    .Y = y,
    .F = rows,
    .G = columns,
    .Value = dual.Value,
    .Residual = dual.Residual,
    .Iterations = dual.Iterations,
    .Converged = dual.Converged,
    .TransformedValue = transformed,
    .Bound = dual.Bound };
}

Coupling SolveCross(Backend& backend, const SharedSites& x, const SharedSites& y, Potential guess,
  const Regularization& regularization, const StoppingRule& rule)
{
  KernelForm tilePairs(backend);
  return SolveCross(tilePairs, x, y, std::move(guess), regularization, rule, Sequel::None);
}

Coupling SolveSelf(KernelForm& form, const SharedSites& x, Potential guess,
  const Regularization& regularization, double tolerance, Sequel next)
{
  Backend& backend = form.Device;
  const auto toSelf = form.SoftMin(x, x, {}, regularization, Repeatedly);
  const Marginal side = x->AsMarginal();
  const DualSolution dual =
    SolveSymmetric(backend, *toSelf, side, regularization, std::move(guess.Values), tolerance);

  auto f = std::make_shared<Potential>(toSelf->ApplyWithSlopes(dual.G));
  const Later<double> value = CTransformTerm(backend, side, f->Values, regularization) +
    DualTerm(backend, side, dual.G, regularization.Softness);
  return { .X = x,
    .Y = x,
    .F = f,
    .G = f,
    .Value = value,
    .Residual = dual.Residual,
    .Iterations = dual.Iterations,
    .Converged = dual.Converged,
    .TransformedValue = next == Sequel::None
      ? 0.0
      : 2 * TransformedTerm(backend, *toSelf, *x, f->Values, regularization) };
}

Coupling Refine(Backend& backend, const Coupling& coarse, const SharedSites& x,
  const SharedSites& y, const Regularization& regularization)
{
  if (x == coarse.X && y == coarse.Y)
  {
    return coarse;
  }
  const Context::Scope scope(backend.Host(), x->Held);
  Coupling fine = coarse;
  fine.X = x;
  fine.Y = y;
  fine.F = std::make_shared<Potential>(Extend(backend, *x, *coarse.Y, *coarse.G, regularization));
  fine.G = x == y && coarse.X == coarse.Y
    ? fine.F
    : std::make_shared<Potential>(Extend(backend, *y, *coarse.X, *coarse.F, regularization));
  fine.TransformedValue = CTransformTerm(backend, x->AsMarginal(), fine.F->Values, regularization) +
    CTransformTerm(backend, y->AsMarginal(), fine.G->Values, regularization);
  fine.Value = coarse.Value + (fine.TransformedValue + -1 * coarse.TransformedValue);
  return fine;
}

Coupling FromFirstRank(
  Communicator& ranks, Coupling plan, const SharedSites& x, const SharedSites& y)
{
  Backend& device = x->Device;
  const auto share = [&](const std::shared_ptr<const Potential>& own)
  {
    std::vector<double> values = own ? device.Download(own->Values) : std::vector<double>();
    std::vector<double> slopes = own ? device.Download(own->Slopes) : std::vector<double>();
    TakeFromFirst(&ranks, true, values, slopes);
    return std::make_shared<Potential>(device.Upload(values), device.Upload(slopes));
  };
  double value = *plan.Value;
  double transformed = *plan.TransformedValue;
  TakeFromFirst(
    &ranks, true, value, transformed, plan.Residual, plan.Iterations, plan.Converged, plan.Bound);
  plan.X = x;
  plan.Y = y;
  plan.F = share(plan.F);
  plan.G = x == y ? plan.F : share(plan.G);
  plan.Value = value;
  plan.TransformedValue = transformed;
  return plan;
}

double SymmetricValue(
  Backend& backend, const Coupling& coupling, const Regularization& regularization)
{
  const Later<double> terms =
    DualTerm(backend, coupling.X->AsMarginal(), coupling.F->Values, regularization.Softness) +
    DualTerm(backend, coupling.Y->AsMarginal(), coupling.G->Values, regularization.Softness);
  const double surplus = regularization.Softness > 0 ? coupling.X->Mass - coupling.Y->Mass : 0;
  return (1 + regularization.Epsilon * regularization.Softness / 2) * *terms +
    regularization.Epsilon * surplus / 2;
}

double MarginalError(Backend& backend, const Sites& x, const Sites& y, const Potential& g,
  const Regularization& regularization)
{
  TiledSoftMin toRows(backend, x, y, {}, regularization);
  TiledSoftMin toColumns(backend, y, x, {}, regularization);
  return MarginalError(backend, Between(x, y, toRows, toColumns, regularization), g.Values);
}

}
