// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps that cut a surface into patches and find its frame.

#include "Compute/Steps/Moments.h"

namespace monge::op
{
MONGE_PORTABLE void Cross(const double* a, const double* b, double* out)
{
  for (int d = 0; d < 3; ++d)
  {
    out[d] = a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3];
  }
}

MONGE_PORTABLE double Dot3(const double* a, const double* b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

struct Mesh
{
  const double* Vertices;
  const int* Corners; ///< Three for each face.

  /// As rows.
  MONGE_DEVICE Matrix Face(int face) const
  {
    Matrix corners;
    for (int k = 0; k < 9; ++k)
    {
      corners.At[k / 3][k % 3] =
        this->Vertices[ByPoint(this->Corners[ByPoint(face, k / 3, 3)], k % 3, 3)];
    }
    return corners;
  }

  MONGE_DEVICE double Area(int face) const
  {
    Matrix sides = this->Face(face);
    for (int k = 3; k < 9; ++k)
    {
      sides.At[k / 3][k % 3] -= sides.At[0][k % 3];
    }
    Cross(sides.At[1], sides.At[2], sides.At[0]);
    return sqrt(Dot3(sides.At[0], sides.At[0])) / 2;
  }
};

struct TotalArea
{
  static constexpr int Grain = 1024;
  using Result = Totals;
  Mesh Of;

  MONGE_DEVICE void operator()(int face, Totals& totals) const
  {
    totals.Sum[0] += this->Of.Area(face);
  }
};

/// Halves each face's longest side until it is short. That needs no choice of a first corner, so
/// the points do not depend on the order or winding of the corners. With no room for them, it
/// counts them.
struct CutPatches
{
  static constexpr int Grain = 512;

  /// A face is halved at most this many times more than its area calls for, so that slivers do not
  /// make far more patches than that.
  static constexpr int SliverDepth = 3;
  static constexpr int MostDepth = 24;

  Mesh Of;
  const Totals* Area;
  int Wanted;
  int* Starts;
  double* Positions;
  double* Weights;

  MONGE_DEVICE void operator()(int face) const
  {
    const double share = this->Of.Area(face) / this->Area->Sum[0];
    const double longest = 4 * this->Area->Sum[0] / this->Wanted;
    const int deepest =
      share > 0 ? Lesser(SliverDepth + ilogb(1 + share * this->Wanted), MostDepth) : 0;
    double waiting[MostDepth][3][3];
    int depths[MostDepth];
    Matrix piece = this->Of.Face(face);
    int count = 0;
    for (int size = share > 0 ? 0 : -1, depth = 0; size >= 0;)
    {
      double sides[3] = {};
      for (int k = 0; k < 9; ++k)
      {
        sides[k / 3] += Square(piece.At[(k / 3 + 1) % 3][k % 3] - piece.At[(k / 3 + 2) % 3][k % 3]);
      }
      const int apex = sides[0] >= Greater(sides[1], sides[2]) ? 0 : (sides[1] >= sides[2] ? 1 : 2);
      const Matrix whole = piece;
      if (sides[apex] > longest && depth < deepest)
      {
        for (int d = 0; d < 3; ++d)
        {
          waiting[size][0][d] = piece.At[0][d] = whole.At[apex][d];
          waiting[size][2][d] = piece.At[2][d] =
            (whole.At[(apex + 1) % 3][d] + whole.At[(apex + 2) % 3][d]) / 2;
          piece.At[1][d] = whole.At[(apex + 1) % 3][d];
          waiting[size][1][d] = whole.At[(apex + 2) % 3][d];
        }
        depths[size++] = ++depth;
        continue;
      }
      if (this->Positions != nullptr)
      {
        const int patch = this->Starts[face] + count;
        for (int d = 0; d < 3; ++d)
        {
          this->Positions[ByPoint(patch, d, 3)] =
            (whole.At[0][d] + whole.At[1][d] + whole.At[2][d]) / 3;
        }
        this->Weights[patch] = share / (1 << depth);
      }
      ++count;
      if (--size >= 0)
      {
        for (int k = 0; k < 9; ++k)
        {
          piece.At[k / 3][k % 3] = waiting[size][k / 3][k % 3];
        }
        depth = depths[size];
      }
    }
    if (this->Positions == nullptr)
    {
      this->Starts[face] = count;
    }
  }
};

/// y = Linear (x - Origin), in space.
struct AffineMap
{
  Matrix Linear;
  double Origin[3];

  MONGE_DEVICE void Apply(const double* x, double (&y)[3]) const
  {
    const double offset[3] = { x[0] - this->Origin[0], x[1] - this->Origin[1],
      x[2] - this->Origin[2] };
    for (int d = 0; d < 3; ++d)
    {
      y[d] = this->Linear.RowTimes(d, offset);
    }
  }
};

/// The weighted sums of a mapped measure's nine products of two coordinates, and of their three
/// cubes.
struct HigherMoments
{
  static constexpr int Grain = 2048;
  using Result = Sums<12>;
  MeasureView Of;
  AffineMap Map;

  MONGE_DEVICE void operator()(int i, Result& sums) const
  {
    double x[3];
    this->Map.Apply(this->Of.Point(i), x);
    for (int k = 0; k < 9; ++k)
    {
      sums.Sum[k] += this->Of.Weights[i] * x[k / 3] * x[k % 3];
    }
    for (int d = 0; d < 3; ++d)
    {
      sums.Sum[9 + d] += this->Of.Weights[i] * x[d] * x[d] * x[d];
    }
  }
};

/// Out = Map(x) + Shift.
struct MovePoints
{
  MeasureView Of;
  AffineMap Map;
  double Shift[3];
  double* Out;

  MONGE_DEVICE void operator()(int i) const
  {
    double x[3];
    this->Map.Apply(this->Of.Point(i), x);
    for (int d = 0; d < 3; ++d)
    {
      this->Out[ByPoint(i, d, 3)] = x[d] + this->Shift[d];
    }
  }
};

using ShapeSteps = StepList<TotalArea, CutPatches, HigherMoments, MovePoints>;
}
