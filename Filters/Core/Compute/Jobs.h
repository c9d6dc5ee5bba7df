// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The pairwise reductions that a back end offers. A job is plain data, and all its pointers are
// to the back end's memory. Vectors per point are stored by axis: value d of point i of n is at
// d * n + i.

#include "Compute/Portable.h"

#include <cstddef>

namespace monge
{
/// The most rows in a tile.
constexpr int TileRows = 32;
/// Ranks take rows in stripes of this many, in turn.
constexpr int RowStripe = 8 * TileRows;
/// Trees sort and bound the first three coordinates; any further ones are only compared.
constexpr int TreeAxes = 3;
/// A tree over 2^31 points is shallower than this.
constexpr int TreeDepth = 40;

constexpr double Ln2 = 0.693147180559945309417;
constexpr double Log2E = 1.442695040888963407360;

/// The indices [Begin, End).
struct Span
{
  int Begin = 0;
  int End = 0;

  MONGE_PORTABLE int Size() const { return this->End - this->Begin; }
};

/// The rows of one rank.
struct Stripes
{
  int Rank = 0;
  int Ranks = 1;

  MONGE_PORTABLE bool Has(int row) const { return row / RowStripe % this->Ranks == this->Rank; }
};

struct TreeNode
{
  Span Range;
  int Left = 0; ///< The children are Left and Left + 1. A leaf has 0.
  double Low[TreeAxes] = {};
  double High[TreeAxes] = {};
};

struct PointsView
{
  const double* Values = nullptr;
  int Count = 0;
  int Dimension = 0; ///< At least 2.

  MONGE_PORTABLE const double* Axis(int d) const
  {
    return this->Values + static_cast<std::size_t>(d) * this->Count;
  }
};

/// A tile of rows, and which entries of a list of column spans it meets.
struct RowTile
{
  Span Rows;
  Span Entries;
};

/// The pairs that a reduction visits. Tiles do not overlap; rows in none are left untouched.
struct PairsView
{
  const RowTile* Tiles = nullptr;
  int TileCount = 0;
  const Span* Columns = nullptr;
  double PairCount = 0;
  bool OwnRowsOnly = false; ///< The tiles cover this rank's Stripes, and the others' do the rest.
};

struct PairwiseJob
{
  PointsView Rows;
  PointsView Columns;
  PairsView Pairs;
  bool Single = false;       ///< Pair terms in float. Totals are always kept in double.
  double* Values = nullptr;  ///< One result per row.
  double* Vectors = nullptr; ///< One vector per row, or null if they are not wanted.
};

/// With t_ij = exp((Heights_j - |x_i - y_j|^2 / 2) / Epsilon), the value is -Epsilon log sum_j t_ij
/// and the vector is the mean of y_j - x_i weighted by t_ij. Every tile needs a column.
struct SoftMinJob : PairwiseJob
{
  const double* Heights = nullptr;
  double Epsilon = 1;
};

/// A radial kernel k, at s = |x - y|^2 / Scale^2 and r = sqrt(s + Smoothing).
enum class Profile
{
  Gaussian,    ///< exp(-s / 2)
  Exponential, ///< exp(-r)
  Energy       ///< -r
};

struct RadialKernel
{
  Profile Shape = Profile::Gaussian;
  double Scale = 1;
  double Smoothing = 0;
};

/// The value is sum_j Charges_j k(x_i, y_j), and the vector is minus its gradient in x_i.
struct KernelSumJob : PairwiseJob
{
  const double* Charges = nullptr;
  RadialKernel Kernel;
};

/// For each row, a nearest column and the squared distance to it, in double.
struct NearestJob
{
  PointsView Rows;
  PointsView Columns;
  const TreeNode* Nodes = nullptr; ///< The columns' tree.
  int* Indices = nullptr;
  double* SquaredDistances = nullptr;
};

/// A point of a shape has three vectors that turn with it: its position x, its bend h and its
/// normal n. Its weight follows them.
constexpr int ShapeVectors = 9;
constexpr int ShapeValues = ShapeVectors + 1;
/// A shape's points are padded, with weights of 0, to a multiple of the first and at most the
/// second.
constexpr int ShapePadding = 64;
constexpr int ShapeCapacity = 256;

/// An entropic transport problem between two shapes, at the cost
/// |x - y|^2 + |h - k|^2 + |n n' - m m'|^2, which ignores the normals' signs.
struct ShapeMatch
{
  int First = 0;
  int Second = 0;
  int Slot = 0;           ///< Which of the job's potentials it starts from and leaves.
  float Rotation[9] = {}; ///< Of the first shape, by rows.
};

struct ShapeMatchResult
{
  double Value;
  /// By rows. Turning the first shape further by R lowers the cost by 2 trace(R Cross), to first
  /// order.
  double Cross[9];
};

/// Many small problems. Each is solved whole, by over-relaxed Sinkhorn steps on its kernel.
struct ShapeMatchJob
{
  const float* Shapes = nullptr; ///< ShapeValues runs of Size numbers for each.
  int Size = 0;
  const ShapeMatch* Matches = nullptr;
  int Count = 0;
  double* Potentials = nullptr; ///< On the second shapes' points, Size to a slot.
  ShapeMatchResult* Results = nullptr;
  float Epsilon = 1;
  float Tolerance = 0; ///< The share of the mass that may be misplaced.
  int MaximumIterations = 0;
};

/// Out = A RowScales (M X + Addend) + B Y + C Z, for a square matrix M in compressed rows, on
/// blocks of Width vectors stored point by point. Null pointers leave their terms out. Out may be
/// Z.
struct SparseProductJob
{
  int Rows = 0;
  const int* Starts = nullptr;
  const int* Columns = nullptr;
  const double* Entries = nullptr;
  int Width = 1;
  const double* X = nullptr;
  double* Out = nullptr;
  double A = 1;
  const double* RowScales = nullptr;
  const double* Addend = nullptr;
  double B = 0;
  const double* Y = nullptr;
  double C = 0;
  const double* Z = nullptr;
};
}
