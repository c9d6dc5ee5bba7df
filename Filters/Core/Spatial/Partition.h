// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/ResidentMeasure.h"
#include "Parallel/Route.h"

namespace monge
{
/// A region of space for each rank, by recursive coordinate bisection of a sample, so that they
/// hold about as many points each. Only the first three coordinates count.
class Partition
{
public:
  /// For data that is not Spread.
  Partition() = default;

  /// All ranks have the same sample, of about SampleSize points.
  Partition(int ranks, const Points& sample);
  static std::size_t SampleSize(int ranks);

  /// For the points of some measures together.
  Partition(Backend& backend, const std::vector<ResidentMeasure>& measures);

  /// This one if it balances another measure too, as it does for one that nearly coincides with its
  /// own. Else one for that measure.
  Partition For(Backend& backend, const ResidentMeasure& measure) const;

  /// No plane parts a pile, so its points are dealt out by their `number`.
  int RankOf(const double* x, std::size_t number = 0) const;

  /// Those whose regions come within `reach` of a point along each axis.
  void ListRanksNear(const double* x, double reach, std::vector<int>& ranks) const;

private:
  struct Node
  {
    Span Ranks;
    int Axis = -1; ///< None for one rank's region, or for a pile.
    double Plane = 0;
    int Left = 0; ///< The children are Left and Left + 1.
  };

  void Bisect(int node, const Points& sample, std::span<int> members);

  /// The largest share of a rank, over the mean.
  double Imbalance(const Points& sample) const;

  std::vector<Node> Nodes;
  double OwnImbalance = 1;
};

/// The way of a measure's points to the ranks whose regions they lie in, and back. It does nothing
/// unless the data is Spread.
class Redistribution
{
public:
  Redistribution() = default;

  /// Replaces the measure by the points that arrive.
  Redistribution(Backend& backend, const Partition& regions, ResidentMeasure& measure);

  /// From `width` values for each point that has arrived to those for each that was here before.
  SharedVector Back(Backend& backend, SharedVector values, int width) const;

  template <class T>
  std::vector<T> Back(std::vector<T> values, int width = 1) const
  {
    return this->Way ? this->Returned(values.data(), width) : std::move(values);
  }

private:
  template <class T>
  std::vector<T> Returned(const T* values, int width) const
  {
    std::vector<T> back = LargeVector<T>(this->Way->Departures().size() * width);
    this->Way->ReplyInto(values, back.data(), width);
    return back;
  }

  std::shared_ptr<const Route> Way;
};

/// The measure as it arrives, for one that need not go back.
ResidentMeasure Redistributed(Backend& backend, const Partition& regions, ResidentMeasure measure);
}
