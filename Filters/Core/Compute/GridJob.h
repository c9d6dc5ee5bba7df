// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The steps of a Gaussian sum through a sparse grid of quintic B-splines. A CPU's thread takes a
// whole item, and a GPU's block shares it out (see GridKernel.h). The grid is a set of bricks. A
// brick's points reach into the bricks above it, so they work on a patch, which is the brick with
// that margin. The last axis varies fastest.

#include "Compute/Step.h"

#include <cmath>
#include <cstddef>
#include <variant>

/// Keeps a short loop whole, so that it becomes one vector operation.
#ifdef __CUDACC__
#define MONGE_LANES
#else
#define MONGE_LANES _Pragma("GCC unroll 1")
#endif

namespace monge
{
/// In nodes.
constexpr int BrickSide = 8;
constexpr int SplineOrder = 6;
constexpr int PatchSide = BrickSide + SplineOrder - 1;
/// A spline's weights and a patch's rows are padded with zeros to fill whole vectors.
constexpr int SplineLanes = 8;
constexpr int PatchRow = BrickSide + SplineLanes;

MONGE_PORTABLE constexpr std::size_t Power(int side, int dimension)
{
  return dimension == 0 ? 1 : side * Power(side, dimension - 1);
}

MONGE_PORTABLE constexpr std::size_t PatchSize(int dimension)
{
  return PatchRow * Power(PatchSide, dimension - 1);
}

/// The weights of six nodes, and their derivatives, at `t` of the way from the third to the fourth.
struct QuinticSpline
{
  double Weights[SplineLanes];
  double Slopes[SplineLanes];

  MONGE_PORTABLE void At(double t)
  {
    constexpr double powers[SplineOrder][SplineLanes] = { { 1, 26, 66, 26, 1, 0 },
      { -5, -50, 0, 50, 5, 0 }, { 10, 20, -60, 20, 10, 0 }, { -10, 20, 0, -20, 10, 0 },
      { 5, -20, 30, -20, 5, 0 }, { -1, 5, -10, 10, -5, 1 } };
    MONGE_LANES
    for (int node = 0; node < SplineLanes; ++node)
    {
      double weight = powers[SplineOrder - 1][node] / 120;
      double slope = 0;
      for (int k = SplineOrder - 2; k >= 0; --k)
      {
        slope = slope * t + weight;
        weight = weight * t + powers[k][node] / 120;
      }
      this->Weights[node] = weight;
      this->Slopes[node] = slope;
    }
  }
};

/// The points of a cloud that lie on the grid, brick after brick.
struct GridPoints
{
  const int* Indices;   ///< In the cloud.
  const double* Places; ///< Point by point: its coordinates in its brick, in cells.

  /// Returns the place in the patch of the first node that point k reaches.
  template <int Dimension>
  MONGE_PORTABLE int Stencil(int k, QuinticSpline (&splines)[Dimension]) const
  {
    int first = 0;
    for (int d = 0; d < Dimension; ++d)
    {
      const double place = this->Places[static_cast<std::size_t>(k) * Dimension + d];
      const int cell = static_cast<int>(place);
      splines[d].At(place - cell);
      first = first * (d + 1 < Dimension ? PatchSide : PatchRow) + cell;
    }
    return first;
  }
};

/// Calls f(row of the brick, row of the patch, length) where a patch covers the brick that lies one
/// higher along each axis whose bit is set in `corner`. The last axis has the lowest bit.
template <int Dimension, class F>
MONGE_PORTABLE void ForOverlap(int corner, const F& f)
{
  constexpr int margin = PatchSide - BrickSide;
  const int high[3] = { corner >> 2 & 1, corner >> 1 & 1, corner & 1 };
  const int planes = Dimension == 2 ? 1 : BrickSide - high[0] * (BrickSide - margin);
  for (int a = 0; a < planes; ++a)
  {
    for (int b = 0; b < (high[1] != 0 ? margin : BrickSide); ++b)
    {
      f((a * BrickSide + b) * BrickSide,
        ((a + high[0] * BrickSide) * PatchSide + b + high[1] * BrickSide) * PatchRow +
          high[2] * BrickSide,
        high[2] != 0 ? margin : BrickSide);
    }
  }
}

namespace op
{
/// For each batch of one brick's points: spreads exp((Heights - Top) / Epsilon) on its own patch.
template <int Dimension>
struct Spread
{
  static constexpr int Grain = 4;
  GridPoints Points;
  const int* BatchStarts;
  const double* Heights;
  const Totals* Top; ///< Its High.
  double Epsilon;
  double* Patches;

