// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The passes of SecantMultigrid. A solve has no branch, and its scalars stay with the back end, so
// it is a fixed list of passes. A team takes a chunk of one pass, or a whole run of small ones.

#include "Compute/Steps/Coarsening.h"

#include <cfloat>

namespace monge::op
{
/// Sums, and the node of the largest degree.
struct NetworkTotals
{
  double Sum[3] = {};
  double Degree = -1;
  int Node = 0;

  MONGE_PORTABLE void Merge(const NetworkTotals& other)
  {
    for (int k = 0; k < 3; ++k)
    {
      this->Sum[k] += other.Sum[k];
    }
    if (other.Degree > this->Degree || (other.Degree == this->Degree && other.Node < this->Node))
    {
      this->Degree = other.Degree;
      this->Node = other.Node;
    }
  }
};

/// The levels lie in one array, finest first.
struct NetworkLevel
{
  GraphView Graph;
  Aggregates Down; ///< To the next coarser.
  int Size;
  int Chunk;
  int Split;      ///< If not 0, all edges join a node before this to one from it on.
  double Damping; ///< Of a Jacobi step.
  double Slack;   ///< See Network.

  double* Weights;
  double* Tangents; ///< The weights before any was raised.
  double* EdgeGains;

  double* Grounds;
  double* Demands;
  double* Noise;
  double* Gains; ///< What a node's edges are multiplied by on this level, and on all.
  double* AllGains;
  double* InverseDegrees;
  double* Rest;
  double* Guess;
  double* Step;
  double* Direction;
  double* Product;
  double* Solution;
  const double* Answer; ///< Its Solution if it is accelerated, and else its Step.

  ///@{
  /// By chunk.
  NetworkTotals* Stranded;
  NetworkTotals* Overlaps;
  NetworkTotals* Curvatures;
  ///@}

  MONGE_PORTABLE int Chunks() const { return (this->Size + this->Chunk - 1) / this->Chunk; }
};

enum class PassKind : short
{
  Survey,
  Open,
  Coarsen,
  Settle,
  Presmooth,
  RelaxFirst,
  RelaxSecond,
  Restrict,
  Prolong,
  Postsmooth,
  Overlap,
  Direct,
  Multiply,
  Descend,
  Energy
};

struct Pass
{
  PassKind Kind;
  unsigned char Level; ///< Whose nodes it runs over.
  bool Continues; ///< It is not the first step of conjugate gradients; or there is a coarser level.
};

struct RunPasses
{
  static constexpr int Threads = 256;
  static constexpr int Grain = 2;
  using Scratch = NetworkTotals;

  /// The largest drop along a group's edges. Pairs that pruning has left out begin to count past
  /// it.
  static constexpr double LargestDrop = 12;

  /// A demand that is only noise asks for a drop of at most one over this.
  static constexpr double NoiseMargin = 10;

  /// Edges that carry this many times less than is demanded say nothing of how far it must travel.
  static constexpr double StrandedRatio = 1e4;

  const NetworkLevel* Levels;
  const Pass* Passes;
  Span Run;

  template <class Team>
  MONGE_DEVICE void operator()(int chunk, Team& team) const
  {
    for (int p = this->Run.Begin; p < this->Run.End; ++p)
    {
      const Pass pass = this->Passes[p];
      const NetworkLevel* level = this->Levels + pass.Level;
      const Span nodes{ chunk * level->Chunk, Lesser((chunk + 1) * level->Chunk, level->Size) };
      if (pass.Kind <= PassKind::Settle)
      {
        Prepare(team, pass, level, chunk, nodes);
      }
      else if (pass.Kind <= PassKind::Postsmooth)
      {
        Cycle(team, pass, level, nodes);
      }
      else
      {
        Accelerate(team, pass, *level, chunk, nodes);
      }
    }
  }

  template <class Team, class F>
  static MONGE_DEVICE void Gather(Team& team, Span nodes, NetworkTotals& part, const F& f)
  {
    const auto totals = Reduce<NetworkTotals>(team, nodes, f);
    Once(team, [&] { part = totals; });
  }

  template <class Team>
  static MONGE_DEVICE NetworkTotals Total(
    Team& team, const NetworkLevel& level, const NetworkTotals* parts)
  {
    return Reduce<NetworkTotals>(
      team, { 0, level.Chunks() }, [&](int k, NetworkTotals& totals) { totals.Merge(parts[k]); });
  }

  /// Finds a node's gain: the secant's slope over the tangent's. Returns the demand that is
  /// stranded.
  static MONGE_DEVICE double RaiseToSecant(
    const NetworkLevel& level, int node, double weight, double tangent)
  {
    const double degree = weight + level.Grounds[node];
    const double demand = fabs(level.Demands[node]);
    const double real = demand - level.Noise[node] - level.Slack;
    const double stranded =
      degree != 0 && real > StrandedRatio * (tangent + level.Grounds[node]) ? real : 0;
    const double flow = demand / degree;
    level.Gains[node] = degree == 0
      ? 1
      : Greater(flow > 0.5 ? flow / Lesser(asinh(flow), LargestDrop) : 1,
          NoiseMargin * level.Noise[node] / degree);
    level.Grounds[node] *= level.Gains[node];
    return stranded;
  }

