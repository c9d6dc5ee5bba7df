// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/ResidentMeasure.h"
#include "Spatial/KernelSplit.h"

#include <optional>

namespace monge
{
/// Signed charges in a back end's memory: those of one measure, less those of another.
struct Charges
{
  Charges(Backend& backend, const ResidentMeasure& positive, const ResidentMeasure& negative);

  /// In three dimensions, or in their own.
  PointsView View(int axes = 3) const { return { this->Values.Data(), this->Count, axes }; }
  const double* Weights() const { return this->View().Axis(3); }

  int Count;
  int Dimension;
  Vector Values;
  Later<Totals> Survey; ///< See SurveyCharges.
};

/// A kernel's sums over a cloud, at its own points.
struct CloudSums
{
  double Energy = 0;   ///< sum_ij q_i q_j k(x_i, x_j)
  SharedVector Forces; ///< Minus the gradient of sum_j q_j k(x, x_j), at the first points.
};

struct MultilevelOptions
{
  RadialKernel Kernel;
  SplitAccuracy Accuracy;
  bool Single = false;  ///< Near pairs in float. The lattices are always in double.
  std::size_t Rows = 0; ///< How many of the points get Forces.
};

/// The sums in time linear in the points, in two or three dimensions. The charges sum to 0.
///
/// This is multilevel summation on B-splines (Hardy, Wolff, Xia, Schulten and Skeel), made adaptive
/// as Jiang and Greengard's DMK is. The KernelSplit's Gaussians are convolved axis by axis, on
/// lattices that exist only where an Octree has boxes. Two points meet through the lattices down to
/// the coarser of their leaves, and directly for the rest of the kernel, which is short.
///
/// Charges that are Spread should lie in a compact region for each rank. Each spreads its own, and
/// takes the others' bricks and points around them.
///
/// Gives nothing if the cloud is out of all proportion to the kernel's scale.
std::optional<CloudSums> MultilevelSums(
  Backend& backend, const Charges& cloud, const MultilevelOptions& options);
}
