// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Spatial/Cloud.h"
#include "Spatial/TilePairs.h"

namespace monge
{
/// The results of a KernelSumJob, in the order of its rows.
struct KernelSums
{
  Vector Values;
  Vector Forces; ///< By axis, if they were asked for.
};

struct SumOptions
{
  RadialKernel Kernel;
  bool Single = false;
  bool WithForces = true;
};

/// Over the pairs of a list.
KernelSums SumPairs(Backend& backend, const PointsView& rows, const PointsView& columns,
  const double* charges, const TilePairs& pairs, const SumOptions& options);

/// Over all pairs. The columns' weights are their charges.
KernelSums DenseSums(
  Backend& backend, const Cloud& rows, const Cloud& columns, const SumOptions& options);

/// The sum of some values times the cloud's weights.
Later<double> Integral(const Cloud& cloud, const Vector& values);

/// sum_ij q_i q_j k(x_i, x_j), from half of the pairs.
double DenseEnergy(Backend& backend, const Cloud& cloud, SumOptions options);
}
