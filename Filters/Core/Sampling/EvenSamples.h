// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Context.h"
#include "Measure.h"

namespace monge
{
/// Each next point is the farthest from those before; the first is the farthest from the centroid.
/// That depends on neither order nor pose, but for ties. There are fewer if the points run out.
std::vector<int> FarthestPoints(const Measure& measure, int count);

/// For each point, the nearest of the centers.
std::vector<int> NearestCenters(Context& context, const Points& points, const Points& centers);

/// Farthest points after at most `steps` of Lloyd's k-means steps, each weighing as much as its
/// cell.
Measure EvenSamples(Context& context, const Measure& measure, int count, int steps);
}
