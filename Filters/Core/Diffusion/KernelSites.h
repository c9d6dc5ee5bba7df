// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Diffusion/MetricSpace.h"
#include "Parallel/Context.h"

#include <span>

namespace monge
{
/// Each point's few nearest others.
struct Neighborhoods
{
  Neighborhoods(Context& context, const MetricSpace& space, std::size_t rank);

  /// Nearest first. If a point has too few, its last fills the list.
  std::span<const int> Of(std::size_t i) const
  {
    return { &this->Lists[i * this->Rank], this->Rank };
  }

  std::size_t Rank;
  std::vector<int> Lists;
  std::vector<double> Scales; ///< The distance to the last, or 0 for a point that has none.
};

/// The places that stand for a set of points in a kernel. Repeated rows would fill each other's
/// neighborhoods and a stray would trap the walk, so neither has a site of its own.
struct KernelSites
{
  /// A site for each point, in an order that keeps neighbors close in memory.
  static KernelSites OfCloud(const Points& points);

  static KernelSites OfTable(Points distances);

  /// Gives one site to the points that coincide.
  void MergeCopies(Context& context);

  /// Where many points come in groups far tighter than the gaps between those, as copies with
  /// rounding or jitter do, gives each such group one site. Follows MergeCopies.
  void MergeNearCopies(Context& context);

  /// Takes away the sites, alone or fewer than fill a neighborhood, that lie several of their
  /// neighbors' scales from all others. Their points go to the nearest site, without weight, and
  /// are returned.
  std::vector<int> RemoveStrays(Context& context, const Neighborhoods& neighborhoods);

  std::unique_ptr<MetricSpace> Space;
  std::vector<int> Of;        ///< Each point's site.
  std::vector<double> Copies; ///< The points that each site weighs as.

private:
  /// Each site gives way to its heir, which is its own heir.
  void Merge(const std::vector<int>& heirs);
};
}
