// SPDX-License-Identifier: BSD-3-Clause
#include "Sampling/EvenSamples.h"

#include "Base/Random.h"
#include "Spatial/Cloud.h"

#include <algorithm>
#include <utility>

namespace monge
{
std::vector<int> FarthestPoints(const Measure& measure, int count)
{
  // Only the tiles that a new point comes near need another look.
  Context serial(1);
  const std::unique_ptr<Backend> cpu = MakeCpuBackend(serial);
  const Cloud cloud(*cpu, measure);
  const HostCloud& tree = cloud.OnHost();
  const PointsView points = tree.View();
  std::vector<const TreeNode*> tiles;
  for (const TreeNode& node : std::span(cloud.Nodes.Data(), cloud.Nodes.Size()))
  {
    if (node.Left == 0 && node.Range.Size() > 0)
    {
      tiles.push_back(&node);
    }
  }
  std::vector<double> gaps(points.Count);
  std::vector<int> farthest(tiles.size());
  const auto approach = [&](const double* x, bool afresh)
  {
    int best = tiles[0]->Range.Begin;
    for (std::size_t t = 0; t < tiles.size(); ++t)
    {
      double bound = 0;
      for (int d = 0; d < std::min(points.Dimension, TreeAxes); ++d)
      {
        bound += std::pow(x[d] - std::clamp(x[d], tiles[t]->Low[d], tiles[t]->High[d]), 2);
      }
      if (afresh || bound < gaps[farthest[t]])
      {
        farthest[t] = tiles[t]->Range.Begin;
        for (int i = tiles[t]->Range.Begin; i < tiles[t]->Range.End; ++i)
        {
          double square = 0;
          for (int d = 0; d < points.Dimension; ++d)
          {
            square += std::pow(points.Axis(d)[i] - x[d], 2);
          }
          gaps[i] = afresh ? square : std::min(gaps[i], square);
          farthest[t] = gaps[i] > gaps[farthest[t]] ? i : farthest[t];
        }
      }
      best = t == 0 || gaps[farthest[t]] > gaps[best] ? farthest[t] : best;
    }
    return best;
  };

  std::vector<int> chosen;
  int next = approach(Centroid(measure).data(), true);
  do
  {
    chosen.push_back(tree.Order[next]);
    next = approach(measure.Positions[chosen.back()], chosen.size() == 1);
  } while (static_cast<int>(chosen.size()) < count && gaps[next] > 0);
  return chosen;
}

std::vector<int> NearestCenters(Context& context, const Points& points, const Points& centers)
{
  const auto cpu = MakeCpuBackend(context);
  return FindNearest(*cpu, Cloud(*cpu, Uniform(points)), Cloud(*cpu, Uniform(centers))).Indices;
}

Measure Lloyd(Context& context, const Measure& measure, Measure centers, int steps)
{
  const auto cpu = MakeCpuBackend(context);
  const Cloud cloud(*cpu, measure);
  for (int step = 0; step < steps; ++step)
  {
    const std::vector<int> cells = FindNearest(*cpu, cloud, Cloud(*cpu, centers)).Indices;
    Measure means{ Points(centers.Size(), measure.Dimension()),
      std::vector<double>(centers.Size()) };
    for (std::size_t i = 0; i < cells.size(); ++i)
    {
      means.Weights[cells[i]] += measure.Weights[i];
      for (int d = 0; d < measure.Dimension(); ++d)
      {
        means.Positions[cells[i]][d] += measure.Weights[i] * measure.Positions[i][d];
      }
    }
    means = Subset(means, Support(means));
    for (std::size_t k = 0; k < means.Positions.Values.size(); ++k)
    {
      means.Positions.Values[k] /= means.Weights[k / measure.Dimension()];
    }
    if (std::exchange(centers, means).Positions.Values == means.Positions.Values)
    {
      break;
    }
  }
  return centers;
}

Measure EvenSamples(Context& context, const Measure& measure, int count, int steps)
{
  return Lloyd(context, measure, Subset(measure, FarthestPoints(measure, count)), steps);
}

Measure KMeans(Context& context, const Measure& measure, int count)
{
  // A few large cells have many local optima, and take many steps to settle. Many small ones are
  // nearly even from the start.
  constexpr int few = 64;
  constexpr int restarts = 48;
  // Lloyd's steps for many cells; and for few, on a summary of the points, on each start, and at
  // last.
  constexpr int manySteps = 20;
  constexpr int summaryPoints = 1024;
  constexpr int summarySteps = 3;
  constexpr int restartSteps = 50;
  constexpr int finalSteps = 30;
  if (count > few)
  {
    return EvenSamples(context, measure, count, manySteps);
  }
  const Measure summary = EvenSamples(context, measure, summaryPoints, summarySteps);
  Random random(1);
  Measure best;
  double least = HUGE_VAL;
  for (int restart = 0; restart < restarts; ++restart)
  {
    std::vector<int> picks(count);
    std::generate(picks.begin(), picks.end(),
      [&] { return static_cast<int>(random.Uniform() * static_cast<double>(summary.Size())); });
    const Measure centers = Lloyd(context, summary,
      Subset(summary, restart == 0 ? FarthestPoints(summary, count) : picks), restartSteps);
    // The variance within the cells is the whole variance less that between them.
    if (const double cost = -Extent(centers); cost < least && centers.Size() >= best.Size())
    {
      least = cost;
      best = centers;
    }
  }
  return Lloyd(context, measure, best, finalSteps);
}
}