  static MONGE_DEVICE double Coarsen(const NetworkLevel& fine, const NetworkLevel& level, int node)
  {
    const Span own = level.Graph.Edges(node);
    for (int edge = own.Begin; edge < own.End; ++edge)
    {
      level.Weights[edge] = level.Tangents[edge] = 0;
    }
    double sums[5] = {};
    for (int k = fine.Down.MemberStarts[node]; k < fine.Down.MemberStarts[node + 1]; ++k)
    {
      const int member = fine.Down.Members[k];
      const double gain = fine.Gains[member];
      const Span edges = fine.Graph.Edges(member);
      for (int edge = edges.Begin; edge < edges.End; ++edge)
      {
        if (const int place = fine.Down.CoarseEdgeOf[edge]; place >= 0)
        {
          const double weight =
            fine.Weights[edge] * Greater(gain, fine.Gains[fine.Graph.Others[edge]]);
          const double tangent = fine.Tangents[edge];
          level.Weights[own.Begin + place] += weight;
          level.Tangents[own.Begin + place] += tangent;
          sums[0] += weight;
          sums[1] += tangent;
        }
      }
      sums[2] += fine.Grounds[member];
      sums[3] += fine.Demands[member];
      sums[4] += fine.Noise[member];
    }
    level.Grounds[node] = sums[2];
    level.Demands[node] = sums[3];
    level.Noise[node] = sums[4];
    return RaiseToSecant(level, node, sums[0], sums[1]);
  }

  /// Multiplies a node's edges by their gains on this level and on the coarser ones.
  static MONGE_DEVICE void Settle(const NetworkLevel& level, const NetworkLevel* coarse, int node)
  {
    const int aggregate = coarse != nullptr ? level.Down.AggregateOf[node] : 0;
    const double inherited = coarse != nullptr ? coarse->AllGains[aggregate] : 1;
    const double* coarseGains =
      coarse != nullptr ? coarse->EdgeGains + coarse->Graph.Starts[aggregate] : nullptr;
    const double own = level.Gains[node];

    // A node with no ground may gain on every level, and its 0 must stay 0.
    level.AllGains[node] = Lesser(own * inherited, DBL_MAX);
    double degree = level.Grounds[node] *= inherited;
    const Span edges = level.Graph.Edges(node);
    for (int edge = edges.Begin; edge < edges.End; ++edge)
    {
      const int place = coarse != nullptr ? level.Down.CoarseEdgeOf[edge] : -1;
      const double gain = Greater(own, level.Gains[level.Graph.Others[edge]]);
      const double more = place < 0 ? 1 : coarseGains[place];
      if (level.EdgeGains != nullptr)
      {
        level.EdgeGains[edge] = gain * more;
      }
      degree += level.Weights[edge] = level.Weights[edge] * gain * more;
    }
    level.InverseDegrees[node] = degree > 0 ? 1 / degree : 0;
    level.Rest[node] = level.Demands[node];
  }

  template <class Team>
  static MONGE_DEVICE void Prepare(
    Team& team, Pass pass, const NetworkLevel* at, int chunk, Span nodes)
  {
    const NetworkLevel& level = *at;
    if (pass.Kind == PassKind::Survey)
    {
      Gather(team, nodes, level.Overlaps[chunk],
        [&](int node, NetworkTotals& totals)
        {
          double weight = 0;
          for (int edge = level.Graph.Starts[node]; edge < level.Graph.Starts[node + 1]; ++edge)
          {
            weight += level.Weights[edge];
          }
          level.Rest[node] = weight;
          totals.Merge(
            { { level.Demands[node], level.Noise[node], level.Grounds[node] }, weight, node });
        });
    }
    else if (pass.Kind == PassKind::Open)
    {
      // Without a ground, the potentials' level is free, and demands can be met only if they sum to
      // 0. This grounds the heaviest node, and takes the sum for noise.
      const NetworkTotals all = Total(team, level, level.Overlaps);
      Gather(team, nodes, level.Stranded[chunk],
        [&](int node, NetworkTotals& totals)
        {
          if (all.Sum[2] == 0)
          {
            level.Demands[node] -= all.Sum[0] / all.Sum[1] * level.Noise[node];
            level.Grounds[node] = node == all.Node ? all.Degree : 0;
          }
          totals.Sum[0] += RaiseToSecant(level, node, level.Rest[node], level.Rest[node]);
        });
    }
    else if (pass.Kind == PassKind::Coarsen)
    {
      Gather(team, nodes, level.Stranded[chunk],
        [&](int node, NetworkTotals& totals) { totals.Sum[0] += Coarsen(at[-1], level, node); });
    }
    else
    {
      team.For(nodes, [&](int node) { Settle(level, pass.Continues ? at + 1 : nullptr, node); });
    }
  }

  static MONGE_DEVICE double Outflow(const NetworkLevel& level, const double* potentials, int node)
  {
    const double own = potentials[node];
    const Span edges = level.Graph.Edges(node);
    double sum = level.Grounds[node] * own;
    for (int edge = edges.Begin; edge < edges.End; ++edge)
    {
      sum += level.Weights[edge] * (own - potentials[level.Graph.Others[edge]]);
    }
    return sum;
  }

