// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps of the closest-point losses, and of a flow.

#include "Compute/SortJob.h"
#include "Compute/Step.h"

namespace monge::op
{
/// Gives each point the Share of the way to its nearest, in its measure's order. Sum[0] is that
/// share of the loss.
struct PullToNearest
{
  using Result = Totals;
  PointsView From;
  const double* Weights;
  const int* Order;
  PointsView To;
  const int* Nearest;
  const double* SquaredDistances;
  double Share;
  double* Velocity;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    totals.Sum[0] += this->Share * this->Weights[i] * this->SquaredDistances[i] / 2;
    for (int d = 0; d < this->From.Dimension; ++d)
    {
      this->Velocity[ByPoint(this->Order[i], d, this->From.Dimension)] =
        this->Share * (this->To.Axis(d)[this->Nearest[i]] - this->From.Axis(d)[i]);
    }
  }
};

struct KeyByNearest
{
  const int* Nearest;
  SortKey* Keys;
  int* Order;

  MONGE_DEVICE void operator()(int j) const
  {
    this->Keys[j] = this->Nearest[j];
    this->Order[j] = j;
  }
};

/// The points that pull, sorted by the point that they pull.
struct Pulls
{
  /// One point may be the nearest to all the others, so whole runs of them are summed first.
  static constexpr int Run = 256;

  PointsView Pulled;
  PointsView Pulling;
  const double* Weights; ///< Of those that pull.
  const SortKey* Keys;
  const int* Order;
  double* RunSums;

  MONGE_DEVICE double Along(int d, int k) const
  {
    const int j = this->Order[k];
    return this->Weights[j] * (this->Pulling.Axis(d)[j] - this->Pulled.Axis(d)[this->Keys[k]]);
  }

  MONGE_DEVICE bool StartsWholeRun(int k) const
  {
    return k % Run == 0 && k + Run <= this->Pulling.Count &&
      this->Keys[k] == this->Keys[k + Run - 1];
  }
};

struct SumRunsOfPulls
{
  static constexpr int Grain = 16;
  Pulls Of;

  MONGE_DEVICE void operator()(int run) const
  {
    for (int d = 0; d < this->Of.Pulled.Dimension && this->Of.StartsWholeRun(run * Pulls::Run); ++d)
    {
      double sum = 0;
      for (int k = run * Pulls::Run; k < (run + 1) * Pulls::Run; ++k)
      {
        sum += this->Of.Along(d, k);
      }
      this->Of.RunSums[ByPoint(run, d, this->Of.Pulled.Dimension)] = sum;
    }
  }
};

/// The first of each point's pulls adds the Share of them all to its velocity. The Support, if
/// given, takes the numbers of the pulled measure to the velocity's.
struct AddPulls
{
  Pulls Of;
  const double* Weights; ///< Of those that are pulled.
  const int* Order;
  const int* Support;
  double Share;
  double* Velocity;

  MONGE_DEVICE void operator()(int first) const
  {
    const Pulls& of = this->Of;
    const SortKey i = of.Keys[first];
    const int axes = first == 0 || of.Keys[first - 1] != i ? of.Pulled.Dimension : 0;
    for (int d = 0; d < axes; ++d)
    {
      double sum = 0;
      for (int k = first; k < of.Pulling.Count && of.Keys[k] == i;)
      {
        const bool whole = of.StartsWholeRun(k);
        sum += whole ? of.RunSums[ByPoint(k / Pulls::Run, d, axes)] : of.Along(d, k);
        k += whole ? Pulls::Run : 1;
      }
      const int id = this->Support != nullptr ? this->Support[this->Order[i]] : this->Order[i];
      this->Velocity[ByPoint(id, d, axes)] += this->Share * sum / this->Weights[i];
    }
  }
};

/// An explicit Euler step, of each point's own length. Sum[0] counts the coordinates that have run
/// away.
struct EulerStep
{
  using Result = Totals;
  MeasureView From;
  const double* Velocity;
  const double* Steps;
  double* Out;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    for (int d = 0; d < this->From.Dimension; ++d)
    {
      const std::size_t k = ByPoint(i, d, this->From.Dimension);
      this->Out[k] = this->From.Positions[k] + this->Steps[i] * this->Velocity[k];
      totals.Sum[0] += fabs(this->Out[k]) < 1e100 ? 0 : 1;
    }
  }
};

/// Cuts the steps after which the velocity has turned round, unless they are Negligible. Sum[0]
/// counts them.
struct CutOvershoots
{
  using Result = Totals;
  MeasureView Before; ///< Velocities.
  const double* After;
  double Negligible;
  double Cut;
  double* Steps;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    double square = 0;
    double along = 0;
    for (int d = 0; d < this->Before.Dimension; ++d)
    {
      square += Square(this->Before.Point(i)[d]);
      along += this->Before.Point(i)[d] * this->After[ByPoint(i, d, this->Before.Dimension)];
    }
    if (this->Steps[i] * sqrt(square) > this->Negligible && along < 0)
    {
      this->Steps[i] *= this->Cut;
      totals.Sum[0] += 1;
    }
  }
};

/// The sums over the mass of two velocities' product, of the first's square, and of their gap's.
struct CompareFrames
{
  using Result = Totals;
  MeasureView Before;
  const double* After;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    for (int d = 0; d < this->Before.Dimension; ++d)
    {
      const double before = this->Before.Point(i)[d];
      const double after = this->After[ByPoint(i, d, this->Before.Dimension)];
      totals.Sum[0] += this->Before.Weights[i] * before * after;
      totals.Sum[1] += this->Before.Weights[i] * before * before;
      totals.Sum[2] += this->Before.Weights[i] * Square(after - before);
    }
  }
};

using LossSteps = StepList<PullToNearest, KeyByNearest, SumRunsOfPulls, AddPulls, EulerStep,
  CutOvershoots, CompareFrames>;
}
