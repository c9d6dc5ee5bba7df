// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Measure.h"
#include "Parallel/Context.h"

namespace monge
{
/// Farthest-point sampling. Each next point is the farthest from those before; the first is the
/// farthest from the centroid. That depends on neither order nor pose, but for ties. There are
/// fewer if the points run out.
std::vector<int> FarthestPoints(const Measure& measure, int count);

/// For each point, the nearest of the centers.
std::vector<int> NearestCenters(Context& context, const Points& points, const Points& centers);

/// At most `steps` of Lloyd's k-means steps. Each center weighs as much as its cell, and those
/// whose cells are empty are dropped.
Measure Lloyd(Context& context, const Measure& measure, const Measure& centers, int steps);

/// Farthest points, after such steps.
Measure EvenSamples(Context& context, const Measure& measure, int count, int steps);

/// The best of many starts. It too depends on neither order nor pose.
Measure KMeans(Context& context, const Measure& measure, int count);
}
