// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The SIMD loops. Each does part of a job on the calling thread, with the best instruction set
// that the processor has.

#include "Compute/Jobs.h"
#include "Compute/Pruning.h"

namespace monge::cpu
{
void SoftMin(const SoftMinJob& job, Span tiles);
void KernelSum(const KernelSumJob& job, Span tiles);
void Nearest(const NearestJob& job, Span rows);
void SparseProduct(const SparseProductJob& job, Span rows);
void MatchShapes(const ShapeMatchJob& job, Span matches);

/// See Pruner.
struct SelectJob
{
  PointsView Rows;
  PointsView Columns;
  const TreeNode* Nodes;
  Roof* Roofs;
  const double* Heights;
  double Depth;
};

/// Sets the offsets of some nodes' roofs.
void RaiseRoofs(const SelectJob& job, Span nodes);
void Select(const SelectJob& job, Span rows, PairList& list);
}
