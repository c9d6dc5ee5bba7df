// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Transport/Coupling.h"

#include "Compute/Ascent.h"

#include <algorithm>
#include <utility>

namespace monge
{
namespace
{
double Earnings(Backend& backend, const Sites& sites, const Vector& potential, double softness)
{
  return backend
    .Run(step::Earnings{ potential.Data(), sites.Weights.Data(), softness }, sites.Size())
    .Sum[0];
}

/// What some sites add to the dual when their potential is the best answer to the other side's.
double BestEarnings(Backend& backend, const Sites& sites, const Vector& f, const Entropy& entropy)
{
  return Earnings(backend, sites, f, entropy.Softness) / entropy.Damping();
}

double AnswerEarnings(
  Backend& backend, SoftMinimum& toRows, const Sites& rows, const Vector& g, const Entropy& entropy)
{
  Vector f = backend.Allocate(rows.Size());
  toRows.Apply(g, f);
  backend.Combine(f, entropy.Damping(), f, 0, f);
  return BestEarnings(backend, rows, f, entropy);
}

/// Fills the sample's gradient, scaling and residual, given the soft-minimum at its sites.
void Weigh(
  Backend& backend, const Sites& sites, const Vector& soft, const Entropy& entropy, Sample& sample)
{
  const Totals mass = backend.Run(
    step::Balance{ sample.Gradient.Data(), sample.Scaling.Data(), sample.Position.Data(),
      soft.Data(), sites.Weights.Data(), entropy.Epsilon, entropy.Softness },
    sites.Size());
  // Clouds out of each other's reach exchange no mass, and no share of it is then of interest.
  sample.Residual = mass.Sum[0] / std::max(mass.Sum[1], 1e-12 * sites.Mass);
}
}

Coupling SolveAcross(Backend& backend, const SharedSites& x, const SharedSites& y, Potential guess,
  const Entropy& entropy, const StoppingRule& rule)
{
  SoftMinimum toRows(backend, *x, *y, guess.Slopes, entropy);
  Potential f = toRows.ApplyWithSlopes(guess.Values);
  SoftMinimum toColumns(backend, *y, *x, f.Slopes, entropy);
  Vector soft = backend.Allocate(y->Size());

  // The semi-dual: the dual as a function of g alone, with f the best answer to it.
  bool fIsCurrent = true;
  AscentProblem problem;
  problem.Evaluate = [&](Sample& sample)
  {
    if (!std::exchange(fIsCurrent, false))
    {
      toRows.Apply(sample.Position, f.Values);
      if (entropy.Softness > 0)
      {
        backend.Combine(f.Values, entropy.Damping(), f.Values, 0, f.Values);
      }
    }
    toColumns.Apply(f.Values, soft);
    Weigh(backend, *y, soft, entropy, sample);
    sample.Value = BestEarnings(backend, *x, f.Values, entropy) +
      Earnings(backend, *y, sample.Position, entropy.Softness);
  };
  problem.IsSolved = [&](const Sample& sample)
  { return sample.Residual <= rule.Tolerance(sample.Value); };
  problem.ValueRounding = x->Mass *
    (1e-14 * std::pow(Diameter(*x, *y), 2) +
      entropy.Epsilon * (entropy.Accuracy + (entropy.Single ? 1e-6 : 1e-14)));
  problem.MaximumEvaluations = rule.MaximumIterations;
  const AscentResult top = Ascend(backend, std::move(guess.Values), problem);

  auto rows = std::make_shared<Potential>(toRows.ApplyWithSlopes(top.Last.Position));
  auto columns = std::make_shared<Potential>(toColumns.ApplyWithSlopes(rows->Values));
  const double answers = AnswerEarnings(backend, toRows, *x, columns->Values, entropy) +
    BestEarnings(backend, *y, columns->Values, entropy);
  return { x, y, rows, columns, top.Last.Value, top.Last.Residual, top.Evaluations, top.Solved,
    answers };
}

Coupling SolveWithin(
  Backend& backend, const SharedSites& x, Potential guess, const Entropy& entropy, double tolerance)
{
  // The map's derivative has its spectrum in [-1, 0]. These relaxations are Chebyshev's for that
  // interval, and gain two digits in three steps. Each is below 1, so they converge from anywhere.
  constexpr double relaxations[] = { 0.5173, 0.6667, 0.9372 };
  constexpr int maximumIterations = 100;
  const std::size_t size = x->Size();
  SoftMinimum toSelf(backend, *x, *x, {}, entropy);
  Sample sample{ std::move(guess.Values), backend.Allocate(size), backend.Allocate(size) };
  Vector soft = backend.Allocate(size);
  int iterations = 0;
  do
  {
    toSelf.Apply(sample.Position, soft);
    Weigh(backend, *x, soft, entropy, sample);
    const double share = relaxations[iterations++ % 3];
    backend.Combine(sample.Position, 1 - share, sample.Position, share * entropy.Damping(), soft);
  } while (sample.Residual > tolerance && iterations < maximumIterations);

  auto f = std::make_shared<Potential>(toSelf.ApplyWithSlopes(sample.Position));
  const double value = BestEarnings(backend, *x, f->Values, entropy) +
    Earnings(backend, *x, sample.Position, entropy.Softness);
  return { x, x, f, f, value, sample.Residual, iterations, sample.Residual <= tolerance,
    2 * AnswerEarnings(backend, toSelf, *x, f->Values, entropy) };
}

Coupling Refine(Backend& backend, const Coupling& coarse, const SharedSites& x,
  const SharedSites& y, const Entropy& entropy)
{
  if (x == coarse.X && y == coarse.Y)
  {
    return coarse;
  }
  Coupling fine = coarse;
  fine.X = x;
  fine.Y = y;
  fine.F = std::make_shared<Potential>(Extend(backend, *x, *coarse.Y, *coarse.G, entropy));
  fine.G = x == y && coarse.X == coarse.Y
    ? fine.F
    : std::make_shared<Potential>(Extend(backend, *y, *coarse.X, *coarse.F, entropy));
  fine.Answers = BestEarnings(backend, *x, fine.F->Values, entropy) +
    BestEarnings(backend, *y, fine.G->Values, entropy);
  fine.Value += fine.Answers - coarse.Answers;
  return fine;
}

double SymmetricValue(Backend& backend, const Coupling& coupling, const Entropy& entropy)
{
  const double earnings = Earnings(backend, *coupling.X, coupling.F->Values, entropy.Softness) +
    Earnings(backend, *coupling.Y, coupling.G->Values, entropy.Softness);
  const double surplus = entropy.Softness > 0 ? coupling.X->Mass - coupling.Y->Mass : 0;
  return (1 + entropy.Epsilon * entropy.Softness / 2) * earnings + entropy.Epsilon * surplus / 2;
}

double Misplaced(
  Backend& backend, const Sites& x, const Sites& y, const Potential& g, const Entropy& entropy)
{
  Sample sample{ backend.Copy(g.Values), backend.Allocate(y.Size()), backend.Allocate(y.Size()) };
  Vector f = backend.Allocate(x.Size());
  Vector soft = backend.Allocate(y.Size());
  SoftMinimum(backend, x, y, {}, entropy).Apply(g.Values, f);
  backend.Combine(f, entropy.Damping(), f, 0, f);
  SoftMinimum(backend, y, x, {}, entropy).Apply(f, soft);
  Weigh(backend, y, soft, entropy, sample);
  return sample.Residual;
}

std::vector<double> Pulls(Backend& backend, const Coupling& coupling, const Entropy& entropy)
{
  std::vector<double> pulls = coupling.F->Slopes;
  std::vector<double> sent(coupling.X->Size(), 1.0);
  if (entropy.Softness > 0)
  {
    sent = backend.Download(coupling.F->Values);
    for (double& share : sent)
    {
      share = std::exp(-entropy.Softness * share) / entropy.Damping();
    }
  }
  for (std::size_t first = 0; first < pulls.size(); first += sent.size())
  {
    for (std::size_t i = 0; i < sent.size(); ++i)
    {
      pulls[first + i] *= -sent[i];
    }
  }
  return pulls;
}
}
