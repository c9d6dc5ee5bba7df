// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Transport/Annealing.h"

namespace monge
{
Potential Anneal(Backend& backend, Pyramid& x, Pyramid& y, const Sites& onto,
  const AnnealingOptions& options, int& iterations)
{
  // Plain iterations converge at once where the blur is a third of the clouds, or of the reach.
  const double blur = std::sqrt(options.Goal.Epsilon);
  const double span =
    std::min(Diameter(*x.Finest(), *y.Finest()), 3 / std::sqrt(options.Goal.Softness));
  int rungs = 0;
  while (std::ldexp(3 * blur, rungs + 1) < span)
  {
    ++rungs;
    x.Level(rungs + 1); // Finest first, so that each is gathered from the one before.
    y.Level(rungs + 1);
  }

  Potential guess{ backend.Zeros(rungs > 0 ? y.Level(rungs + 1)->Size() : onto.Size()), {} };
  for (int rung = rungs; rung > 0; --rung)
  {
    backend.Host().Progress(std::ldexp(1.0, -rung));
    const SharedSites rows = x.Level(rung + 1);
    const SharedSites columns = y.Level(rung + 1);
    // Small rungs are cheap to solve well, and only they can move mass between far clusters fast.
    const bool small = 1.0 * rows->Size() * columns->Size() < 1e5;
    const double tolerance = options.Tolerance * (small ? 0.1 : 10);
    Entropy entropy = options.Goal;
    entropy.Epsilon = std::ldexp(entropy.Epsilon, 2 * rung);
    entropy.Accuracy = tolerance / 10;
    entropy.Single = UseSingle(options.PairTerms, *rows, *columns, entropy.Epsilon, tolerance / 5);
    const Coupling solved = SolveAcross(backend, rows, columns, std::move(guess), entropy,
      { [=](double /*value*/) { return tolerance; }, options.MaximumIterations });
    iterations += solved.Iterations;

    const Sites& next = rung > 1 ? *y.Level(rung) : onto;
    guess = &next == columns.get() ? Potential{ backend.Copy(solved.G->Values), solved.G->Slopes }
                                   : Extend(backend, next, *rows, *solved.F, entropy);
  }
  return guess;
}
}