  MONGE_PORTABLE double MassOf(int k) const
  {
    constexpr double least = -500; // Keeps slow subnormal numbers out of the products.
    return exp(
      Greater(least, (this->Heights[this->Points.Indices[k]] - this->Top->High) / this->Epsilon));
  }

  MONGE_PORTABLE void operator()(int batch) const
  {

    double* patch = this->Patches + batch * PatchSize(Dimension);
    for (std::size_t node = 0; node < PatchSize(Dimension); ++node)
    {
      patch[node] = 0;
    }
    for (int k = this->BatchStarts[batch]; k < this->BatchStarts[batch + 1]; ++k)
    {
      QuinticSpline splines[Dimension];
      double* first = patch + this->Points.Stencil(k, splines);
      const double mass = this->MassOf(k);
      for (int a = 0; a < (Dimension == 3 ? SplineOrder : 1); ++a)
      {
        for (int b = 0; b < SplineOrder; ++b)
        {
          const double share =
            mass * (Dimension == 3 ? splines[0].Weights[a] : 1) * splines[Dimension - 2].Weights[b];
          double* row = first + std::ptrdiff_t{ a * PatchSide + b } * PatchRow;
          MONGE_LANES
          for (int c = 0; c < SplineLanes; ++c)
          {
            row[c] += share * splines[Dimension - 1].Weights[c];
          }
        }
      }
    }
  }
};

/// For each brick: adds up the patches that cover it.
template <int Dimension>
struct MergePatches
{
  static constexpr int Grain = 32;
  const int* Starts;
  const int* Covers; ///< Eight times a patch, plus the brick's corner of it.
  const double* Patches;
  double* Bricks;

  MONGE_PORTABLE void operator()(int index) const
  {
    double* brick = this->Bricks + index * Power(BrickSide, Dimension);
    for (std::size_t node = 0; node < Power(BrickSide, Dimension); ++node)
    {
      brick[node] = 0;
    }
    for (int k = this->Starts[index]; k < this->Starts[index + 1]; ++k)
    {
      const double* patch = this->Patches + this->Covers[k] / 8 * PatchSize(Dimension);
      ForOverlap<Dimension>(this->Covers[k] % 8,
        [&](int inBrick, int inPatch, int length)
        {
          for (int c = 0; c < length; ++c)
          {
            brick[inBrick + c] += patch[inPatch + c];
          }
        });
    }
  }
};

/// For each brick of Out: convolves along the slowest axis, and makes that axis the fastest.
template <int Dimension>
struct Convolve
{
  static constexpr int Grain = 32;
  int Reach;          ///< In bricks, each way.
  const int* Sources; ///< For each brick, the 2 Reach + 1 in line with it. Absent ones are -1.
  const double* Taps; ///< For offsets from -(Reach + 1) BrickSide on.
  const double* In;
  double* Out;

  MONGE_PORTABLE void operator()(int index) const
  {
    constexpr int plane = Power(BrickSide, Dimension - 1);
    double* out = this->Out + index * Power(BrickSide, Dimension);
    for (int to = 0; to < BrickSide; ++to)
    {
      double sums[plane] = {};
      for (int k = 0; k <= 2 * this->Reach; ++k)
      {
        const int source = this->Sources[index * (2 * this->Reach + 1) + k];
        for (int from = 0; source >= 0 && from < BrickSide; ++from)
        {
          const double tap = this->Taps[(k + 1) * BrickSide + from - to];
          const double* in = this->In + (std::ptrdiff_t{ source } * BrickSide + from) * plane;
          for (int node = 0; node < plane; ++node)
          {
            sums[node] += tap * in[node];
          }
        }
      }
      for (int node = 0; node < plane; ++node)
      {
        out[node * BrickSide + to] = sums[node];
      }
    }
  }
};

/// For each batch: copies its patch from the bricks, and reads its points' soft-minima from that.
template <int Dimension, bool WithShifts>
struct Gather
{
  static constexpr int Grain = 4;
  GridPoints Points;
  const int* BatchStarts;
  const int* Corners; ///< The 2^Dimension bricks under each batch's patch.
  const double* Bricks;
  double* Patches;
  const Totals* Top;
  double Epsilon;
  double Spacing;
  int Rows;
  double* Values; ///< These two are as in SoftMinJob.
  double* Vectors;

