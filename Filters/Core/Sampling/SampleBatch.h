// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Steps/Samples.h"
#include "Spatial/Cloud.h"

#include <deque>

namespace monge
{
/// Several clouds of one dimension on a back end, each with up to a number of centers. Each job
/// takes all the clouds at once.
class SampleBatch
{
public:
  SampleBatch(Backend& backend, const std::vector<ResidentMeasure>& measures, int centers);

  /// Starts from farthest points. See FarthestPoints.
  void ChooseFarthest();

  /// Those of the first cloud, as its measure numbers them.
  std::vector<int> Chosen() const;

  /// Starts from given centers, for one cloud.
  void Start(const Measure& centers);

  /// Lloyd's k-means steps. Each center then weighs as much as its cell.
  void Relax(int steps);

  /// For each cloud. Those that weigh nothing, or less, do not count.
  std::vector<Measure> Centers() const;

  op::Batch View() const { return { this->Resident.Data(), this->MostTiles, this->Count }; }

private:
  Backend& Device;
  std::deque<Cloud> Clouds;
  int Count;
  int Axes;
  int MostTiles = 0;
  int AllPoints = 0;
  Vector Positions;
  Vector Masses;
  Vector Balls;
  Buffer<op::Sampled> Resident;
  Buffer<int> Picks;
};
}
