// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Entropic/MultiscaleSinkhorn.h"

namespace monge
{
/// Solves the plans of a Sinkhorn divergence to a fixed target above three dimensions, where trees
/// prune little and blocks hold one point each. Each plan is a KernelSolver's.
///
/// The cross plan starts from the last source's; or from the target's own, if the clouds are a
/// shift apart; or else by epsilon-scaling, on samples that grow as the plan sharpens.
class HighDimensionalSinkhorn
{
public:
  HighDimensionalSinkhorn(Backend& backend, const ResidentMeasure& target, Precision precision,
    const SinkhornOptions& options);

  SinkhornSolution Solve(const ResidentMeasure& source);

private:
  /// To ever tighter tolerances, until the cross plan's Bound, which covers all three, will do.
  void SolvePlans(Divergence& plans);
  /// `plan` holds the start as G, and receives the solution. `withSlopes` is for its F.
  void SolvePlan(Coupling& plan, double tolerance, bool withSlopes);
  Vector FirstGuess(const Divergence& plans);
  std::optional<Vector> GuessCoincidence(const Divergence& plans);
  Vector ScaleEpsilon(const SharedSites& x);

  Backend& Device;
  SinkhornOptions Options;
  Precision Wanted;
  Regularization Settings;
  SharedSites Target;
  std::vector<double> TargetCentroid;
  Promise Goal;
  bool FloatHasFailed = false;
  int Iterations = 0;
  WarmStart History;
  Coupling TargetSelf;
};
}