  /// A level that has a Split takes red-black Gauss-Seidel steps, and any other Jacobi's.
  template <class Team>
  static MONGE_DEVICE void Cycle(Team& team, Pass pass, const NetworkLevel* at, Span nodes)
  {
    const NetworkLevel& level = *at;
    const Span first{ nodes.Begin, level.Split > 0 ? Lesser(nodes.End, level.Split) : nodes.End };
    switch (pass.Kind)
    {
      case PassKind::Presmooth:
        return team.For(first,
          [&](int node)
          { level.Guess[node] = level.Damping * level.Rest[node] * level.InverseDegrees[node]; });
      case PassKind::RelaxFirst:
      case PassKind::RelaxSecond:
        return team.For(pass.Kind == PassKind::RelaxFirst
            ? first
            : Span{ Greater(nodes.Begin, level.Split), nodes.End },
          [&](int node)
          {
            const Span edges = level.Graph.Edges(node);
            double sum = level.Rest[node];
            for (int edge = edges.Begin; edge < edges.End; ++edge)
            {
              sum += level.Weights[edge] * level.Step[level.Graph.Others[edge]];
            }
            level.Step[node] = sum * level.InverseDegrees[node];
          });
      case PassKind::Restrict:
        return team.For(nodes,
          [&](int node)
          {
            const NetworkLevel& fine = at[-1];
            const int balanced = fine.Split > 0 ? fine.Split : fine.Size;
            double rest = 0;
            for (int k = fine.Down.MemberStarts[node];
                 k < fine.Down.MemberStarts[node + 1] && fine.Down.Members[k] < balanced; ++k)
            {
              rest +=
                fine.Rest[fine.Down.Members[k]] - Outflow(fine, fine.Guess, fine.Down.Members[k]);
            }
            level.Rest[node] = rest;
          });
      case PassKind::Prolong:
        return team.For(first,
          [&](int node) { level.Guess[node] += at[1].Answer[level.Down.AggregateOf[node]]; });
      default:
        return team.For(nodes,
          [&](int node)
          {
            level.Step[node] = level.Guess[node] +
              level.Damping * (level.Rest[node] - Outflow(level, level.Guess, node)) *
                level.InverseDegrees[node];
          });
    }
  }

  /// Flexible conjugate gradients. An overflow must reach the result, and not pass for a step of 0.
  template <class Team>
  static MONGE_DEVICE void Accelerate(
    Team& team, Pass pass, const NetworkLevel& level, int chunk, Span nodes)
  {
    if (pass.Kind == PassKind::Overlap || pass.Kind == PassKind::Energy)
    {
      const double* x = pass.Kind == PassKind::Energy ? level.Demands : level.Step;
      const double* y = pass.Kind == PassKind::Energy ? level.Solution : level.Product;
      Gather(team, nodes, level.Overlaps[chunk],
        [&](int node, NetworkTotals& totals) { totals.Sum[0] += x[node] * y[node]; });
    }
    else if (pass.Kind == PassKind::Direct)
    {
      const double curvature = pass.Continues ? Total(team, level, level.Curvatures).Sum[0] : 0;
      const double overlap =
        curvature <= 0 ? 0 : Total(team, level, level.Overlaps).Sum[0] / curvature;
      team.For(nodes,
        [&](int node)
        {
          level.Direction[node] =
            level.Step[node] - (pass.Continues ? overlap * level.Direction[node] : 0);
        });
    }
    else if (pass.Kind == PassKind::Multiply)
    {
      Gather(team, nodes, level.Curvatures[chunk],
        [&](int node, NetworkTotals& totals)
        {
          level.Product[node] = Outflow(level, level.Direction, node);
          totals.Sum[0] += level.Direction[node] * level.Product[node];
          totals.Sum[1] += level.Direction[node] * level.Rest[node];
        });
    }
    else
    {
      const NetworkTotals totals = Total(team, level, level.Curvatures);
      const double length = totals.Sum[0] <= 0 ? 0 : totals.Sum[1] / totals.Sum[0];
      team.For(nodes,
        [&](int node)
        {
          level.Solution[node] =
            (pass.Continues ? level.Solution[node] : 0) + length * level.Direction[node];
          level.Rest[node] -= length * level.Product[node];
        });
    }
  }
};

/// Over the levels, after an Energy pass: Sum[0] is the energy, and High the most that is stranded.
struct ConcludeNetwork
{
  using Result = Totals;
  const NetworkLevel* Levels;

  MONGE_DEVICE void operator()(int depth, Totals& totals) const
  {
    const NetworkLevel& level = this->Levels[depth];
    double stranded = 0;
    for (int chunk = 0; chunk < level.Chunks(); ++chunk)
    {
      stranded += level.Stranded[chunk].Sum[0];
      totals.Sum[0] += depth == 0 ? level.Overlaps[chunk].Sum[0] : 0;
    }
    totals.Bound(stranded);
  }
};

using NetworkSteps = StepList<RunPasses, ConcludeNetwork>;
}
