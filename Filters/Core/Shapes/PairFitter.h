// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"
#include "Compute/Steps/Turns.h"
#include "Shapes/ShapeSamples.h"

namespace monge
{
/// One shape turned onto another.
struct PairFit
{
  int First = 0;
  int Second = 0;
  Matrix3 Rotation = Matrix3::Identity(); ///< Of the first.
  /// The Sinkhorn divergence at the cost of a ShapeMatchJob: a squared distance.
  double Cost = HUGE_VAL;

  /// All but the shapes' numbers, which every rank has.
  void Serialize(Archive& archive)
  {
    archive(this->Cost);
    archive.Array(this->Rotation.data(), 9);
  }
};

/// Between the host's rotations and the back end's, which are in float.
void StoreRotation(const Matrix3& rotation, float* rows);
Matrix3 LoadRotation(const float* rows);

/// Fits many pairs of a collection at once, by turns of transport and rotation.
class PairFitter
{
public:
  /// No shape has more than `count` samples, which is at most ShapeCapacity.
  PairFitter(Backend& backend, const std::vector<ShapeSamples>& shapes, int count);

  /// Takes at most `rounds` turns from each pair's rotation, and keeps the best. A rotation keeps
  /// its handedness. One round only measures the cost.
  void Improve(std::vector<PairFit>& fits, int rounds, double tolerance) const;

  /// The same in the back end's memory, for this rank alone. Match k has Slot k, or is skipped.
  Buffer<op::BestTurn> Improve(
    const Buffer<ShapeMatch>& matches, int rounds, double tolerance) const;

  /// The potential on each pair's second shape, at its rotation.
  Points Potentials(const std::vector<PairFit>& fits) const;

  Context& Host() const { return this->Device.Host(); }

  Backend& Device;

private:
  Buffer<ShapeMatchResult> Solve(
    const Buffer<ShapeMatch>& matches, Vector& potentials, double tolerance) const;
  void ImproveBatch(const std::vector<PairFit*>& fits, int rounds, double tolerance) const;

  int Size;
  double Epsilon;
  Buffer<float> Shapes;
  Vector OwnValues;
};
}
