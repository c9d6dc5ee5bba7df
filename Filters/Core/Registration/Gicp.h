// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Registration/History.h"
#include "Registration/Surfels.h"
#include "Spatial/Cloud.h"

namespace monge
{
/// Robust generalized ICP (Segal, Haehnel and Thrun, 2009): each site goes to the plane of the
/// nearest point of the target, unless that is far beyond what most sites find.
struct Gicp
{
  Backend& Device;
  const Surfels& Source; ///< Before any deformation.
  const Surfels& Target;
  bool Flat = false;
  bool Robust = true;
  bool Precise = false; ///< Lets sites slide more freely, which narrows the basin.
  /// The target's own points, to be used in place of its sites, and a search of them.
  const Points* Whole = nullptr;
  const Cloud* WholeCloud = nullptr;

  /// Adds its steps to each history. They go in step, so that one search on the back end serves
  /// all. If there are several, the model is linear.
  void Run(const ModelOptions& model, const std::vector<History*>& histories,
    const FitLimits& limits) const;

  /// For the end of each, from 0 to 1: how much of each scan lies on the other, to within a share
  /// of their spacing.
  std::vector<double> Scores(
    const std::vector<History*>& histories, double slack, std::size_t most = SIZE_MAX) const;
};
}
