// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/BrickRegion.h"

#include "Compute/GridJob.h"
#include "Parallel/Pooling.h"

#include <algorithm>
#include <map>

namespace monge
{
namespace
{

/// In blurs, at the tolerance below. The splines' error in a gradient falls as its fifth power.
constexpr double UsualSpacing = 0.6;
constexpr double UsualTolerance = 1e-4;
/// In blurs. The splines' error grows with the slope of the potential.
constexpr double LongestMove = 3;
/// In units of eps. The grid holds exponentials, which must stay within the range of double.
constexpr double WidestPotential = 300;
/// In pairs: a point's spreading and gathering, a brick's convolutions in two and in three
/// dimensions, and what a row of tile pairs visits beyond its neighbors.
constexpr double PointCost = 300;
constexpr double BrickCost[] = { 1e3, 3e4 };
constexpr double TileOverhead = 500;
/// In blurs: the side of a cube that holds as many points as a row of tile pairs meets.
constexpr double MetWidth = 10;

struct Census
{
  double Count = 0; ///< The mean of the two clouds'.
  double Cost = 0;  ///< Of its rows' pairs.
  bool Moves = false;
  bool IsOwn = false;
  double Low = HUGE_VAL; ///< Of the potential.
  double High = -HUGE_VAL;
};

/// The cubes that hold some sites' points, and what a potential does in each.
class Cubes
{
public:
  Cubes(const Sites& sites, double width, const Potential* potential = nullptr)
    : Grid(Voxelize(sites, width))
  {
    if (this->Grid)
    {
      this->List = potential != nullptr
        ? this->Grid->Describe(
            sites.Device, potential->Values.Data(), sites.ViewOf(potential->Slopes))
        : this->Grid->Describe(sites.Device);
    }
  }
  Cubes(const Cubes&) = delete;
  Cubes& operator=(const Cubes&) = delete;

  /// Empty if the cloud is too wide to number the cubes.
  Later<std::vector<op::Voxel>> List;

private:
  std::optional<VoxelGrid> Grid;
};

/// Empty if either's cubes are.
std::map<Cell, Census> TakeCensus(const Sites& x, const Sites& y, double width, double blur)
{
  std::map<Cell, Census> cubes;
  for (const Cubes& side : { Cubes(x, width), Cubes(y, width) })
  {
    const std::vector<op::Voxel> all =
      Joined(x.IsSpread() ? x.Device.Host().Holders() : nullptr, *side.List);
    if (all.empty())
    {
      return {};
    }
    for (const op::Voxel& voxel : all)
    {
      cubes[CellOf(voxel)].Count += voxel.Members.Size() / 2.0;
    }
    for (const op::Voxel& voxel : *side.List)
    {
      cubes[CellOf(voxel)].IsOwn = true;
    }
  }
  const int depth = x.Dimension() == 3 ? 1 : 0;
  const double metShare = std::pow(MetWidth * blur / (3 * width), x.Dimension());
  for (auto& [cell, census] : cubes)
  {
    double around = 0;
    for (int k = 0; k < 9; ++k)
    {
      const Cell last{ cell[0] + k / 3 - 1, cell[1] + k % 3 - 1, cell[2] + depth };
      auto other = cubes.lower_bound({ last[0], last[1], cell[2] - depth });
      for (; other != cubes.end() && other->first <= last; ++other)
      {
        around += other->second.Count;
      }
    }
    census.Cost = census.Count * (TileOverhead + std::max(census.Count, metShare * around));
  }
  return cubes;
}

/// The two potentials have levels of their own, and about one range, so the last one's counts.
void MarkMoves(const Cubes& side, double longest, std::map<Cell, Census>& cubes)
{
  for (auto& [cell, census] : cubes)
  {
    census.Low = HUGE_VAL;
    census.High = -HUGE_VAL;
  }
  for (const op::Voxel& voxel : *side.List)
  {
    Census& census = cubes[CellOf(voxel)];
    census.Moves = census.Moves || voxel.SquaredSlope > longest * longest;
    census.Low = voxel.Low;
    census.High = voxel.High;
  }
}
}

double GridSpacing(double blur, double tolerance)
{
  return UsualSpacing * blur * std::pow(std::min(tolerance / UsualTolerance, 1.0), 0.2);
}

double LeastGridCost(const Sites& x, const Sites& y)
{
  return PointCost * (x.Total + y.Total) / 2;
}

BrickRegion ChooseRegion(const Sites& x, const Sites& y, const Coupling& rough,
  const Regularization& regularization, double spacing)
{
  const double blur = std::sqrt(regularization.Epsilon);
  const double width = BrickSide * spacing;
  const Cubes sides[] = { { *rough.X, width, rough.F.get() }, { *rough.Y, width, rough.G.get() } };
  std::map<Cell, Census> cubes = TakeCensus(x, y, width, blur);
  if (cubes.empty())
  {
    return {};
  }
  for (const Cubes& side : sides)
  {
    MarkMoves(side, LongestMove * blur, cubes);
  }

  BrickRegion region{ .Spacing = spacing, .Cost = 0 };
  Census range;
  bool isEmpty = true;
  const double brickCost = BrickCost[x.Dimension() - 2] * UsualSpacing * blur / spacing;
  for (const auto& [cell, census] : cubes)
  {
    const double onGrid = brickCost + PointCost * census.Count;
    if (census.Moves || census.Cost < onGrid)
    {
      region.Cost += 2 * census.Cost; // As rows, and as columns.
      continue;
    }
    region.Cost += onGrid;
    isEmpty = false;
    region.Bricks.insert(region.Bricks.end(), census.IsOwn ? 1 : 0, cell);
    range.Low = std::min(range.Low, census.Low);
    range.High = std::max(range.High, census.High);
  }
  return isEmpty || range.High - range.Low > WidestPotential * regularization.Epsilon
    ? BrickRegion()
    : region;
}

double PairCost(const Sites& x, const Sites& y, double blur)
{
  double cost = 0;
  for (const auto& [cell, census] : TakeCensus(x, y, BrickSide * UsualSpacing * blur, blur))
  {
    cost += census.Cost;
  }
  return cost;
}
}
