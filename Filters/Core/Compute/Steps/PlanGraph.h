// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps that make a graph of the entries which a plan's points have drawn, and a network on it. The
// nodes are the columns and then the rows.

#include "Compute/DrawJob.h"
#include "Compute/Steps/Coarsening.h"

namespace monge::op
{
/// Entries are drawn by their weight to the power of one over this. That favors weak ones, which
/// may be all that links two clusters.
constexpr double DrawTemperature = 1.5;

/// A node's draws, and for a column an edge of no weight to a partner of the column before.
constexpr int Offers = Draws + 1;

struct DrawnSide
{
  PointsView Points;
  const double* LogWeights;
  const double* Potential;
  const int* Partners;
  const double* Thresholds;
};

struct ListOffers
{
  static constexpr int Grain = 2048;
  DrawnSide Columns;
  DrawnSide Rows;
  int* Offered; ///< Offers for each node, of which the last are -1.
  int* Counts;
  int* Chain; ///< By column: the end of its edge of no weight, or -1.

  MONGE_DEVICE void operator()(int node) const
  {
    const int columns = this->Columns.Points.Count;
    const bool isColumn = node < columns;
    const int* partners =
      isColumn ? this->Columns.Partners + node : this->Rows.Partners + (node - columns);
    const int stride = isColumn ? columns : this->Rows.Points.Count;
    int* offered = this->Offered + std::ptrdiff_t{ Offers } * node;
    int link = isColumn && node > 0 ? Greater(partners[-1], 0) : -1;
    int count = 0;
    for (int k = 0; k < Draws; ++k)
    {
      const int partner = partners[ByAxis(k, 0, stride)];
      link = partner == link ? -1 : link;
      offered[count] = partner + (isColumn ? columns : 0);
      count += partner >= 0 ? 1 : 0;
    }
    if (link >= 0)
    {
      offered[count++] = columns + link;
    }
    this->Counts[node] = count;
    for (; count < Offers; ++count)
    {
      offered[count] = -1;
    }
    for (int k = 0; link >= 0 && k < Draws; ++k)
    {
      link = this->Rows.Partners[ByAxis(k, link, this->Rows.Points.Count)] == node ? -1 : link;
    }
    if (isColumn)
    {
      this->Chain[node] = link >= 0 ? columns + link : -1;
    }
  }
};

/// The place of an offer to `other` among a node's, or -1.
MONGE_DEVICE int OfferTo(const int* offered, int node, int other)
{
  int place = -1;
  for (int k = 0; k < Offers; ++k)
  {
    place = offered[std::ptrdiff_t{ Offers } * node + k] == other ? k : place;
  }
  return place;
}

/// Keys each offer by the node that gets it; or by the count, if that has made the same one.
struct KeyOffers
{
  const int* Offered;
  int Nodes;
  SortKey* Keys;
  int* Order;

  MONGE_DEVICE void operator()(int offer) const
  {
    const int other = this->Offered[offer];
    this->Keys[offer] =
      other < 0 || OfferTo(this->Offered, other, offer / Offers) >= 0 ? this->Nodes : other;
    this->Order[offer] = offer;
  }
};

/// A node's edges are its own offers, and then those that it has got. It runs over one item more.
struct StartEdges
{
  static constexpr int Grain = 1024;
  const int* OwnBefore;
  const SortKey* Keys;
  int Count;
  int* Starts;

  MONGE_DEVICE void operator()(int node) const
  {
    this->Starts[node] = this->OwnBefore[node] +
      PartitionPoint(
        0, this->Count, [&](int k) { return this->Keys[k] < static_cast<SortKey>(node); });
  }
};

struct ListEdges
{
  static constexpr int Grain = 1024;
  const int* Offered;
  const int* OwnBefore;
  const int* Order;
  const int* Starts;
  int* Others;
  int* Mirrors; ///< The same edge at its other end.

  MONGE_DEVICE void operator()(int node) const
  {
    const int first = this->Starts[node];
    const int own = this->OwnBefore[node + 1] - this->OwnBefore[node];
    for (int k = 0; k < own; ++k)
    {
      const int other = this->Others[first + k] =
        this->Offered[std::ptrdiff_t{ Offers } * node + k];
      if (const int back = OfferTo(this->Offered, other, node); back >= 0)
      {
        this->Mirrors[first + k] = this->Starts[other] + back;
      }
    }
    for (int edge = first + own; edge < this->Starts[node + 1]; ++edge)
    {
      const int offer = this->Order[edge - this->OwnBefore[node + 1]];
      const int mirror = this->Starts[offer / Offers] + offer % Offers;
      this->Others[edge] = offer / Offers;
      this->Mirrors[edge] = mirror;
      this->Mirrors[mirror] = edge;
    }
  }
};

/// For each row: its edges' LogKernel and Spreads. See PlanSample.
struct WeighEntries
{
  static constexpr int Grain = 256;
  GraphView Graph;
  DrawnSide Columns;
  DrawnSide Rows;
  const int* Chain;
  double Epsilon;
  double* LogKernel;
  float* Spreads;
  float* Shares; ///< Room for a number at each edge.

  /// That a point draws an entry which lies so far under the threshold that it has left.
  static MONGE_DEVICE double Chance(double shortfall)
  {
    return shortfall < 0 ? exp(shortfall / DrawTemperature) : 1;
  }

