// SPDX-License-Identifier: BSD-3-Clause
#include "Registration/Surfels.h"

#include "Base/Statistics.h"
#include "Spatial/CellSet.h"

#include <algorithm>

namespace monge
{
namespace
{
/// The sites that a normal is fitted to: two rings on a surface. A curve takes half as many.
constexpr std::size_t Neighbors = 10;
/// The variance across a plane over that along it, as in generalized ICP.
constexpr double LeastThickness = 1e-3;
/// A share of the largest variance, under which two are alike.
constexpr double VarianceFloor = 1e-4;
/// In cells. It keeps a cloud that lies in a plane of the grid from being cut along it.
constexpr double GridOffset = 0.37;
/// Scattered outliers fill more cells than the surface does, but far more thinly: with under
/// SparseShare of the count that the SparseQuantile of the points find in their cells.
constexpr double SparseShare = 0.15;
constexpr double SparseQuantile = 0.25;
/// A cell's width is set so that the fullest cells, which hold BulkPoints of the points, are
/// BulkCells of those wanted. Outliers then do not count. It takes a few rounds, on a few points
/// for each cell.
constexpr double BulkPoints = 0.9;
constexpr double BulkCells = 0.7;
constexpr int SizingRounds = 4;
constexpr std::size_t SizingPointsPerCell = 8;

struct Occupancy
{
  CellSet Cells;
  std::vector<int> CellOf;
};

Occupancy CellsOf(const Points& points, double width)
{
  Occupancy grid{ .CellOf = std::vector<int>(points.Size()) };
  for (std::size_t i = 0; i < grid.CellOf.size(); ++i)
  {
    Cell cell;
    std::transform(points[i], points[i] + 3, cell.begin(),
      [&](double x)
      {
        const double place = std::clamp(x / width + GridOffset, -1e14, 1e14);
        return static_cast<std::int64_t>(place) - (place < 0 ? 1 : 0);
      });
    grid.CellOf[i] = grid.Cells.Insert(cell);
  }
  return grid;
}

Measure Thin(const Measure& cloud, double cell, bool dropOutliers)
{
  const Occupancy grid = CellsOf(cloud.Positions, cell);
  const std::size_t cells = grid.Cells.Size();
  Measure means{ Points(cells, 3), std::vector<double>(cells) };
  std::vector<double> counts(cells);
  for (std::size_t i = 0; i < cloud.Size(); ++i)
  {
    At(means.Positions, grid.CellOf[i]) += At(cloud.Positions, i);
    means.Weights[grid.CellOf[i]] += cloud.Weights[i];
    ++counts[grid.CellOf[i]];
  }
  std::vector<int> picks(cells);
  std::vector<double> gaps(cells, HUGE_VAL);
  std::vector<double> occupancy;
  for (std::size_t i = 0; i < cloud.Size(); ++i)
  {
    const int c = grid.CellOf[i];
    if (const double gap =
          (At(cloud.Positions, i) - At(means.Positions, c) / counts[c]).squaredNorm();
        gap < gaps[c])
    {
      gaps[c] = gap;
      picks[c] = static_cast<int>(i);
    }
    if (dropOutliers)
    {
      occupancy.push_back(counts[c]);
    }
  }

  const double fewest = dropOutliers ? SparseShare * Quantile(occupancy, SparseQuantile) : 0;
  Measure sites;
  for (std::size_t c = 0; c < cells; ++c)
  {
    if (counts[c] >= fewest)
    {
      sites.Positions.Values.insert(
        sites.Positions.Values.end(), cloud.Positions[picks[c]], cloud.Positions[picks[c]] + 3);
      sites.Weights.push_back(means.Weights[c] / counts[c]);
    }
  }
  return Normalized(std::move(sites));
}
}

double Surfels::CellFor(const Measure& cloud, int count)
{
  constexpr double finest = 1e-5; // In target sizes: about float's resolution.
  if (cloud.Size() <= static_cast<std::size_t>(count))
  {
    return finest;
  }
  const Points few = Strided(cloud, SizingPointsPerCell * count).Positions;
  double cell = 2 / std::sqrt(count);
  for (int round = 0; round < SizingRounds && cell > finest; ++round)
  {
    const Occupancy grid = CellsOf(few, cell);
    std::vector<double> counts(grid.Cells.Size());
    for (const int c : grid.CellOf)
    {
      ++counts[c];
    }
    std::sort(counts.begin(), counts.end(), std::greater<>());
    double cells = 0;
    for (double held = 0; held < BulkPoints * static_cast<double>(few.Size()); ++cells)
    {
      held += counts[static_cast<std::size_t>(cells)];
    }
    cell *= std::sqrt(cells / (BulkCells * count));
  }
  return std::max(cell, finest);
}

Surfels::Surfels(const Measure& cloud, const SurfelOptions& options)
  : Sites(Thin(cloud, options.Cell, options.DropOutliers))
  , Thickness(this->Sites.Size())
  , Search(std::make_unique<NeighborSearch>(this->Sites.Positions))
{
  const bool flat = options.Flat;
  this->Sites.Normals = Points(this->Sites.Size(), 3);
  std::vector<double> gaps;
  for (std::size_t i = 0; i < this->Sites.Size(); ++i)
  {
    const std::vector<Neighbor> near =
      this->Search->Nearest(this->Sites.Positions[i], flat ? Neighbors / 2 : Neighbors);
    Vector3 sum = Vector3::Zero();
    Matrix3 squares = Matrix3::Zero();
    for (const Neighbor& neighbor : near)
    {
      const Vector3 x = At(this->Sites.Positions, neighbor.Index) - At(this->Sites.Positions, i);
      sum += x;
      squares.noalias() += x * x.transpose();
    }
    const Axes axes =
      PrincipalAxes(squares - sum * sum.transpose() / static_cast<double>(near.size()));
    const int across = flat ? 1 : 2;
    const double floor = VarianceFloor * axes.Variances[0] + 1e-300;
    const Vector3 along =
      axes.Variances[0] > 0 ? Vector3(axes.Directions.col(0)) : Vector3::UnitX();
    At(this->Sites.Normals, i) = flat ? Vector3(-along[1], along[0], 0) : axes.Directions.col(2);
    this->Thickness[i] = near.size() < Neighbors / 2
      ? 1
      : std::clamp((axes.Variances[across] + floor) / (axes.Variances[across - 1] + floor),
          LeastThickness, 1.0);
    gaps.push_back(near[std::min<std::size_t>(2, near.size() - 1)].SquaredDistance);
  }
  this->Spacing = std::max(std::sqrt(Quantile(gaps, 0.5)), 1e-9);
}

Matrix3 Surfels::Covariance(std::size_t i) const
{
  return Matrix3::Identity() -
    (1 - this->Thickness[i]) * At(this->Sites.Normals, i) * At(this->Sites.Normals, i).transpose();
}
}
