// SPDX-License-Identifier: BSD-3-Clause
#include "Sampling/EvenSamples.h"

#include "Base/Random.h"
#include "Sampling/SampleBatch.h"

#include <algorithm>
#include <utility>

namespace monge
{
namespace
{

Measure Relaxed(SampleBatch& batch, int steps)
{
  batch.Relax(steps);
  const Measure centers = batch.Centers()[0];
  return Subset(centers, Support(centers));
}
}

std::vector<int> FarthestPoints(const Measure& measure, int count)
{
  Context serial(1);
  const auto cpu = MakeCpuBackend(serial);
  SampleBatch batch(*cpu, { Share(*cpu, measure) }, count);
  batch.ChooseFarthest();
  return batch.Chosen();
}

std::vector<int> NearestCenters(Context& context, const Points& points, const Points& centers)
{
  const auto cpu = MakeCpuBackend(context);
  return FindNearest(*cpu, Cloud(*cpu, Uniform(points)), Cloud(*cpu, Uniform(centers))).Indices;
}

Measure Lloyd(Context& context, const Measure& measure, const Measure& centers, int steps)
{
  const auto cpu = MakeCpuBackend(context);
  SampleBatch batch(*cpu, { Share(*cpu, measure) }, static_cast<int>(centers.Size()));
  batch.Start(centers);
  return Relaxed(batch, steps);
}

Measure EvenSamples(Context& context, const Measure& measure, int count, int steps)
{
  const auto cpu = MakeCpuBackend(context);
  SampleBatch batch(*cpu, { Share(*cpu, measure) }, count);
  batch.ChooseFarthest();
  return Relaxed(batch, steps);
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
