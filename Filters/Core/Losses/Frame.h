// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/ResidentMeasure.h"

#include <optional>

namespace monge
{
enum class Lengths
{
  Relative, ///< Fractions of the target's Extent.
  Absolute
};

struct FrameOptions
{
  Lengths LengthsAre = Lengths::Absolute;
  bool Flattens = false;      ///< All points share their third coordinate.
  std::optional<double> Size; ///< The unit of relative lengths, in place of the target's Extent.
};

/// The coordinates that losses work in: centered on the target, in the unit of lengths, and with
/// no third axis if all points share it.
class Frame
{
public:
  Frame() = default;
  Frame(Backend& backend, const ResidentMeasure& source, const ResidentMeasure& target,
    const FrameOptions& options);

  /// One frame unit, in the data's units.
  double Unit() const { return this->Scale; }
  int Dimension() const { return this->Axes; }
  int DataDimension() const { return static_cast<int>(this->Origin.Size()); }

  ///@{
  /// Sum[0] of `faults` counts the coordinates that come out unusable.
  SharedVector ToFrame(const SharedVector& points, Later<Totals>* faults = nullptr) const;

  /// Velocities or displacements, back in the data's units and dimension.
  SharedVector VectorsToData(const SharedVector& vectors, Later<Totals>* faults = nullptr) const;
  ///@}

private:
  Backend* Device = nullptr;
  SharedVector Origin;
  double Scale = 1;
  int Axes = 0;
};
}
