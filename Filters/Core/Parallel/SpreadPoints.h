// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What Base has for measures and statistics, over points of which each rank holds some, or none.
// With no communicator, each is the plain function.

#include "Base/Measure.h"
#include "Parallel/Pooling.h"

namespace monge
{
void Validate(Communicator* ranks, const Measure& measure, const std::string& name);

std::vector<double> Centroid(Communicator* ranks, const Measure& measure);
double Extent(Communicator* ranks, const Measure& measure);

/// With the faces and normals.
Measure Joined(Communicator* ranks, Measure own);

/// This rank's part of the picks among all items.
std::vector<int> Strided(const Portion& own, std::size_t most);

/// The whole sample, on each rank. It has no faces.
Measure Strided(Communicator* ranks, const Measure& measure, std::size_t most);

double WeightedPercentile(Communicator* ranks, const std::vector<double>& values,
  const std::vector<double>& weights, double percentile);

/// Of the points that coincide with one, on any rank.
struct Copies
{
  int Earlier = 0;
  int Others = 0;
};
std::vector<Copies> CountCopies(Communicator* ranks, const Points& points);
}
