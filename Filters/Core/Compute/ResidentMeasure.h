// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Measure.h"
#include "Compute/Backend.h"
#include "Compute/Steps/Measures.h"

namespace monge
{
/// A measure in a back end's memory, in its own order. Copies share their points. If it is
/// Spread, these are a rank's part, which may be empty; Mass and HasMassless are of the whole.
struct ResidentMeasure
{
  SharedVector Positions; ///< Point after point.
  SharedVector Weights;
  int Axes = 0;
  double Mass = 0;
  bool HasMassless = false; ///< If not, all weights are positive.
  int Anchor = 0;           ///< A point with mass. Sums of offsets from it keep a pile exact.

  /// Its faces and normals, on the host, for a loss that asks for them. The rest of this is empty.
  std::shared_ptr<const Measure> Surface;

  int Size() const { return static_cast<int>(this->Weights.Size()); }
  int Dimension() const { return this->Axes; }

  MeasureView View() const
  {
    return { this->Positions.Data(), this->Weights.Data(), this->Size(), this->Axes };
  }
};

/// For a measure that is known to be valid, and that outlives the result. Its surface is left out.
ResidentMeasure Share(Backend& backend, const Measure& measure);

Measure Download(Backend& backend, const ResidentMeasure& measure);

/// Of vectors that lie point after point.
Points Download(Backend& backend, const SharedVector& vectors, int dimension);

///@{
/// As those of a Measure.
Later<std::vector<double>> Centroid(Backend& backend, const ResidentMeasure& measure);
double Extent(Backend& backend, const ResidentMeasure& measure);
Buffer<int> Support(Backend& backend, const ResidentMeasure& measure);
///@}

/// Without the points that have no mass.
ResidentMeasure Massive(Backend& backend, const ResidentMeasure& measure);

/// Some of the points, on the host.
Measure Subset(Backend& backend, const ResidentMeasure& measure, const std::vector<int>& indices);

/// At most so many of the points, picked as Strided does, on the host of each rank.
Measure Strided(Backend& backend, const ResidentMeasure& measure, std::size_t most);

/// All the parts of a measure that is Spread, rank after rank.
ResidentMeasure Joined(Backend& backend, const ResidentMeasure& measure);

/// Some of the vectors, which lie point after point.
SharedVector Subset(
  Backend& backend, const SharedVector& vectors, int dimension, const Buffer<int>& indices);

/// Points of equal weights that sum to 1.
ResidentMeasure Uniform(Backend& backend, SharedVector positions, int dimension);

/// See MapPoints. `faults` receives its count.
SharedVector Mapped(Backend& backend, op::MapPoints map, Later<Totals>* faults = nullptr);

/// The shift may be empty.
ResidentMeasure Translated(
  Backend& backend, ResidentMeasure measure, const std::vector<double>& shift);

/// The items at which the running sum of some weights passes each of the `shares` of their total.
/// If they are Spread, each rank gets those that are its own.
Buffer<int> PickByWeight(
  Backend& backend, const double* weights, int count, const std::vector<double>& shares);
}
