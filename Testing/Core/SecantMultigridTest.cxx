// SPDX-License-Identifier: BSD-3-Clause
#include "Backends.h"

#include "Transport/Entropic/SecantMultigrid.h"

#include <cmath>

namespace monge::testing
{
namespace
{
struct Flow
{
  std::vector<double> Potentials;
  double Energy;
};

/// A chain with these weights, through which a flow goes from the first node to the last.
Flow SolveChain(Backend& device, const std::vector<double>& weights, double flow, int cycles = 8)
{
  std::vector<int> starts{ 0 };
  std::vector<int> others;
  std::vector<double> both;
  for (int edge = 0; edge < static_cast<int>(weights.size()); ++edge)
  {
    starts.push_back(2 * edge + 1);
    others.insert(others.end(), { edge + 1, edge });
    both.insert(both.end(), 2, weights[edge]);
  }
  starts.push_back(static_cast<int>(others.size()));
  std::vector<double> demands(weights.size() + 1);
  demands.front() = flow;
  demands.back() = -flow;
  const Graph chain{ device.Upload(starts), device.Upload(others) };
  Network network{ device.Upload(both), device.Zeros(demands.size()), device.Upload(demands),
    device.Filled(demands.size(), 1e-16) };
  SecantMultigrid multigrid(device, chain, network);
  return { *device.Fetch(multigrid.Solve(cycles), demands.size()), multigrid.Summary()->Energy };
}

TEST_P(Backends, ASmallFlowThroughANetworkObeysOhmsLaw)
{
  const std::vector<double> weights = { 1, 1e-3, 2, 5, 1e-4, 1, 0.1 };
  constexpr double flow = 1e-6;
  const std::vector<double> potentials = SolveChain(*this->Device, weights, flow).Potentials;
  for (std::size_t k = 0; k < weights.size(); ++k)
  {
    EXPECT_NEAR((potentials[k] - potentials[k + 1]) * weights[k] / flow, 1, 1e-4);
  }
}

TEST_P(Backends, ALongChainsResistanceIsTheSumOfItsLinks)
{
  // Its first levels take several chunks.
  std::vector<double> weights(1500);
  double resistance = 0;
  for (std::size_t k = 0; k < weights.size(); ++k)
  {
    resistance += 1 / (weights[k] = std::exp(3 * std::sin(k * k)));
  }
  EXPECT_NEAR(SolveChain(*this->Device, weights, 1e-6, 30).Energy / (1e-12 * resistance), 1, 1e-2);
}

TEST_P(Backends, LinksOfNoWeightOnSeveralLevelsGiveABoundedStep)
{
  const Flow step = SolveChain(*this->Device, { 1e-260, 1, 1, 1e-260, 1, 1 }, 1);
  EXPECT_GT(step.Energy, 1);
  EXPECT_LT(step.Energy, 100);
}
}
}
