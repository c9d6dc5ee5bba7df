// SPDX-License-Identifier: BSD-3-Clause
#include "Diffusion/KernelSites.h"

#include "Base/Random.h"
#include "Base/Statistics.h"

#include <limits>
#include <numeric>
#include <utility>

namespace monge
{
namespace
{
/// Near copies lie this many times closer to each other than to any other point. Chance does that
/// to one pair in a thousand on a curve, and clusters are seldom so tight.
constexpr double CopyContrast = 1000;
/// They are merged within this many times the usual width of a group, if nothing else lies within
/// that many times as far again.
constexpr double CopyMargin = 10;
/// A group has so many at most, and is a small share of all points.
constexpr std::size_t MostNearCopies = 512;
constexpr std::size_t FewestGroups = 16;
/// Of so many points picked at random, so many must have near copies.
constexpr int CopySamples = 128;
constexpr std::size_t FewestCopiedSamples = 8;

/// A stray's scale is this many times that of the points nearest to it. Its links then weigh under
/// exp(-5), and the walk leaves it more slowly than it crosses a small cloud.
constexpr double StrayContrast = 5;
/// The median of so many neighbors' scales is steady, even on a curve.
constexpr std::size_t StrayWitnesses = 32;

/// The usual squared width of a group of near copies, or 0 if there are few.
double NearCopyWidth(const MetricSpace& space, std::size_t most)
{
  Random random(1);
  std::vector<double> widths;
  for (int sample = 0; sample < CopySamples; ++sample)
  {
    const std::vector<Neighbor> near =
      space.Nearest(static_cast<int>(random.Uniform() * space.Size()), most + 1);
    for (std::size_t k = near.size() - 1; k > 1; --k)
    {
      if (near[k].SquaredDistance > CopyContrast * CopyContrast * near[k - 1].SquaredDistance)
      {
        widths.push_back(near[k - 1].SquaredDistance);
        break;
      }
    }
  }
  return widths.size() >= FewestCopiedSamples ? Median(widths, 0) : 0;
}

/// For each point, the first whose `group` holds it.
std::vector<int> FirstHolders(
  Context& context, int size, const std::function<std::vector<Neighbor>(int)>& group)
{
  std::vector<int> holders(size, -1);
  for (int i = 0; i < size; ++i)
  {
    if (holders[i] >= 0)
    {
      continue;
    }
    context.Poll();
    holders[i] = i;
    for (const Neighbor& neighbor : group(i))
    {
      holders[neighbor.Index] = holders[neighbor.Index] < 0 ? i : holders[neighbor.Index];
    }
  }
  return holders;
}

std::vector<bool> FindStrays(
  Context& context, const MetricSpace& space, const Neighborhoods& neighborhoods)
{
  const std::vector<double>& scales = neighborhoods.Scales;
  std::vector<bool> far(space.Size());
  std::vector<std::pair<int, std::vector<Neighbor>>> suspects;
  for (int i = 0; i < space.Size(); ++i)
  {
    const auto isDense = [&](int j) { return StrayContrast * scales[j] < scales[i]; };
    if (isDense(neighborhoods.Of(i).back()))
    {
      context.Poll();
      const auto& near = suspects.emplace_back(i, space.Nearest(i, StrayWitnesses + 1)).second;
      far[i] = 2 * std::ranges::count_if(near, isDense, &Neighbor::Index) > std::ssize(near);
    }
  }
  // A point that an ordinary one counts among its neighbors is the edge of a sparser part.
  std::vector<bool> stray = far;
  for (int i = 0; i < space.Size(); ++i)
  {
    for (const int j : neighborhoods.Of(i))
    {
      stray[j] = stray[j] && far[i];
    }
  }
  // So is one with a fair link to an ordinary point, as in the tail of a distribution.
  for (bool changed = true; std::exchange(changed, false);)
  {
    for (const auto& [i, near] : suspects)
    {
      const double reach = StrayContrast * scales[i];
      const auto holds = [&](const Neighbor& n)
      { return !stray[n.Index] && n.SquaredDistance < reach * scales[n.Index]; };
      if (stray[i] && std::ranges::any_of(near, holds))
      {
        stray[i] = false;
        changed = true;
      }
    }
  }
  return stray;
}
}

Neighborhoods::Neighborhoods(Context& context, const MetricSpace& space, std::size_t rank)
  : Rank(rank)
  , Lists(space.Size() * rank)
  , Scales(space.Size())
{
  context.ParallelFor(space.Size(), 256,
    [&](std::size_t begin, std::size_t end)
    {
      for (std::size_t i = begin; i < end; ++i)
      {
        const std::vector<Neighbor> near = space.Nearest(static_cast<int>(i), rank + 1);
        this->Scales[i] = std::sqrt(near.back().SquaredDistance);
        for (std::size_t k = 0; k < rank; ++k)
        {
          this->Lists[i * rank + k] = near[std::min(k + 1, near.size() - 1)].Index;
        }
      }
    });
}

KernelSites KernelSites::OfCloud(const Points& points)
{
  const std::vector<int> order = NeighborSearch(points).Order();
  KernelSites sites{ EuclideanSpace(Subset(points, order)), order, std::vector(order.size(), 1.0) };
  for (std::size_t site = 0; site < order.size(); ++site)
  {
    sites.Of[order[site]] = static_cast<int>(site);
  }
  return sites;
}

KernelSites KernelSites::OfTable(Points distances)
{
  const std::size_t size = distances.Size();
  KernelSites sites{ TableSpace(std::move(distances)), std::vector<int>(size),
    std::vector(size, 1.0) };
  std::iota(sites.Of.begin(), sites.Of.end(), 0);
  return sites;
}

void KernelSites::Merge(const std::vector<int>& heirs)
{
  std::vector<int> kept;
  std::vector<int> numbers(heirs.size());
  for (int site = 0; site < std::ssize(heirs); ++site)
  {
    if (heirs[site] == site)
    {
      numbers[site] = static_cast<int>(kept.size());
      kept.push_back(site);
    }
  }
  if (kept.size() == heirs.size())
  {
    return;
  }
  std::vector<double> copies(kept.size());
  for (std::size_t site = 0; site < heirs.size(); ++site)
  {
    copies[numbers[heirs[site]]] += this->Copies[site];
  }
  this->Copies = std::move(copies);
  for (int& site : this->Of)
  {
    site = numbers[heirs[site]];
  }
  this->Space = this->Space->Subspace(kept);
}

void KernelSites::MergeCopies(Context& context)
{
  const MetricSpace& space = *this->Space;
  this->Merge(FirstHolders(context, space.Size(),
    [&](int i)
    { return space.NearestWithin(i, space.Size(), std::numeric_limits<double>::min()); }));
}

void KernelSites::MergeNearCopies(Context& context)
{
  const MetricSpace& space = *this->Space;
  const std::size_t most = std::min(MostNearCopies, space.Size() / FewestGroups);
  const double reach = CopyMargin * CopyMargin * NearCopyWidth(space, most);
  if (reach == 0)
  {
    return;
  }
  this->Merge(FirstHolders(context, space.Size(),
    [&](int i)
    {
      const std::vector<Neighbor> near =
        space.NearestWithin(i, most + 1, CopyMargin * CopyMargin * reach);
      const bool apart = near.size() <= most &&
        std::ranges::all_of(near, [&](const Neighbor& n) { return n.SquaredDistance < reach; });
      return apart ? near : std::vector<Neighbor>();
    }));
}

std::vector<int> KernelSites::RemoveStrays(Context& context, const Neighborhoods& neighborhoods)
{
  const int size = this->Space->Size();
  const std::vector<bool> stray = FindStrays(context, *this->Space, neighborhoods);
  std::vector<int> heirs(size);
  std::iota(heirs.begin(), heirs.end(), 0);
  for (int i = 0; i < size; ++i)
  {
    const std::span<const int> near = neighborhoods.Of(i);
    if (const auto heir = std::ranges::find_if(near, [&](int j) { return !stray[j]; });
        stray[i] && heir != near.end())
    {
      heirs[i] = *heir;
      this->Copies[i] = 0;
    }
  }
  std::vector<int> points;
  for (int point = 0; point < std::ssize(this->Of); ++point)
  {
    if (this->Copies[this->Of[point]] == 0)
    {
      points.push_back(point);
    }
  }
  this->Merge(heirs);
  return points;
}
}
