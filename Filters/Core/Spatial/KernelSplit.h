// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/LatticeJobs.h"

#include <vector>

namespace monge
{
struct SplitAccuracy
{
  double Relative = 1e-4; ///< Of the forces that the lattices carry.
  /// The force of one unit charge that may be dropped, times the kernel's scale.
  double Negligible = 1e-4;
};

/// A kernel as a sum of Gaussians, by the trapezoid rule on its Laplace transform. Each level has
/// those of one octave, and a lattice that resolves them. Level 0's spacing is the kernel's scale
/// over Oversampling, and each next level's is half. The energy kernel is split up to a constant.
class KernelSplit
{
public:
  /// Levels whose Gaussians are far wider than `diameter` are left out.
  KernelSplit(const RadialKernel& kernel, const SplitAccuracy& accuracy, double diameter);

  double Spacing(int level) const;

  /// The coarsest level that has Gaussians.
  int FirstLevel() const { return this->First; }

  /// The weights of a level's Gaussians, which may be 0.
  std::vector<double> Weights(int level) const;

  /// What the levels up to this one leave of the kernel. Its Cutoff is 0 if that is nothing.
  lattice::ResidualKernel Residual(int level) const;

  /// For each Gaussian of a level: the convolution along one axis, from its middle on, that turns
  /// charges on the B-splines into the coefficients of their field.
  std::vector<std::vector<double>> Stencils;

private:
  /// Of Gaussian k of a level, in units of the kernel's scale.
  double Width(int level, int k) const;
  double Weight(int level, int k) const;

  RadialKernel Kernel;
  SplitAccuracy Accuracy;
  double Oversampling; ///< A level's narrowest Gaussian, in its spacings.
  int PerLevel;
  int First = 0;
};
}
