// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/AxisSumJob.h"
#include "Fields/GridWindow.h"
#include "Transport/SoftMinOperator.h"

namespace monge
{
/// The Gaussian kernel between the nodes of a regular grid, which is a product over the axes
/// (Solomon et al., convolutional Wasserstein distances). No pair is cut off by its distance.
///
/// On slabs, the pass across them transposes: each rank takes some whole lines, and gives them
/// back.
class SeparableKernel
{
public:
  /// Throws InvalidInput if the grid is too many blurs wide for the exponents.
  SeparableKernel(Backend& backend, const RegularGrid& grid, double epsilon);

  /// As SoftMinOperator::Apply, for columns with these weights. `out` may be `g`.
  void SoftMin(const double* weights, const Vector& g, Vector& out);

  /// Adds `factor` times the mean offset from each node to its partners, in cells. Each active
  /// axis has a buffer.
  void AddMeanOffsets(
    const double* weights, const Vector& g, float factor, std::array<Buffer<float>, 3>& offsets);

private:
  struct Numbers
  {
    Buffer<float> Mantissas;
    Buffer<int> Exponents;

    ScaledFloats View() const { return { this->Mantissas.Data(), this->Exponents.Data() }; }
  };

  struct AxisKernel
  {
    Numbers Entries;
    Buffer<float> Moments; ///< The mantissas times the offset.
  };

  /// Leaves the sums in Sums. The terms are weighted by their offset along `momentAxis`, if any.
  void Convolve(const double* weights, const Vector& g, int momentAxis = -1);

  void SumAlong(int axis, bool withMoments, std::size_t count);
  void Transpose(const GridWindow& window);

  Backend& Device;
  RegularGrid Grid;
  double Epsilon;
  std::array<AxisKernel, 3> Axes;
  Numbers Sums;
  Numbers Spare;
  Buffer<Totals> Top;
  std::unique_ptr<GridWindow> ToLines;
  std::unique_ptr<GridWindow> ToSlabs;
};

/// The form of the soft-minimum for fields.
class SeparableSoftMin final : public SoftMinOperator
{
public:
  SeparableSoftMin(SeparableKernel& kernel, const double* weights)
    : Kernel(kernel)
    , Weights(weights)
  {
  }

  void Apply(const Vector& g, Vector& out) override { this->Kernel.SoftMin(this->Weights, g, out); }

private:
  SeparableKernel& Kernel;
  const double* Weights;
};
}
