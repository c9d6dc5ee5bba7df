// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Transport/Coupling.h"

#include <map>

namespace monge
{
/// A measure at coarser and coarser resolutions, each made when first asked for. A level holds the
/// centroid and mass of each cell of a grid. Measures of one unit share their grids, so the
/// errors of close measures cancel.
class Pyramid
{
public:
  /// Cells of level k are 2^k units wide.
  Pyramid(Backend& backend, const Measure& measure, double unit);

  /// Every point.
  const SharedSites& All() const { return this->AllPoints; }

  /// The points that have mass.
  const SharedSites& Finest() const { return this->Massive; }

  /// Finest() if the cells would be nearly as many, or there are more than three dimensions.
  SharedSites Level(int level);

private:
  Backend& Device;
  double Unit;
  SharedSites AllPoints;
  SharedSites Massive;
  std::map<int, SharedSites> Levels;
};
}
