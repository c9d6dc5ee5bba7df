// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Transport/Coupling.h"

namespace monge
{
struct AnnealingOptions
{
  Entropy Goal; ///< Only its blur and softness count.
  Precision PairTerms = Precision::Automatic;
  double Tolerance = 1e-4;
  int MaximumIterations = 0;
};

/// A start for SolveAcross, found by solving down a ladder of blurs that halve, each on the
/// centroids of cells twice as wide as the blur. Adds its work to `iterations`.
Potential Anneal(Backend& backend, const SharedSites& x, const SharedSites& y,
  const AnnealingOptions& options, int& iterations);
}
