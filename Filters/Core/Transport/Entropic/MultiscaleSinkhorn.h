// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Spatial/Partition.h"
#include "Transport/Entropic/AdaptiveBlocks.h"
#include "Transport/Entropic/DivergenceSolver.h"

namespace monge
{
struct SinkhornSolution
{
  Divergence OnPoints; ///< Its rows are all the source's points, massless ones too.
  Regularization Settings;
  Report Details;
  Redistribution Way; ///< From the source as it was given to those rows.
};

/// Solves the plans of a Sinkhorn divergence to a fixed target, coarse to fine.
///
/// Detail finer than the blur hardly matters, so large clouds are solved on Blocks, and the
/// potentials extended to the points. Blocks start four blurs wide and are all halved once. The
/// change that this makes estimates the error of each, and the worst are halved again until the
/// total is within the tolerance, or the stand-ins are the points themselves.
///
/// Where the velocity is small, stand-ins would have to be dense to resolve it. The points are then
/// solved in their GridForm, as soon as that costs less.
///
/// Points that are Spread go to the ranks of their regions, and stay there. Only the stand-ins are
/// held Whole, and their number depends on the blur and not on that of the points.
class MultiscaleSinkhorn
{
public:
  MultiscaleSinkhorn(Backend& backend, const ResidentMeasure& target, Precision precision,
    const SinkhornOptions& options);

  SinkhornSolution Solve(const ResidentMeasure& source);

private:
  /// The first two resolutions of a cloud, which do not depend on the other cloud.
  struct Stages
  {
    std::shared_ptr<const Blocks> Coarse;
    std::shared_ptr<const Blocks> Fine;
  };

  /// The source's sites, and those of them that have mass.
  struct Source
  {
    Redistribution Way;
    SharedSites All;
    SharedSites Massive;
  };

  Stages MakeStages(const SharedSites& points) const;
  SinkhornSolution SolveOnce(const Source& source);
  Divergence SolveOnBlocks(const Source& source);
  std::optional<Divergence> SolveOnGrid(
    const Source& source, const Divergence& rough, double rivalCost);
  Divergence SolveOn(
    const Source& source, const SharedSites& x, const SharedSites& y, const Divergence* guess);
  Divergence Carry(const Divergence& solved, const SharedSites& x, const SharedSites& y);
  /// With all the source's points as rows, by the potentials of `from` at its columns.
  Divergence AtAllPoints(
    KernelForm& form, Divergence plans, const Divergence& from, const Source& source) const;
  bool Lasts(const SharedSites& target) const;

  Backend& Device;
  SinkhornOptions Options;
  KernelForm TilePairs;
  DivergenceSolver Solver;
  Partition Regions;
  SharedSites Target;
  std::vector<double> TargetCentroid;
  Stages TargetStages;
  std::int64_t StandIns = 0;
  bool GridHasFailed = false;
  /// The target's own plans on lasting stand-ins, and their extensions to its points.
  std::map<const Sites*, std::pair<std::shared_ptr<const Potential>, Coupling>> TargetExtended;
};
}
