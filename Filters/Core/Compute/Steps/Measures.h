// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps on a measure in its own order.

#include "Compute/Step.h"

namespace monge::op
{
/// What validation and the choice of a frame need to know.
struct Survey
{
  double Mass = 0;
  double MassRounding = 0; ///< A plain sum of a million equal weights is off by 1e-11.
  double Lightest = HUGE_VAL;
  double Heaviest = -HUGE_VAL;
  double LowestZ = HUGE_VAL; ///< Of the last coordinate.
  double HighestZ = -HUGE_VAL;
  int HeaviestPoint = 0;
  int Faults = 0; ///< Points with an unusable coordinate or weight.

  MONGE_PORTABLE void Merge(const Survey& other)
  {
    // Knuth's two-sum.
    const double sum = this->Mass + other.Mass;
    const double part = sum - this->Mass;
    this->MassRounding += other.MassRounding + ((this->Mass - (sum - part)) + (other.Mass - part));
    this->Mass = sum;
    this->Lightest = Lesser(this->Lightest, other.Lightest);
    if (other.Heaviest > this->Heaviest ||
      (other.Heaviest == this->Heaviest && other.HeaviestPoint < this->HeaviestPoint))
    {
      this->Heaviest = other.Heaviest;
      this->HeaviestPoint = other.HeaviestPoint;
    }
    this->LowestZ = Lesser(this->LowestZ, other.LowestZ);
    this->HighestZ = Greater(this->HighestZ, other.HighestZ);
    this->Faults += other.Faults;
  }
};

/// As IsUsable asks.
constexpr double LargestCoordinate = 1e150;

struct TakeSurvey
{
  using Result = Survey;
  MeasureView Of;

  MONGE_DEVICE void operator()(int i, Survey& survey) const
  {
    const double weight = this->Of.Weights[i];
    const double* x = this->Of.Point(i);
    bool sound = weight >= 0 && weight < HUGE_VAL;
    for (int d = 0; d < this->Of.Dimension; ++d)
    {
      sound = sound && fabs(x[d]) < LargestCoordinate;
    }
    const double z = x[this->Of.Dimension - 1];
    survey.Merge({ weight, 0, weight, weight, z, z, i, sound ? 0 : 1 });
  }
};

/// The weighted sums of up to three axes' offsets from an Origin.
struct FirstMoments
{
  using Result = Totals;
  MeasureView Of;
  const double* Origin;
  int FirstAxis;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    const double* x = this->Of.Point(i) + this->FirstAxis;
    const double* origin = this->Origin + this->FirstAxis;
    for (int d = 0; d < 3; ++d)
    {
      totals.Sum[d] +=
        this->FirstAxis + d < this->Of.Dimension ? this->Of.Weights[i] * (x[d] - origin[d]) : 0;
    }
  }
};

/// Sum[0] is the weighted sum of the squared distances from a center.
struct SecondMoment
{
  using Result = Totals;
  MeasureView Of;
  const double* Center;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    for (int d = 0; d < this->Of.Dimension; ++d)
    {
      totals.Sum[0] += this->Of.Weights[i] * Square(this->Of.Point(i)[d] - this->Center[d]);
    }
  }
};

/// Out = Factor (In - Origin) / Divisor, with axes dropped or filled with 0. The Origin may be
/// null. Sum[0] counts the coordinates that do not come out under the Limit.
struct MapPoints
{
  using Result = Totals;
  MeasureView In;
  const double* Origin = nullptr;
  double Factor = 1;
  double Divisor = 1;
  int Dimension = 0;
  double Limit = HUGE_VAL;
  double* Out = nullptr;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    for (int d = 0; d < this->Dimension; ++d)
    {
      const double x = d < this->In.Dimension ? this->Factor *
          (this->In.Point(i)[d] - (this->Origin != nullptr ? this->Origin[d] : 0)) / this->Divisor
                                              : 0;
      this->Out[ByPoint(i, d, this->Dimension)] = x;
      totals.Sum[0] += fabs(x) < this->Limit ? 0 : 1;
    }
  }
};

/// Out = In / Divisor, or 0 where In is under the Least.
struct ScaleWeights
{
  const double* In;
  double Least;
  double Divisor;
  double* Out;

  MONGE_DEVICE void operator()(int i) const
  {
    this->Out[i] = this->In[i] < this->Least ? 0 : this->In[i] / this->Divisor;
  }
};

struct MarkMassive
{
  const double* Weights;
  int* Marks;

  MONGE_DEVICE void operator()(int i) const { this->Marks[i] = this->Weights[i] > 0 ? 1 : 0; }
};

/// Lists the items that were marked, given the scan of the marks.
struct ListMarked
{
  const int* Scanned;
  int* List;

  MONGE_DEVICE void operator()(int i) const
  {
    if (this->Scanned[i + 1] > this->Scanned[i])
    {
      this->List[this->Scanned[i]] = i;
    }
  }
};

/// Some points of a measure, and their weights if there is room for them.
struct TakePoints
{
  MeasureView From;
  const int* Indices;
  double* Positions;
  double* Weights;

  MONGE_DEVICE void operator()(int k) const
  {
    for (int d = 0; d < this->From.Dimension; ++d)
    {
      this->Positions[ByPoint(k, d, this->From.Dimension)] = this->From.Point(this->Indices[k])[d];
    }
    if (this->Weights != nullptr)
    {
      this->Weights[k] = this->From.Weights[this->Indices[k]];
    }
  }
};

using MeasureSteps = StepList<TakeSurvey, FirstMoments, SecondMoment, MapPoints, ScaleWeights,
  MarkMassive, ListMarked, TakePoints>;
}
