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
