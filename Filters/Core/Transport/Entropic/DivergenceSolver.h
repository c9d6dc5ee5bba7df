// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/Promise.h"
#include "Transport/Entropic/WarmStart.h"

namespace monge
{
/// Solves the three plans of a Sinkhorn divergence on given sites, to its share of a Promise, for
/// one source after another. It starts with sums that are quick, and in float where they can be.
class DivergenceSolver
{
public:
  /// Thrown when quick sums have turned out too coarse. Sharpen, and start again.
  struct NeedsSharpSums
  {
  };

  struct Task
  {
    KernelForm& Form;
    SharedSites X;
    SharedSites Y;
    const Divergence* Guess = nullptr; ///< On the same sites.
    bool YLasts = false;               ///< It comes again with the next source, in the same form.
    bool IsRough = false;              ///< It only leads to the next task.
    Sequel Next = Sequel::None;
    /// Of the promise. A solve on the points themselves has that which stand-ins would take.
    double Share = Promise::SolverShare;
  };

  DivergenceSolver(Backend& backend, const ResidentMeasure& target, Precision precision,
    const SinkhornOptions& options);

  /// Starts on a source that has been moved by `shift`, given as a measure and as sites.
  void Follow(
    const ResidentMeasure& source, Translation shift, const Sites& sites, const Sites& target);

  /// Takes sums in double with hardly any pruning from now on. False if that changes nothing.
  bool Sharpen();

  /// The cross plan's Bound covers all three. Sites that are Whole are solved by all ranks
  /// together, or by the first if they do not round alike.
  Divergence Solve(const Task& task);

  /// The SizeOf the last solution.
  const Shortfall& Size() const { return *this->LastSize; }

  /// Whether the target's own potential has solved every cross plan so far.
  bool CloudsCoincide() const { return this->Coincide; }

  const Regularization& Settings() const { return this->Current; }
  const Promise& Promised() const { return this->Goal; }
  int Iterations() const { return this->Count; }

private:
  bool MaySharpen() const { return !this->IsSharp && this->Wanted != Precision::Single; }
  Divergence SolveHere(const Task& task);
  Divergence SolveOnFirst(Communicator& ranks, const Task& task);
  double Rounding(const Task& task) const;
  /// The self terms, for a divergence of about that size.
  Divergence SolveWithin(const Task& task, const Later<Shortfall>& size);
  Coupling SolveAcross(
    const Task& task, const Divergence& selves, Potential start, double square, int iterations);
  Coupling SolveFromScratch(const Task& task, const Divergence& selves);

  Backend& Device;
  SinkhornOptions Options;
  Precision Wanted;
  Promise Goal;
  Regularization Current;
  bool IsSharp = false;
  bool Coincide = false;
  Translation Shift;
  int Count = 0;
  Later<Shortfall> LastSize;
  WarmStart History;
  std::map<const Sites*, Coupling> TargetSolved;
};
}
