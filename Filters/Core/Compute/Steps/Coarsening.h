// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps that make a graph's next coarser one: pairs by rounds of handshakes along strong edges,
// which the nodes left over join. The graph's size is in the back end's memory, and the steps run
// over a bound on it, so that several levels are made without a wait.

#include "Compute/SortJob.h"
#include "Compute/Step.h"

namespace monge::op
{
/// Each edge is listed at both its ends.
struct GraphView
{
  const int* Starts;
  const int* Others;

  MONGE_DEVICE Span Edges(int node) const { return { this->Starts[node], this->Starts[node + 1] }; }
};

struct GraphSize
{
  int Nodes;
  int Edges;
};

struct Matching
{
  GraphView Graph;
  const GraphSize* Size;
  const double* Weights;
  double* Heaviest; ///< Of each node's edges.
  int* Strongest;   ///< The other end of that, or -1.
  int* Wanted;
  int* Partners; ///< Or -1.
};

/// The same from both ends, and other in each round.
MONGE_PORTABLE std::uint32_t EdgeLot(int a, int b, int round)
{
  const std::uint64_t both =
    static_cast<std::uint64_t>(a + round + 1) * static_cast<std::uint64_t>(b + round + 1) +
    static_cast<std::uint64_t>(a ^ b);
  return static_cast<std::uint32_t>(both * both * 0x9E3779B97F4A7C15ULL >> 33);
}

/// In round 0 each node wants its strongest neighbor. Then it draws lots among the strong ones
/// left.
struct Propose
{
  static constexpr int Grain = 512;

  /// Two nodes may pair along an edge with this share of the weight of either's heaviest.
  static constexpr double StrongShare = 0.5;

  Matching Of;
  int Round;

  MONGE_DEVICE void operator()(int node) const
  {
    const Matching& of = this->Of;
    if (node >= of.Size->Nodes ||
      (this->Round > 0 && (of.Partners[node] >= 0 || of.Wanted[node] < 0)))
    {
      return;
    }
    const Span edges = of.Graph.Edges(node);
    double best = -1;
    int wanted = -1;
    for (int edge = edges.Begin; edge < edges.End; ++edge)
    {
      const int other = of.Graph.Others[edge];
      double merit = of.Weights[edge];
      if (this->Round > 0)
      {
        const bool strong = merit >= StrongShare * Lesser(of.Heaviest[node], of.Heaviest[other]);
        merit = (strong & (of.Partners[other] < 0)) != 0
          ? static_cast<double>(EdgeLot(node, other, this->Round))
          : -1;
      }
      wanted = merit > best ? other : wanted;
      best = Greater(best, merit);
    }
    of.Wanted[node] = wanted;
    if (this->Round == 0)
    {
      of.Heaviest[node] = best;
      of.Strongest[node] = wanted;
      of.Partners[node] = -1;
    }
  }
};

struct Accept
{
  Matching Of;

  MONGE_DEVICE void operator()(int node) const
  {
    const int wanted = node < this->Of.Size->Nodes ? this->Of.Wanted[node] : -1;
    if (wanted >= 0 && this->Of.Wanted[wanted] == node)
    {
      this->Of.Partners[node] = wanted;
    }
  }
};

/// Keys each node by the lower of its pair, or of its strongest neighbor's, or else by itself.
struct KeyByLeader
{
  Matching Of;
  SortKey* Keys;
  int* Members;

  MONGE_DEVICE void operator()(int node) const
  {
    const Matching& of = this->Of;
    const int host =
      node >= of.Size->Nodes ? -1 : (of.Partners[node] >= 0 ? node : of.Strongest[node]);
    this->Keys[node] = host >= 0 && of.Partners[host] >= 0 ? Lesser(host, of.Partners[host]) : node;
    this->Members[node] = node;
  }
};

/// Marks the last member of each aggregate, and gives each member's degree.
struct MarkAggregates
{
  Matching Of;
  const SortKey* Keys;
  const int* Members;
  int* Marks;
  int* Degrees;

