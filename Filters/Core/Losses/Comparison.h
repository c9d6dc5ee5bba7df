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
  std::optional<double> Size; ///< The unit of relative lengths, in place of the target's size.
};

/// A loss between a source and a target in the data's own units: the way in to every loss. It
/// validates both, normalizes their masses, and converts to and from the loss's Frame.
///
/// The measures may be Spread, but for Transport, and for a loss that UsesSurfaces or PairsByIndex.
class Comparison
{
public:
  /// Throws InvalidInput, naming "Input" or "Target". The back end must outlive it.
  Comparison(Backend& backend, const LossRecipe& recipe, const Measure& source,
    const Measure& target, const ComparisonOptions& options = {});

  /// Takes another source of the same dimension, and keeps what is known of the target. Under
  /// StaysInPlane it must lie in the plane of the first, if that had one.
  void SetSource(const Measure& source);

  /// The loss with the source's points at `positions`. Throws rather than return a NaN. For a loss
  /// that UsesSurfaces, the source keeps its faces, but has only the normals that are given here.
  Evaluation Evaluate(const Points& positions, const Points& normals = {});

  /// The same for positions, and a velocity, that stay in the back end's memory.
  ResidentEvaluation Evaluate(const SharedVector& positions, const Points& normals = {});

  /// Where the mass goes from there, numbered as the measures were. Also reports MassShown, the
  /// share in the entries, and the shares UnmatchedMass and UnmatchedTargetMass. Throws
  /// InvalidInput unless the loss is a transport.
  Plan Transport(const Points& positions, PlanRequest request);

  std::vector<double> SourceWeights() const { return this->Device.Download(this->Source.Weights); }

private:
  ResidentMeasure SourceAt(const SharedVector& positions, const Points& normals) const;

  Backend& Device;
  Frame Coordinates;
  int LengthPower;
  bool IsDistance;
  bool UsesSurfaces;
  bool Normalizes;
  ResidentMeasure Source; ///< Without its positions.
  SharedVector TargetWeights;
  std::unique_ptr<Loss> Bound;
};
}
