// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Sinkhorn.h"
#include "Losses/Transport/Divergence.h"
#include "Losses/Transport/Pyramid.h"
#include "Losses/Transport/WarmStart.h"

namespace monge
{
struct SinkhornSolution
{
  Divergence OnPoints; ///< Its rows are all the source's points, massless ones too.
  Entropy Settings;
  Report Details;
};

/// Solves the plans of a Sinkhorn divergence to a fixed target, coarse to fine.
///
/// Detail finer than the blur hardly matters, so large clouds are solved on cells, and the
/// potentials extended to the points. The cells start two blurs wide, and halve until that no
/// longer changes the loss or the velocity, or until they are the points themselves.
class SinkhornSolver
{
public:
  SinkhornSolver(
    Backend& backend, const Measure& target, Precision precision, const SinkhornOptions& options);

  SinkhornSolution Solve(const Measure& source);

private:
  /// Empty if float has turned out too coarse.
  std::optional<SinkhornSolution> SolveLevels(Pyramid& source);
  std::optional<Divergence> SolveLevel(
    Pyramid& source, int level, const Divergence* guess, const Entropy& entropy);
  const Coupling& TargetOnPoints(int level, const Entropy& entropy);
  bool Agree(const Divergence& coarse, const Divergence& fine, const Entropy& entropy) const;
  double ToleranceAt(double divergence) const;
  void SetPrecision(bool single);

  Backend& Device;
  SinkhornOptions Options;
  Precision Wanted;
  Pyramid Target;
  double TargetExtent;
  double TargetMass;
  bool Single = false;
  bool NeedsDouble = false;
  int Iterations = 0;
  WarmStart History;
  std::map<int, Coupling> TargetWithin; ///< By level.
  std::optional<std::pair<int, Coupling>> TargetExtended;
};
}