  MONGE_DEVICE void operator()(int i) const
  {
    const PointsView& y = this->Columns.Points;
    const Span edges = this->Graph.Edges(y.Count + i);
    double top = -HUGE_VAL;
    for (int edge = edges.Begin; edge < edges.End; ++edge)
    {
      const int j = this->Graph.Others[edge];
      double cost = 0;
      for (int d = 0; d < y.Dimension; ++d)
      {
        cost += Square(this->Rows.Points.Axis(d)[i] - y.Axis(d)[j]) / 2;
      }
      const double slack =
        (this->Rows.Potential[i] + this->Columns.Potential[j] - cost) / this->Epsilon;
      const double byRow = Chance(slack + this->Columns.LogWeights[j] - this->Rows.Thresholds[i]);
      const double byColumn =
        Chance(slack + this->Rows.LogWeights[i] - this->Columns.Thresholds[j]);
      const double chance = Greater(byRow + byColumn - byRow * byColumn, 1.0 / NoisePeriod);
      this->LogKernel[edge] = this->Chain[j] == y.Count + i ? -HUGE_VAL
                                                            : this->Rows.LogWeights[i] +
          this->Columns.LogWeights[j] - log(chance) - cost / this->Epsilon;
      top = Greater(top, this->LogKernel[edge] + this->Columns.Potential[j] / this->Epsilon);
    }

    double total = 0;
    for (int edge = edges.Begin; edge < edges.End; ++edge)
    {
      total += this->Shares[edge] = static_cast<float>(exp(this->LogKernel[edge] +
        this->Columns.Potential[this->Graph.Others[edge]] / this->Epsilon - top));
      this->Spreads[edge] = 0;
    }
    for (int d = 0; d < y.Dimension; ++d)
    {
      double mean = 0;
      for (int edge = edges.Begin; edge < edges.End; ++edge)
      {
        mean += this->Shares[edge] * y.Axis(d)[this->Graph.Others[edge]];
      }
      for (int edge = edges.Begin; edge < edges.End; ++edge)
      {
        this->Spreads[edge] += static_cast<float>(
          Square(y.Axis(d)[this->Graph.Others[edge]] - mean / total) / this->Epsilon);
      }
    }
    for (int edge = edges.Begin; edge < edges.End; ++edge)
    {
      this->Spreads[edge] = sqrtf(this->Spreads[edge]);
    }
  }
};

/// Sets a network from a plan's potentials, and from the Gradient at its columns if there is one.
struct FillNetwork
{
  static constexpr int Grain = 512;

  /// The logarithm of the least weight, whose inverse is still far from overflow.
  static constexpr double LeastLogWeight = -600;

  /// A wild trial step stays finite.
  static constexpr double LargestExponent = 50;
  static constexpr double PotentialRounding = 4e-16; ///< Relative.

  GraphView Graph;
  const int* Mirrors;
  const double* LogKernel;
  int Columns;
  const double* Masses[2]; ///< Of the columns, and of the rows.
  const double* Potentials[2];
  const double* Gradient;
  double Epsilon;
  double Softness; ///< Times eps.
  double Rounding; ///< Of a sum.
  double* Weights;
  double* Grounds;
  double* Demands;
  double* Noise;

  MONGE_DEVICE void operator()(int node) const
  {
    const bool isColumn = node < this->Columns;
    const double potential =
      (isColumn ? this->Potentials[0][node] : this->Potentials[1][node - this->Columns]) /
      this->Epsilon;
    const double mass = (isColumn ? this->Masses[0][node] : this->Masses[1][node - this->Columns]) *
      (this->Softness > 0
          ? exp(Clamp(-this->Softness * potential, LeastLogWeight / 2, LargestExponent))
          : 1);
    this->Grounds[node] = this->Softness * mass;
    this->Demands[node] = isColumn && this->Gradient != nullptr ? this->Gradient[node] : 0;
    this->Noise[node] = mass * (this->Rounding + PotentialRounding * fabs(potential));
    const Span edges = isColumn ? Span() : this->Graph.Edges(node);
    for (int edge = edges.Begin; edge < edges.End; ++edge)
    {
      const double exponent = this->LogKernel[edge] + potential +
        this->Potentials[0][this->Graph.Others[edge]] / this->Epsilon;
      this->Weights[edge] = this->Weights[this->Mirrors[edge]] =
        Lesser(exp(Clamp(exponent, LeastLogWeight, 100.0)), Greater(mass, exp(LeastLogWeight)));
    }
  }
};

/// A Newton step shifts mass along each edge, and so moves the mean of a row's partners. Sum[0] is
/// the square of that over the mass, in blurs.
struct SquaredMoves
{
  static constexpr int Grain = 1024;
  using Result = Totals;
  GraphView Graph;
  int Columns;
  const double* Conductances;
  const float* Spreads;
  const double* Step;
  const double* Masses;

  MONGE_DEVICE void operator()(int i, Totals& totals) const
  {
    const Span edges = this->Graph.Edges(this->Columns + i);
    double moment = 0;
    for (int edge = edges.Begin; edge < edges.End; ++edge)
    {
      moment += this->Conductances[edge] * this->Spreads[edge] *
        fabs(this->Step[this->Columns + i] - this->Step[this->Graph.Others[edge]]);
    }
    totals.Sum[0] += moment * moment / this->Masses[i];
  }
};

using PlanGraphSteps =
  StepList<ListOffers, KeyOffers, StartEdges, ListEdges, WeighEntries, FillNetwork, SquaredMoves>;
}
