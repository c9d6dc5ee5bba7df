// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps that estimate the error which each block leaves in a velocity. See AdaptiveBlocks.

#include "Compute/Steps/Blocks.h"

namespace monge::op
{
/// Partners this many blurs from where they were expected are on the other side of a tear.
constexpr double TearLength = 3;

/// Where the plan is smooth the error is of third order, so halving the blocks leaves a seventh of
/// the change; a fifth is allowed for. At a tear it may leave as much again.
constexpr double SmoothGain = 5;

/// A heavy point feels the mean of its many partners' errors. So many blocks may err alike.
constexpr double CoherentBlocks = 16;

struct BlockError
{
  double Error;
  bool Torn;
};

struct ErrorsView
{
  const Block* Blocks; ///< Null if the points stand for themselves.
  Groups StandIns;
  const double* Weights; ///< Of the stand-ins.
  BlockError* Errors;
  double Blur;
  double Receiver;

  /// The share of a block's squared error that counts.
  MONGE_DEVICE double Felt(int b) const
  {
    double mass = 0;
    for (int k = this->StandIns.Starts[b]; k < this->StandIns.Starts[b + 1]; ++k)
    {
      mass += this->Weights[this->StandIns.Order[k]];
    }
    return CoherentBlocks * mass < this->Receiver ? CoherentBlocks * mass / this->Receiver : 1;
  }
};

/// A block that has not been split keeps its error. With no Old blocks, all start at 0.
struct InheritErrors
{
  const Block* Blocks;
  const Block* Old;
  const BlockError* OldErrors;
  BlockError* Errors;

  MONGE_DEVICE void operator()(int b) const
  {
    const Block& block = this->Blocks[b];
    const bool kept = this->Old != nullptr && block.Width == this->Old[block.Parent].Width;
    this->Errors[b] = { kept ? this->OldErrors[block.Parent].Error : 0, false };
  }
};

/// For each block, or each point if there is none. Sum[0] is the total error.
struct CompareVelocities
{
  static constexpr int Grain = 512;
  using Result = Totals;
  ErrorsView Of;
  PointsView Before;
  PointsView After;

  MONGE_DEVICE double At(int i) const
  {
    double square = 0;
    for (int d = 0; d < this->After.Dimension; ++d)
    {
      square += Square(this->After.Axis(d)[i] - this->Before.Axis(d)[i]);
    }
    return this->Of.Weights[i] * square /
      (square > Square(TearLength * this->Of.Blur) ? 1 : SmoothGain * SmoothGain);
  }

  MONGE_DEVICE void operator()(int b, Totals& totals) const
  {
    if (this->Of.Blocks == nullptr)
    {
      totals.Sum[0] += this->At(b);
      return;
    }
    double change = 0;
    for (int k = this->Of.StandIns.Starts[b]; k < this->Of.StandIns.Starts[b + 1]; ++k)
    {
      change += this->At(this->Of.StandIns.Order[k]);
    }
    double& error = this->Of.Errors[b].Error;
    totals.Sum[0] += error =
      Greater(this->Of.Blocks[b].Exact ? 0 : error, this->Of.Felt(b) * change);
  }
};

struct FindTears
{
  static constexpr int Threads = 64;
  static constexpr int Grain = 8;

  /// Each axis's moment and range, and the mass.
  struct Scratch
  {
    Totals Axes[3];

    MONGE_PORTABLE void Merge(const Scratch& other)
    {
      for (int d = 0; d < 3; ++d)
      {
        this->Axes[d].Merge(other.Axes[d]);
      }
    }
  };

  ErrorsView Of;
  BlockedCloud Cloud;
  PointsView AtStandIns;
  PointsView AtPoints;

