// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Transport/Pyramid.h"

namespace monge
{
struct AnnealingOptions
{
  Entropy Goal; ///< Its Single is ignored. Its blur is the unit of both pyramids.
  Precision PairTerms = Precision::Automatic;
  double Tolerance = 1e-4;
  int MaximumIterations = 0;
};

/// A start for SolveAcross at `onto`, found by solving down a ladder of blurs that halve, each on
/// cells twice as wide as the blur. Adds its work to `iterations`.
Potential Anneal(Backend& backend, Pyramid& x, Pyramid& y, const Sites& onto,
  const AnnealingOptions& options, int& iterations);
}
