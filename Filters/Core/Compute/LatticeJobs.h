// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The jobs of multilevel summation. A lattice of B-splines is stored in cubic bricks with x running
// fastest. A point in cell c has weights at the nodes c to c + Side - 1.

#include "Compute/KernelSumJob.h"

namespace monge::lattice
{
/// Of a brick, in nodes. It is also the order of the splines, so that a point's row is one vector.
constexpr int Side = 8;
constexpr int BrickSize = Side * Side * Side;

/// The points of one brick's cells touch a window of two bricks a side.
constexpr int WindowSide = 2 * Side;
constexpr int WindowSize = WindowSide * WindowSide * WindowSide;

/// The place in a window of a node of one of its eight bricks.
MONGE_PORTABLE int InWindow(int corner, int node)
{
  const int x = (corner & 1) * Side + node % Side;
  const int y = (corner >> 1 & 1) * Side + node / Side % Side;
  const int z = (corner >> 2) * Side + node / (Side * Side);
  return (z * WindowSide + y) * WindowSide + x;
}

/// By power and node: the weights as polynomials in a point's place in its cell, from the spline's
/// sum of truncated powers.
struct Polynomials
{
  double Terms[Side][Side] = {};

  MONGE_PORTABLE constexpr Polynomials()
  {
    constexpr int degree = Side - 1;
    for (int node = 0; node < Side; ++node)
    {
      double binomial = 1;
      for (int j = 0; j <= degree - node; ++j)
      {
        // The terms of (f + shift)^degree / degree!, from the highest power down.
        double term = binomial;
        for (int k = 2; k <= degree; ++k)
        {
          term /= k;
        }
        for (int power = degree; power >= 0; --power)
        {
          this->Terms[power][node] += term;
          term *= (degree - node - j) * power / (degree - power + 1.0);
        }
        binomial *= -(Side - j) / (j + 1.0);
      }
    }
  }
};

/// Some points of one box, at Factor x - Corner cells from the corner of its window.
struct Piece
{
  Span Range;
  double Corner[3];
  int Bricks[8]; ///< Of its window. In a plane, the last four are -1.
};

struct Pieces
{
  PointsView Points; ///< In three dimensions.
  double Factor;
  const Piece* List;
  int Count;
};

/// Fills a window for each piece with its points' charges times their weights.
struct SpreadJob
{
  Pieces From;
  const double* Charges;
  double* Windows;
};

/// Adds a lattice's field at the pieces' points to Sums: minus its gradient by axis, and its value.
struct GatherJob
{
  Pieces To;
  const double* Bricks;
  double* Sums;
};

/// A brick, and a matrix with a row of Side for each of its planes.
struct Source
{
  int Brick;
  int Matrix;
};

/// For each brick of Out, applies its sources' matrices along their slowest axis and sums them.
/// That axis becomes the fastest, so three jobs take each axis in turn.
struct MixJob
{
  int Count;
  const int* Starts;
  const Source* Sources;
  const double* Matrices;
  const double* In;
  double* Out;
  bool Adds; ///< To what Out holds.
};

constexpr int MostSmoothTerms = 24;

/// What a kernel has beyond a smooth part of it, within a cutoff.
struct ResidualKernel
{
  double Cutoff = 0; ///< In units of the kernel's scale.
  int Terms = 0;

  /// The smooth part's value and push, as polynomials in 2 (r / Cutoff)^2 - 1, highest power first.
  double Smooth[MostSmoothTerms][2] = {};
};

/// Compact groups of rows that follow each other, and the columns that they may meet.
struct NearPiece
{
  Span Groups;
  Span Columns; ///< Both are ranges of the job's Spans.
};

/// Adds a residual's sums between the points of one cloud to Sums, laid out as a GatherJob's.
struct NearFieldJob
{
  PointsView Points;
  const double* Charges;
  RadialKernel Kernel;
  ResidualKernel Residual;
  bool Single;
  const NearPiece* List;
  int Count;
  const Span* Spans;
  double* Sums;
};
}
