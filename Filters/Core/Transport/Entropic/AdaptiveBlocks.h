// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Steps/BlockErrors.h"
#include "Transport/Entropic/Blocks.h"

namespace monge
{
/// One side's blocks, with an estimate of the error that each leaves in the velocity. Errors are
/// squared and weighted by mass, so they add up. Vectors are stored by axis, in the trees' orders.
class AdaptiveBlocks
{
public:
  /// A target's errors count as the source feels them, whose lightest point weighs `receiver`.
  AdaptiveBlocks(std::shared_ptr<const Blocks> blocks, double blur, double receiver = 0);

  const Blocks& Current() const { return *this->Now; }
  const SharedSites& StandIns() const { return this->Now->StandIns(); }

  /// Moves on to blocks that were split from the current ones.
  void Adopt(std::shared_ptr<const Blocks> finer);

  /// Estimates the errors from the change that solving on the current blocks made to the velocity
  /// at their stand-ins. Returns the total.
  Later<double> Compare(const SharedVector& before, const SharedVector& after);

  /// Looks for blocks through which the plan tears, sending neighbours far apart, by comparing the
  /// slopes of the potential at the stand-ins and at the points. Returns the total error.
  Later<double> FindTears(
    const SharedVector& atStandIns, const Sites& points, const SharedVector& atPoints);

  /// Multiplies the errors, which a measurement has shown to be too low.
  void Raise(double factor);

  /// Gives each block the larger of its error and its twin's, so that clouds which coincide are
  /// split alike. It does nothing unless they have as many blocks.
  void ShareErrors(AdaptiveBlocks& twin);

  /// The error of the blocks that can still be split, after FindTears.
  double Unresolved() const { return this->Total->Sum[1]; }

  /// Splits the worst blocks, until the errors of the others are within `allowance`. Returns false,
  /// and does nothing, if there is none to split.
  bool Refine(Backend& backend, double allowance);

private:
  op::ErrorsView View() const;

  std::shared_ptr<const Blocks> Now;
  double Blur;
  double Receiver;
  Buffer<op::BlockError> Errors;
  Later<Totals> Total; ///< See TotalErrors.
};
}