  template <class Team>
  MONGE_DEVICE void operator()(int b, Team& team) const
  {
    const Block block = this->Of.Blocks[b];
    if (block.Exact)
    {
      return Once(team, [&] { this->Of.Errors[b].Torn = false; });
    }
    const BlockedCloud slopes{ this->AtPoints, this->Cloud.Weights, this->Cloud.Order };
    double mean[3] = {};
    const auto spread = Reduce<Scratch>(team, block.Members,
      [&](int k, Scratch& part)
      {
        double slope[3];
        const double weight = slopes.Offset(k, mean, slope);
        for (int d = 0; d < 3; ++d)
        {
          part.Axes[d].Sum[0] += weight * slope[d];
          part.Axes[d].Bound(slope[d]);
        }
        part.Axes[0].Sum[1] += weight;
      });
    const double mass = spread.Axes[0].Sum[1];
    for (int d = 0; d < 3; ++d)
    {
      mean[d] = spread.Axes[d].Sum[0] / mass;
    }
    const auto powers = Reduce<Sums<2>>(team, block.Members,
      [&](int k, Sums<2>& part)
      {
        double gap[3];
        const double weight = slopes.Offset(k, mean, gap);
        const double square = gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
        part.Sum[0] += weight * square;
        part.Sum[1] += weight * square * square;
      });

    Once(team,
      [&]
      {
        // The mass that holds the variance: the whole, over the kurtosis.
        const double odd = powers.Sum[1] > 0 ? powers.Sum[0] * (powers.Sum[0] / powers.Sum[1]) : 0;
        double shift = 0;
        double squaredLength = 0;
        for (int d = 0; d < this->AtPoints.Dimension; ++d)
        {
          double moment = 0;
          for (int k = this->Of.StandIns.Starts[b]; k < this->Of.StandIns.Starts[b + 1]; ++k)
          {
            const int i = this->Of.StandIns.Order[k];
            moment += this->Of.Weights[i] * this->AtStandIns.Axis(d)[i];
          }
          shift += Square(moment - spread.Axes[d].Sum[0]);
          squaredLength += Square(spread.Axes[d].High - spread.Axes[d].Low);
        }

        // A mass m on the wrong side of a tear of length L shifts the block's moment by m L, and
        // its squared error is m L^2. Short of a tear, the points whose slopes stand out share the
        // shift.
        const double length = sqrt(squaredLength);
        const bool torn = length > TearLength * (this->Of.Blur + block.Width);
        const double error = torn ? sqrt(shift) * length : shift / (odd > 0 ? odd : mass);
        this->Of.Errors[b] = { Greater(this->Of.Errors[b].Error, this->Of.Felt(b) * error), torn };
      });
  }
};

/// Multiplies the errors. Sum[0] is their total, and Sum[1] that of the blocks that can be split.
struct TotalErrors
{
  using Result = Totals;
  ErrorsView Of;
  double Factor;

  MONGE_DEVICE void operator()(int b, Totals& totals) const
  {
    const double error = this->Of.Errors[b].Error *= this->Factor;
    totals.Sum[0] += error;
    totals.Sum[1] += this->Of.Blocks[b].Exact ? 0 : error;
  }
};

struct ShareErrors
{
  BlockError* Errors;
  BlockError* Twins;

  MONGE_DEVICE void operator()(int b) const
  {
    const BlockError own = this->Errors[b];
    const BlockError twin = this->Twins[b];
    this->Errors[b] = this->Twins[b] = { Greater(own.Error, twin.Error), own.Torn || twin.Torn };
  }
};

/// A positive number's leading bits sort as it does, to seven digits.
struct ErrorKeys
{
  static constexpr int Bits = 33;
  ErrorsView Of;
  SortKey* Keys;
  int* Order;

  MONGE_DEVICE void operator()(int b) const
  {
    const double error = this->Of.Blocks[b].Exact ? 0 : this->Of.Errors[b].Error;
    SortKey bits = 0;
    memcpy(&bits, &error, sizeof(bits));
    this->Keys[b] = bits << 1 >> (64 - Bits);
    this->Order[b] = b;
  }
};

struct SortedErrors
{
  ErrorsView Of;
  const int* Order;
  double* Out;

  MONGE_DEVICE void operator()(int k) const
  {
    const int b = this->Order[k];
    this->Out[k] = this->Of.Blocks[b].Exact ? 0 : this->Of.Errors[b].Error;
  }
};

/// Sum[0] counts the blocks that are to be split.
struct ChooseSplits
{
  using Result = Totals;
  ErrorsView Of;
  const int* Order;
  const double* RunningErrors;
  double Allowance;
  int* Times;

  MONGE_DEVICE void operator()(int k, Totals& totals) const
  {
    const int b = this->Order[k];
    const bool splits = !this->Of.Blocks[b].Exact && this->RunningErrors[k] > this->Allowance;
    this->Times[b] = splits ? (this->Of.Errors[b].Torn ? 2 : 1) : 0;
    totals.Sum[0] += splits ? 1 : 0;
  }
};

using BlockErrorSteps = StepList<InheritErrors, CompareVelocities, FindTears, TotalErrors,
  ShareErrors, ErrorKeys, SortedErrors, ChooseSplits>;
}