  MONGE_DEVICE void operator()(int k) const
  {
    const int size = this->Of.Size->Nodes;
    this->Marks[k] = k < size && (k + 1 == size || this->Keys[k] != this->Keys[k + 1]) ? 1 : 0;
    this->Degrees[k] = k < size ? this->Of.Graph.Edges(this->Members[k]).Size() : 0;
  }
};

struct Aggregates
{
  const int* Members;
  int* MemberStarts;
  int* AggregateOf;
  int* CoarseEdgeOf; ///< By fine edge: its place among its aggregate's edges, or -1 within one.
  GraphSize* Size;   ///< Of the coarse graph.
};

/// From the scan of the marks. It runs over one item more.
struct NumberAggregates
{
  const GraphSize* Fine;
  const int* Scanned;
  Aggregates Out;

  MONGE_DEVICE void operator()(int k) const
  {
    if (k == 0 || this->Scanned[k] > this->Scanned[k - 1])
    {
      this->Out.MemberStarts[this->Scanned[k]] = k;
    }
    if (k < this->Fine->Nodes)
    {
      this->Out.AggregateOf[this->Out.Members[k]] = this->Scanned[k];
    }
    if (k == this->Fine->Nodes)
    {
      this->Out.Size->Nodes = this->Scanned[k];
    }
  }
};

/// Numbers each aggregate's distinct neighbors, through a hash table of twice its members' degree.
struct FindNeighbors
{
  static constexpr int Grain = 256;
  GraphView Graph;
  Aggregates Of;
  const int* Rooms; ///< The scan of the members' degrees.
  int* Tables;
  int* Neighbors;
  int* Counts;

  MONGE_DEVICE void operator()(int aggregate) const
  {
    const Span members = aggregate < this->Of.Size->Nodes
      ? Span{ this->Of.MemberStarts[aggregate], this->Of.MemberStarts[aggregate + 1] }
      : Span();
    const int room = this->Rooms[members.Begin];
    const std::uint32_t slots = 2U * (this->Rooms[members.End] - room);
    int* table = this->Tables + std::ptrdiff_t{ 2 } * room;
    int* neighbors = this->Neighbors + room;
    for (std::uint32_t slot = 0; slot < slots; ++slot)
    {
      table[slot] = -1;
    }
    int count = 0;
    for (int k = members.Begin; k < members.End; ++k)
    {
      const Span edges = this->Graph.Edges(this->Of.Members[k]);
      for (int edge = edges.Begin; edge < edges.End; ++edge)
      {
        const int other = this->Of.AggregateOf[this->Graph.Others[edge]];
        const std::uint32_t hash = static_cast<std::uint32_t>(other) * 0x9E3779B9U;
        auto slot = static_cast<std::uint32_t>(std::uint64_t{ hash } * slots >> 32);
        while (table[slot] >= 0 && neighbors[table[slot]] != other)
        {
          slot = slot + 1 == slots ? 0 : slot + 1;
        }
        const bool isNew = (table[slot] < 0) & (other != aggregate);
        neighbors[count] = other;
        this->Of.CoarseEdgeOf[edge] = table[slot] = isNew ? count : table[slot];
        count += isNew ? 1 : 0;
      }
    }
    this->Counts[aggregate] = count;
  }
};

struct ListCoarseEdges
{
  static constexpr int Grain = 256;
  GraphView Graph;
  const double* Weights;
  Aggregates Of;
  const int* Rooms;
  const int* Neighbors;
  const int* Starts;
  int* Others;
  double* CoarseWeights;

  MONGE_DEVICE void operator()(int aggregate) const
  {
    const int size = this->Of.Size->Nodes;
    if (aggregate >= size)
    {
      return;
    }
    const int first = this->Starts[aggregate];
    const int* neighbors = this->Neighbors + this->Rooms[this->Of.MemberStarts[aggregate]];
    for (int edge = first; edge < this->Starts[aggregate + 1]; ++edge)
    {
      this->Others[edge] = neighbors[edge - first];
      this->CoarseWeights[edge] = 0;
    }
    for (int k = this->Of.MemberStarts[aggregate]; k < this->Of.MemberStarts[aggregate + 1]; ++k)
    {
      const Span edges = this->Graph.Edges(this->Of.Members[k]);
      for (int edge = edges.Begin; edge < edges.End; ++edge)
      {
        if (const int place = this->Of.CoarseEdgeOf[edge]; place >= 0)
        {
          this->CoarseWeights[first + place] += this->Weights[edge];
        }
      }
    }
    if (aggregate == 0)
    {
      this->Of.Size->Edges = this->Starts[size];
    }
  }
};

using CoarseningSteps = StepList<Propose, Accept, KeyByLeader, MarkAggregates, NumberAggregates,
  FindNeighbors, ListCoarseEdges>;
}
