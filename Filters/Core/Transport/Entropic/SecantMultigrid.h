// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"
#include "Compute/Steps/NetworkPasses.h"

#include <map>

namespace monge
{
/// A connected graph on a back end, with each edge listed at both its ends.
struct Graph
{
  op::GraphView View() const { return { this->Starts.Data(), this->Others.Data() }; }
  int Size() const { return static_cast<int>(this->Starts.Size()) - 1; }

  Buffer<int> Starts;
  Buffer<int> Others; ///< It may have room to spare.
  int Split = 0;      ///< If not 0, all edges join a node before this to one from it on.
};

/// A network whose edges carry their weight times sinh of the drop in potential along them.
struct Network
{
  Vector Weights; ///< By edge, and positive. The rest is by node.
  Vector Grounds; ///< The weights of edges to a fixed potential of 0.
  Vector Demands;
  Vector Noise;     ///< The part of a demand that may be rounding.
  double Slack = 0; ///< A group may demand this beyond its Noise, and not count as stranded.
};

struct NetworkSummary
{
  double Energy = 0;   ///< The demands times the potentials.
  double Stranded = 0; ///< The demand of groups of nodes that have no edge worth the name.
};

/// Damped Newton steps on a Network, by aggregation multigrid with Notay's K-cycle.
///
/// Weights span hundreds of orders, so a plain Newton step would throw a weakly linked group of
/// nodes far past its place. Each aggregate's edges therefore take the slope of the secant to the
/// flow that it demands, in place of the tangent's.
class SecantMultigrid
{
public:
  /// The aggregates follow the network's heaviest weights as they are now. The arguments must
  /// outlive it.
  SecantMultigrid(Backend& backend, const Graph& graph, Network& network);

  /// Returns the potentials, by `cycles` steps of flexible conjugate gradients. It uses up the
  /// network, and leaves the secants' slopes as its weights.
  const double* Solve(int cycles);

  /// Of the last Solve.
  Later<NetworkSummary> Summary();

private:
  /// A graph's aggregates, and the graph between them.
  struct Contraction
  {
    Buffer<int> Members, MemberStarts, AggregateOf, CoarseEdgeOf;
    Buffer<op::GraphSize> Size;
    Graph Coarse;
    Vector Weights;

    op::Aggregates View() const
    {
      return { this->Members.Data(), this->MemberStarts.Data(), this->AggregateOf.Data(),
        this->CoarseEdgeOf.Data(), this->Size.Data() };
    }
  };

  struct Script
  {
    std::vector<op::Pass> Passes;
    Buffer<op::Pass> Resident;
  };

  Contraction Contract(op::GraphView graph, const op::GraphSize* size, const double* weights,
    op::GraphSize bound) const;
  void AddLevel(op::GraphView graph, op::GraphSize size, int split, Network* network);
  void Cycle(int depth, std::vector<op::Pass>& passes) const;
  void ConjugateGradients(int depth, int steps, std::vector<op::Pass>& passes) const;

  Backend& Device;
  std::vector<Contraction> Contractions;
  std::vector<op::NetworkLevel> Levels;
  std::vector<Vector> Memory;
  std::vector<Buffer<op::NetworkTotals>> Parts;
  Buffer<op::NetworkLevel> Resident;
  std::map<int, Script> Scripts; ///< By the number of cycles.
};
}
