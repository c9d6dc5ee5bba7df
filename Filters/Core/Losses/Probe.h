// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Report.h"
#include "Compute/ResidentMeasure.h"

namespace monge
{
/// A few of a cloud's points, at which a fast velocity is checked against the exact one. Half are
/// drawn by number and half by mass, and the error is the larger of the two that they show.
struct Probe
{
  static constexpr std::size_t Size = 256;
  /// The bound on an error is this many times what the probe shows, which is only a sample.
  static constexpr double Margin = 3;

  /// Draws one point from each of many stretches. `size` is even.
  Probe(Backend& backend, const ResidentMeasure& measure, std::size_t size = Size);

  /// Of vectors at all the measure's points, those at the probe's.
  Points Pick(Backend& backend, const SharedVector& vectors) const;

  /// The RMS of vectors at the probe's points: the smaller of its halves'.
  static double Rms(const Points& vectors);

  /// The RMS error of vectors at the probe's points, over the RMS of the exact ones plus `least`.
  static double Error(const Points& found, const Points& exact, double least);

  /// Records Converged, EstimatedError and VelocityErrorBound, and warns if that is over the
  /// tolerance.
  static void Certify(double error, double tolerance, bool single, Report& report);

  ResidentMeasure Sample; ///< With equal weights. Each rank has it Whole.

private:
  Buffer<int> Ids; ///< Of this rank's points.
  int ByNumber;    ///< So many of those are in the first half.
};
}