  MONGE_PORTABLE void operator()(int batch) const
  {
    double* patch = this->Patches + batch * PatchSize(Dimension);
    for (int corner = 0; corner < 1 << Dimension; ++corner)
    {
      const double* brick =
        this->Bricks + this->Corners[(batch << Dimension) + corner] * Power(BrickSide, Dimension);
      ForOverlap<Dimension>(corner,
        [&](int inBrick, int inPatch, int length)
        {
          for (int c = 0; c < length; ++c)
          {
            patch[inPatch + c] = brick[inBrick + c];
          }
          for (int c = length; c < BrickSide; ++c)
          {
            patch[inPatch + c] = 0;
          }
        });
    }
    for (int k = this->BatchStarts[batch]; k < this->BatchStarts[batch + 1]; ++k)
    {
      this->Interpolate(k, patch);
    }
  }

  MONGE_PORTABLE void Interpolate(int k, const double* patch) const
  {
    QuinticSpline splines[Dimension];
    const double* first = patch + this->Points.Stencil(k, splines);
    const QuinticSpline& middle = splines[Dimension - 2];
    const QuinticSpline& last = splines[Dimension - 1];
    // Along the last axis: the sum, and its derivatives along the two others.
    double line[3][SplineLanes] = {};
    for (int a = 0; a < (Dimension == 3 ? SplineOrder : 1); ++a)
    {
      double sheet[2][SplineLanes] = {};
      for (int b = 0; b < SplineOrder; ++b)
      {
        const double* row = first + std::ptrdiff_t{ a * PatchSide + b } * PatchRow;
        MONGE_LANES
        for (int c = 0; c < SplineLanes; ++c)
        {
          sheet[0][c] += middle.Weights[b] * row[c];
          sheet[1][c] += WithShifts ? middle.Slopes[b] * row[c] : 0;
        }
      }
      const double weight = Dimension == 3 ? splines[0].Weights[a] : 1;
      MONGE_LANES
      for (int c = 0; c < SplineLanes; ++c)
      {
        line[0][c] += weight * sheet[0][c];
        line[1][c] += weight * sheet[1][c];
        line[2][c] += splines[0].Slopes[a] * sheet[0][c];
      }
    }
    double sum = 1e-290; // A row with no column in reach stays finite.
    double slopes[3] = {};
    for (int c = 0; c < SplineLanes; ++c)
    {
      sum += last.Weights[c] * line[0][c];
      slopes[0] += last.Weights[c] * line[2][c];
      slopes[1] += last.Weights[c] * line[1][c];
      slopes[2] += last.Slopes[c] * line[0][c];
    }
    const std::size_t row = this->Points.Indices[k];
    this->Values[row] = -this->Top->High - this->Epsilon * log(sum);
    for (int d = 0; WithShifts && d < Dimension; ++d)
    {
      this->Vectors[row + static_cast<std::size_t>(d) * this->Rows] =
        this->Epsilon / this->Spacing * slopes[d + 3 - Dimension] / sum;
    }
  }
};

/// For each row: completes its soft-minimum with the pairs that are off the grid.
struct JoinSoftMins
{
  static constexpr int Grain = 4096;
  int Rows;
  int LooseRows;
  int Axes;              ///< Of the vectors, or 0.
  const int* LooseIndex; ///< A row's place among those off the grid, or -1.
  const double* LooseValues;
  const double* LooseVectors;
  const double* RestValues; ///< Over the columns that are off the grid. Infinite if none counts.
  const double* RestVectors;
  double Epsilon;
  double* Values;
  double* Vectors;

  MONGE_PORTABLE void operator()(int i) const
  {
    const std::size_t axes = this->Axes;
    if (const int loose = this->LooseIndex[i]; loose >= 0)
    {
      this->Values[i] = this->LooseValues[loose];
      for (std::size_t d = 0; d < axes; ++d)
      {
        this->Vectors[i + d * this->Rows] = this->LooseVectors[loose + d * this->LooseRows];
      }
    }
    else if (this->RestValues[i] < HUGE_VAL)
    {
      const double gap = (this->Values[i] - this->RestValues[i]) / this->Epsilon;
      const double ratio = exp(-fabs(gap));
      this->Values[i] = fmin(this->Values[i], this->RestValues[i]) - this->Epsilon * log1p(ratio);
      const double share = (gap > 0 ? 1 : ratio) / (1 + ratio);
      for (std::size_t at = i; at < axes * this->Rows; at += this->Rows)
      {
        this->Vectors[at] += share * (this->RestVectors[at] - this->Vectors[at]);
      }
    }
  }
};
}

/// One step over the items [0, Count). A CPU's thread takes the step's Grain of them at a time.
struct GridJob
{
  std::variant<op::Spread<2>, op::Spread<3>, op::MergePatches<2>, op::MergePatches<3>,
    op::Convolve<2>, op::Convolve<3>, op::Gather<2, false>, op::Gather<2, true>,
    op::Gather<3, false>, op::Gather<3, true>, op::JoinSoftMins>
    Step;
  int Count;
};
}
