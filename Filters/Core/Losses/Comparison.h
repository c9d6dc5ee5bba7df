// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Frame.h"
#include "Losses/Loss.h"

namespace monge
{
struct ComparisonOptions
{
  Lengths LengthsAre = Lengths::Relative;
  Precision PairTerms = Precision::Automatic;
  bool NormalizeWeights = true; ///< Only a loss that allows unequal masses can do without.
  /// Promises that a source in the target's plane stays there, as it does along a flow.
  bool StaysInPlane = true;
};

/// A loss between a source and a target in the data's own units: the way in to every loss. It
/// validates both, normalizes their masses, and converts to and from the loss's Frame.
class Comparison
{
public:
  /// Throws InvalidInput, naming "Input" or "Target". The back end must outlive it.
  Comparison(Backend& backend, const LossRecipe& recipe, const Measure& source,
    const Measure& target, const ComparisonOptions& options = {});

  /// The loss with the source's points at `positions`. Throws rather than return a NaN.
  Evaluation Evaluate(const Points& positions);

  const std::vector<double>& SourceWeights() const { return this->Weights; }

private:
  Backend& Device;
  Frame Coordinates;
  int LengthPower;
  std::vector<double> Weights;
  std::unique_ptr<Loss> Bound;
};
}
