// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Losses that need all the points, of measures that are Spread.

#include "Losses/Loss.h"

namespace monge
{
/// The whole measure on each rank. Throws InvalidInput if a loss on it would not fit.
ResidentMeasure Gather(Backend& backend, const ResidentMeasure& measure);

/// Evaluates a loss on the whole source, and gives each rank its own part of the velocity.
ResidentEvaluation EvaluateWhole(Backend& backend, const ResidentMeasure& source,
  const std::function<ResidentEvaluation(const ResidentMeasure& whole)>& evaluate);

/// As the recipe's Bind. A loss that cannot take its measures as they are held gets them whole.
std::unique_ptr<Loss> Bind(
  Backend& backend, const LossRecipe& recipe, const ResidentMeasure& target, Precision precision);
}
