// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/EpsilonScaling.h"

#include "Spatial/VoxelGrid.h"
#include "Transport/Entropic/Cells.h"

namespace monge
{
namespace
{
/// Plain iterations converge at once where the blur is a third of the reach, or of the clouds.
constexpr double SpanInReaches = 3;
constexpr double SpanInCells = 1.5;
/// Cells that number over this share of the points save too little.
constexpr double WorthwhileShare = 0.6;
/// Rungs of fewer pairs are cheap to solve well, and only they can move mass between far clusters
/// fast. The others only lead to the next. The factors are on the final tolerance.
constexpr double SmallRungPairs = 1e5;
constexpr double SmallRungFactor = 0.1;
constexpr double LargeRungFactor = 10;
/// A rung's tolerance is this many times what pruning, and what float, may leave in a sum.
constexpr double PruningMargin = 10;
constexpr double RoundingMargin = 5;

/// The cells' centroids, or the sites themselves if that saves little.
SharedSites Coarsen(const SharedSites& sites, double width)
{
  constexpr int fewPoints = 128;
  std::optional<VoxelGrid> grid =
    sites->Size() > fewPoints ? Voxelize(*sites, width) : std::nullopt;
  return grid && *grid->Count <= WorthwhileShare * sites->Size()
    ? Cells(*sites, std::move(*grid)).Centroids
    : sites;
}
}

Potential EpsilonScaling(Backend& backend, const SharedSites& x, const SharedSites& y,
  const EpsilonScalingOptions& options, int& iterations)
{
  const double blur = std::sqrt(options.Goal.Epsilon);
  const double span = std::min(Diameter(*x, *y), SpanInReaches / std::sqrt(options.Goal.Softness));
  std::vector<SharedSites> rows{ x };
  std::vector<SharedSites> columns{ y };
  for (int level = 2; SpanInCells * std::ldexp(blur, level) < span; ++level)
  {
    const double width = std::ldexp(blur, level);
    rows.push_back(Coarsen(rows.back(), width));
    columns.push_back(Coarsen(columns.back(), width));
  }

  Potential guess{ backend.Zeros(columns.back()->Size()), {} };
  for (int rung = static_cast<int>(rows.size()) - 1; rung > 0; --rung)
  {
    backend.Host().Progress(std::ldexp(1.0, -rung));
    const bool small = 1.0 * rows[rung]->Size() * columns[rung]->Size() < SmallRungPairs;
    const double tolerance = options.Tolerance * (small ? SmallRungFactor : LargeRungFactor);
    Regularization regularization = options.Goal;
    regularization.Epsilon = std::ldexp(regularization.Epsilon, 2 * rung);
    regularization.Accuracy = tolerance / PruningMargin;
    ChoosePrecision(
      options.PairTerms, *rows[rung], *columns[rung], tolerance / RoundingMargin, regularization);
    const Coupling solved = SolveCross(backend, rows[rung], columns[rung], std::move(guess),
      regularization, StoppingRule::At(tolerance, options.MaximumIterations));
    iterations += solved.Iterations;
    guess = columns[rung - 1] == columns[rung]
      ? Copy(backend, *solved.G)
      : Extend(backend, *columns[rung - 1], *rows[rung], *solved.F, regularization);
  }
  return guess;
}
}
