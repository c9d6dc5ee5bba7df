// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps on the potentials of entropic transport, and on their slopes.

#include "Compute/Step.h"

namespace monge::op
{
/// Sum[0] is the sum of Weights times (1 - exp(-softness f)) / softness: the dual term of a
/// potential f under a soft marginal.
struct DualTerm
{
  using Result = Totals;
  const double* Potential;
  const double* Weights;
  double Softness;

  MONGE_DEVICE double At(int i) const
  {
    const double f = this->Potential[i];
    return this->Weights[i] *
      (this->Softness > 0 ? -expm1(-this->Softness * f) / this->Softness : f);
  }

  MONGE_DEVICE void operator()(int i, Totals& totals) const { totals.Sum[0] += this->At(i); }
};

/// Compares the mass that each column asks for with the mass that a plan brings it. Their
/// difference is the Gradient of the dual, and Gradient times Scaling is a Sinkhorn step.
/// Sum[0] is the misplaced mass, Sum[1] the mass asked for, and Sum[2] the DualTerm.
struct SemiDualGradient
{
  static constexpr int Grain = 1024;
  using Result = Totals;
  double* Gradient;
  double* Scaling;
  const double* Potential;
  const double* SoftMin; ///< Of the rows' potential.
  const double* Weights;
  double Epsilon;
  double Softness;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    constexpr double largest = 300; // Keeps a wild trial step finite.
    const double g = this->Potential[i];
    const double logAsked = Lesser(largest, -this->Softness * g);
    const double logBrought = Lesser(largest, (g - this->SoftMin[i]) / this->Epsilon);
    const double asked = this->Weights[i] * (this->Softness > 0 ? exp(logAsked) : 1.0);
    const double gap = asked - this->Weights[i] * exp(logBrought);
    const double logGap = logAsked - logBrought;
    const double logMean = fabs(logGap) > 1e-6 ? gap / logGap : asked;
    this->Gradient[i] = gap;
    this->Scaling[i] = 1 / ((1 / this->Epsilon + this->Softness) * Greater(1e-200, logMean));
    totals.Sum[0] += fabs(gap);
    totals.Sum[1] += asked;
    totals.Sum[2] += DualTerm{ this->Potential, this->Weights, this->Softness }.At(i);
  }
};

/// The velocity of a divergence at its rows, from the potentials of its cross and its self plan.
struct VelocityField
{
  const double* Values[2];
  const double* Slopes[2];
  const double* Shift; ///< It may be null.
  double Softness;
  double Damping;
  int Count;
  int Dimension;

  /// Calls f(axis, component).
  template <class F>
  MONGE_DEVICE void At(int i, const F& f) const
  {
    const bool soft = this->Softness > 0;
    const double sent = soft ? exp(-this->Softness * this->Values[0][i]) / this->Damping : 1;
    const double kept = soft ? exp(-this->Softness * this->Values[1][i]) / this->Damping : 1;
    for (int d = 0; d < this->Dimension; ++d)
    {
      const std::size_t k = ByAxis(d, i, this->Count);
      f(d,
        kept * this->Slopes[1][k] - sent * this->Slopes[0][k] +
          (this->Shift != nullptr ? this->Shift[d] : 0));
    }
  }

  MONGE_DEVICE double SquareAt(int i) const
  {
    double square = 0;
    this->At(i, [&](int /*d*/, double v) { square += v * v; });
    return square;
  }
};

/// Writes it by axis; or point after point in the measure's order, if that is given.
struct WriteVelocity
{
  VelocityField Velocity;
  const int* Order;
  double* Out;

  MONGE_DEVICE void operator()(int i) const
  {
    this->Velocity.At(i,
      [&](int d, double v)
      {
        this->Out[this->Order != nullptr ? ByPoint(this->Order[i], d, this->Velocity.Dimension)
                                         : ByAxis(d, i, this->Velocity.Count)] = v;
      });
  }
};

/// Sum[0] is the squared velocity, summed over the mass.
struct SquaredVelocity
{
  using Result = Totals;
  VelocityField Velocity;
  const double* Weights;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    totals.Sum[0] += this->Weights[i] * this->Velocity.SquareAt(i);
  }
};

/// They sum to 1: half by mass, and half by kinetic energy, which finds the few that travel far.
struct SamplingChances
{
  VelocityField Velocity;
  const double* Weights;
  double Mass;
  const Totals* Energy;
  double* Out;

  MONGE_DEVICE void operator()(int i) const
  {
    const double byMass = this->Weights[i] / this->Mass;
    const double energy = this->Energy->Sum[0];
    this->Out[i] =
      (byMass + (energy == 0 ? byMass : this->Weights[i] * this->Velocity.SquareAt(i) / energy)) /
      2;
  }
};

/// Sum[0] estimates the squared error of a Rough velocity, summed over the mass, from the Exact one
/// at points that were Picked by their Chances.
struct SampledSquaredError
{
  using Result = Totals;
  VelocityField Rough;
  PointsView Exact;
  const int* ExactOrder;
  const int* Picked;
  const double* Weights;
  const double* Chances;
  int Picks; ///< On all ranks.

  MONGE_DEVICE void operator()(int k, Totals& totals) const
  {
    const int i = this->Picked[this->ExactOrder[k]];
    this->Rough.At(i,
      [&](int d, double v)
      {
        totals.Sum[0] +=
          this->Weights[i] * Square(v - this->Exact.Axis(d)[k]) / (this->Picks * this->Chances[i]);
      });
  }
};

/// Replaces each point's last Move by the new one. The sums over the mass are of their product, of
/// the old one's square and of the new one's.
struct FollowMove
{
  using Result = Totals;
  MeasureView Now;
  const double* Before;
  double* Move;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    for (int d = 0; d < this->Now.Dimension; ++d)
    {
      const std::size_t k = ByPoint(i, d, this->Now.Dimension);
      const double move = this->Now.Positions[k] - this->Before[k];
      totals.Sum[0] += this->Now.Weights[i] * move * this->Move[k];
      totals.Sum[1] += this->Now.Weights[i] * this->Move[k] * this->Move[k];
      totals.Sum[2] += this->Now.Weights[i] * move * move;
      this->Move[k] = move;
    }
  }
};

using DualSteps = StepList<DualTerm, SemiDualGradient, WriteVelocity, SquaredVelocity,
  SamplingChances, SampledSquaredError, FollowMove>;
}
