// SPDX-License-Identifier: BSD-3-Clause
#pragma once

namespace monge
{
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
  int Slot = 0;           ///< Which of the job's potentials it starts from and leaves. -1 skips it.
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
}
