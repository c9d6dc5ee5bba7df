// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/KernelForm.h"

namespace monge
{
/// An entropic transport plan, a_i b_j exp((F_i + G_j - |x_i - y_j|^2 / 2) / eps), through its
/// potentials. Between a measure and itself, X and Y are one object, and so are F and G.
struct Coupling
{
  SharedSites X;
  SharedSites Y;
  std::shared_ptr<const Potential> F;
  std::shared_ptr<const Potential> G;
  Later<double> Value; ///< Of the dual, less eps mass(X) (mass(Y) - 1).
  double Residual = 0; ///< The share of the mass that is misplaced.
  int Iterations = 0;
  bool Converged = true;
  /// The dual terms of the c-transforms of G and of F. Refine measures its change from it.
  Later<double> TransformedValue;
  Shortfall Bound; ///< See DualSolution.
};

/// Whether a plan will go to Refine, and so needs its TransformedValue.
enum class Sequel
{
  None,
  Refine
};

/// Solves between two measures, from a guess at the potential on `y`.
Coupling SolveCross(KernelForm& form, const SharedSites& x, const SharedSites& y, Potential guess,
  const Regularization& regularization, const StoppingRule& rule, Sequel next);

/// The same over tile pairs, with no sequel.
Coupling SolveCross(Backend& backend, const SharedSites& x, const SharedSites& y, Potential guess,
  const Regularization& regularization, const StoppingRule& rule);

/// Solves between a measure and itself, which takes a few steps at any blur.
Coupling SolveSelf(KernelForm& form, const SharedSites& x, Potential guess,
  const Regularization& regularization, double tolerance, Sequel next);

/// Carries a solution to finer sites of the same two measures, without solving again. The value is
/// corrected to first order, which leaves an error of fourth order in the old sites' spacing.
Coupling Refine(Backend& backend, const Coupling& coarse, const SharedSites& x,
  const SharedSites& y, const Regularization& regularization);

/// The plan that the first rank has, between sites that all hold Whole.
Coupling FromFirstRank(
  Communicator& ranks, Coupling plan, const SharedSites& x, const SharedSites& y);

/// The dual's value by a formula that treats F and G alike, and holds once they have converged.
double SymmetricValue(
  Backend& backend, const Coupling& coupling, const Regularization& regularization);

/// The Residual of the plan that has potential `g` and the right mass in each row.
double MarginalError(Backend& backend, const Sites& x, const Sites& y, const Potential& g,
  const Regularization& regularization);

}
