// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps on plain vectors.

#include "Compute/Step.h"

namespace monge::op
{
/// Out = Value.
struct Fill
{
  double* Out;
  double Value;

  MONGE_DEVICE void operator()(int i) const { this->Out[i] = this->Value; }
};

/// Out is X at the Indices.
struct Take
{
  double* Out;
  int Count;
  PointsView X;
  const int* Indices;

  MONGE_DEVICE void operator()(int i) const
  {
    for (int d = 0; d < this->X.Dimension; ++d)
    {
      this->Out[ByAxis(d, i, this->Count)] = this->X.Axis(d)[this->Indices[i]];
    }
  }
};

/// High is the largest of X at the Indices.
struct Highest
{
  using Result = Totals;
  const double* X;
  const int* Indices;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    totals.Bound(this->X[this->Indices[i]]);
  }
};

/// Out = A X + B Y.
struct Combine
{
  static constexpr int Grain = 16384;
  double* Out;
  double A;
  const double* X;
  double B;
  const double* Y;

  MONGE_DEVICE void operator()(int i) const
  {
    this->Out[i] = this->A * this->X[i] + this->B * this->Y[i];
  }
};

/// Sum[0] = X . Y.
struct Dot
{
  using Result = Totals;
  const double* X;
  const double* Y;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    totals.Sum[0] += this->X[i] * this->Y[i];
  }
};

/// Low and High bound X - Y.
struct DifferenceRange
{
  using Result = Totals;
  const double* X;
  const double* Y;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    totals.Bound(this->X[i] - this->Y[i]);
  }
};

/// Places[Order[i]] = i.
struct Invert
{
  int* Places;
  const int* Order;

  MONGE_DEVICE void operator()(int i) const { this->Places[this->Order[i]] = i; }
};

constexpr int RunLength = 64;

/// The running sums within each run of RunLength values, and the runs' totals.
struct AccumulateRuns
{
  static constexpr int Grain = 256;
  double* Values;
  int Count;
  double* RunTotals;

  MONGE_DEVICE void operator()(int run) const
  {
    double sum = 0;
    for (int i = run * RunLength; i < Lesser((run + 1) * RunLength, this->Count); ++i)
    {
      this->Values[i] = sum += this->Values[i];
    }
    this->RunTotals[run] = sum;
  }
};

struct AddEarlierRuns
{
  double* Values;
  const double* RunningTotals;

  MONGE_DEVICE void operator()(int i) const
  {
    this->Values[i] += i < RunLength ? 0 : this->RunningTotals[i / RunLength - 1];
  }
};

/// Systematic sampling: the items at which some running sums pass the given shares of their total.
struct PickByShares
{
  const double* RunningSums;
  int Count;
  const double* Shares;
  int* Picks;

  MONGE_DEVICE void operator()(int k) const
  {
    const double place = this->Shares[k] * this->RunningSums[this->Count - 1];
    this->Picks[k] =
      PartitionPoint(0, this->Count - 1, [&](int i) { return this->RunningSums[i] <= place; });
  }
};

using VectorSteps = StepList<Fill, Take, Highest, Combine, Dot, DifferenceRange, Invert,
  AccumulateRuns, AddEarlierRuns, PickByShares>;
}
