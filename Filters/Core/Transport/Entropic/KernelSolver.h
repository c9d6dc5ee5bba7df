// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/Sharpness.h"
#include "Transport/Entropic/SparseKernel.h"
#include "Transport/Plan.h"

namespace monge
{
/// Solves one entropic plan between clouds that no tree can prune, with few passes over all pairs.
///
/// A wide plan is solved on its StoredKernel, if that fits. Any other takes rounds: the sums over
/// all pairs check it, and a SparseKernel made there is solved for the next step. If rounds stall,
/// the solve goes on with all pairs. Either way, the Residual is that of all pairs. Those kernels
/// are the host's, so a GPU takes all pairs throughout, as matrix products.
class KernelSolver
{
public:
  /// All weights are positive. If `x` and `y` are one object, the solve is symmetric. The arguments
  /// must outlive it.
  KernelSolver(
    Backend& backend, const Sites& x, const Sites& y, const Regularization& regularization);

  /// `g` is the start on the columns. A symmetric solve has a Value too. `rows`, if given, receives
  /// the c-transform of the solution, with its slopes.
  DualSolution Solve(Vector g, double tolerance, int maximumIterations, Potential* rows = nullptr);

  /// The entries of the solution `g` that matter to a row or a column at that tolerance, with the
  /// points numbered as their measures were.
  std::vector<PlanEntry> Entries(const Vector& g, double tolerance);

private:
  struct Checked
  {
    DualSolution Dual;
    CheckedSide Rows;
    CheckedSide Columns;
    std::optional<Potential> WithSlopes;
  };

  bool IsSymmetric() const { return &this->X == &this->Y; }
  const CheckedSide& ColumnsOf(const Checked& plan) const
  {
    return this->IsSymmetric() ? plan.Rows : plan.Columns;
  }
  EntropicProblem ProblemOn(SoftMinOperator& toRows, SoftMinOperator& toColumns) const;
  double SymmetricValueOf(const Vector& g, Vector soft) const;
  Checked Check(Vector g, bool withSlopes);
  DualSolution Solve(const EntropicProblem& problem, Vector g, double tolerance, int iterations);
  DualSolution SolveDensely(Vector g, double tolerance, int maximumIterations);
  DualSolution SolveInRounds(
    Vector g, double tolerance, int maximumIterations, bool withSlopes, bool seemsSolved);
  bool IsWide(const Sharpness& rows, double tolerance) const;
  /// False if a stored kernel would be quicker.
  bool UpdateSupport(const Checked& plan, double tolerance);
  double SlopeAlong(const Checked& plan, const std::vector<double>& step) const;

  Backend& Device;
  const Sites& X;
  const Sites& Y;
  Regularization Settings;
  double CostScale = 0;
  PlanSupport Support;
  double Tail = 0;                 ///< The share of the mass that it lacked in the last round.
  double Depth = 0;                ///< Of the support, in units of eps.
  std::vector<double> SupportedAt; ///< The potential at which it was found.
  std::optional<Checked> Solution; ///< If the last solve ended with a check.
};

/// The c-transform of `g` at the rows, over all pairs.
Vector DenseTransform(Backend& backend, const Sites& rows, const Sites& columns, const Vector& g,
  const Regularization& regularization);
}
