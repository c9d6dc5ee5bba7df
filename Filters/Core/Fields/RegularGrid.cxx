// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/RegularGrid.h"

#include "Parallel/Pooling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace monge
{
double RegularGrid::Volume(const std::array<int, 3>& node) const
{
  double volume = 1;
  for (int axis = 0; axis < 3; ++axis)
  {
    const auto [begin, end] = this->Faces(axis, node[axis]);
    volume *= (end - begin) * this->Spacing[axis];
  }
  return volume;
}

double RegularGrid::Cell() const
{
  double cell = 0;
  for (int axis = 0; axis < 3; ++axis)
  {
    cell = std::max(cell, this->IsActive(axis) ? this->Spacing[axis] : 0);
  }
  return cell;
}

template <class T>
double RegularGrid::Sample(const std::vector<T>& values, const GridVector& place) const
{
  constexpr double farthest = 1e9;
  int nodes[3][2];
  double weights[3][2];
  int counts[3];
  for (int axis = 0; axis < 3; ++axis)
  {
    if (!(std::abs(place[axis]) < farthest))
    {
      return NAN;
    }
    const double below = std::floor(place[axis]);
    const double share = this->IsActive(axis) ? place[axis] - below : 0;
    counts[axis] = share > 0 ? 2 : 1;
    for (int side = 0; side < counts[axis]; ++side)
    {
      nodes[axis][side] = this->Fold(axis, static_cast<int>(below) + side);
      weights[axis][side] = side == 1 ? share : 1 - share;
    }
  }
  double sum = 0;
  for (int z = 0; z < counts[2]; ++z)
  {
    for (int y = 0; y < counts[1]; ++y)
    {
      for (int x = 0; x < counts[0]; ++x)
      {
        sum += weights[0][x] * weights[1][y] * weights[2][z] *
          values[this->Index({ nodes[0][x], nodes[1][y], nodes[2][z] })];
      }
    }
  }
  return sum;
}

template double RegularGrid::Sample(const std::vector<float>&, const GridVector&) const;
template double RegularGrid::Sample(const std::vector<double>&, const GridVector&) const;

double TotalOf(const GridMass& mass)
{
  return static_cast<double>(std::accumulate(mass.begin(), mass.end(), 0.0L));
}

Measure NodesOf(const RegularGrid& grid, const GridMass& mass)
{
  Measure nodes{ Points(0, 3), {} };
  for (std::size_t i = 0; i < mass.size(); ++i)
  {
    if (mass[i] > 0)
    {
      const std::array<int, 3> node = grid.Node(i);
      for (int axis = 0; axis < 3; ++axis)
      {
        nodes.Positions.Values.push_back(node[axis] * grid.Spacing[axis]);
      }
      nodes.Weights.push_back(mass[i]);
    }
  }
  return nodes;
}

double Extent(const RegularGrid& grid, const GridMass& mass, Communicator* ranks)
{
  std::array<Measure, 3> profiles;
  for (int axis = 0; axis < 3; ++axis)
  {
    profiles[axis] = { Points(grid.Size[axis], 1), std::vector<double>(grid.Size[axis]) };
    for (int i = 0; i < grid.Size[axis]; ++i)
    {
      profiles[axis].Positions[i][0] = i * grid.Spacing[axis];
    }
  }
  for (std::size_t i = 0; i < mass.size(); ++i)
  {
    const std::array<int, 3> node = grid.Node(i);
    for (int axis = 0; axis < 3; ++axis)
    {
      profiles[axis].Weights[node[axis]] += mass[i];
    }
  }
  for (Measure& profile : profiles)
  {
    SumEach(ranks, profile.Weights);
  }
  return std::hypot(Extent(profiles[0]), Extent(profiles[1]), Extent(profiles[2]));
}

double MeanExtent(const RegularGrid& grid, const std::vector<GridMass>& masses)
{
  double sum = 0;
  for (const GridMass& mass : masses)
  {
    sum += Extent(grid, mass);
  }
  return sum / static_cast<double>(masses.size());
}
}
