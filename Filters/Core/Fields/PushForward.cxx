// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/PushForward.h"

#include "Fields/GridWindow.h"
#include "Fields/Ramp.h"

namespace monge
{
namespace
{
/// The Tilt of a cell between two others, by van Leer's monotonized central limiter.
double LimitedTilt(double before, double own, double after)
{
  const double left = own - before;
  const double right = after - own;
  const double rise =
    std::min({ 2 * std::abs(left), 2 * std::abs(right), std::abs(left + right) / 2 });
  return (left > 0 && right > 0) || (left < 0 && right < 0) ? std::copysign(rise / own, left) : 0;
}

/// A conservative remap of lines along one axis, in place. The moves along later axes come along,
/// as means over the mass.
class LineRemap
{
public:
  LineRemap(const RegularGrid& grid, int axis, double time, GridMass& mass, GridDisplacement& moves)
    : Grid(grid)
    , Axis(axis)
    , Time(time)
    , Mass(mass)
    , Moves(moves)
    , Stride(RegularGrid{ grid.Held().Size }.Index(
        { axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0 }))
    , Before(grid.Size[axis])
    , After(grid.Size[axis])
  {
  }

  void Move(std::size_t line)
  {
    const std::size_t size = this->Before.size();
    const std::size_t first = line / this->Stride * this->Stride * size + line % this->Stride;
    for (std::size_t i = 0, node = first; i < size; ++i, node += this->Stride)
    {
      this->Before[i].Mass = this->Mass[node];
      for (int d = this->Axis; d < 3; ++d)
      {
        this->Before[i].Move[d] = this->Grid.IsActive(d) ? this->Moves[d][node] : 0;
      }
    }
    std::ranges::fill(this->After, Parcel());
    for (int i = 0; i < this->Grid.Size[this->Axis]; ++i)
    {
      if (this->Before[i].Mass > 0)
      {
        this->Spread(i);
      }
    }
    for (std::size_t i = 0, node = first; i < size; ++i, node += this->Stride)
    {
      const Parcel& parcel = this->After[i];
      this->Mass[node] = parcel.Mass;
      for (int d = this->Axis + 1; d < 3; ++d)
      {
        if (this->Grid.IsActive(d) && parcel.Mass > 0)
        {
          this->Moves[d][node] = static_cast<float>(parcel.Move[d] / parcel.Mass);
        }
      }
    }
  }

private:
  struct Parcel
  {
    double Mass = 0;
    GridVector Move{}; ///< Times the mass, in After.
  };

  double DensityAt(int i) const
  {
    const auto [begin, end] = this->Grid.Faces(this->Axis, i);
    return this->Before[i].Mass / (end - begin);
  }

  /// How the move along `d` rises into cell i, and out of it. Empty cells have no move.
  std::array<double, 2> Slopes(int i, const std::array<int, 2>& neighbors, int d) const
  {
    std::array<double, 2> slopes{};
    std::array<bool, 2> known{};
    for (const int side : { 0, 1 })
    {
      const Parcel& other = this->Before[neighbors[side]];
      known[side] = neighbors[side] != i && other.Mass > 0;
      slopes[side] = known[side] ? (2 * side - 1) * (other.Move[d] - this->Before[i].Move[d]) : 0;
    }
    return { slopes[known[0] ? 0 : 1], slopes[known[1] ? 1 : 0] };
  }

  void Spread(int i)
  {
    const RegularGrid& grid = this->Grid;
    const int axis = this->Axis;
    const Parcel& own = this->Before[i];
    const std::array<int, 2> neighbors{ grid.Fold(axis, i - 1), grid.Fold(axis, i + 1) };
    const std::array<double, 2> faces = grid.Faces(axis, i);
    std::array<double, 2> ends = this->Slopes(i, neighbors, axis);
    for (const int side : { 0, 1 })
    {
      ends[side] = faces[side] + this->Time * (own.Move[axis] + (faces[side] - i) * ends[side]);
      if (!grid.Periodic[axis])
      {
        ends[side] =
          std::clamp(ends[side], grid.Faces(axis, 0)[0], grid.Faces(axis, grid.Size[axis] - 1)[1]);
      }
    }
    GridVector rises{};
    for (int d = axis + 1; d < 3; ++d)
    {
      const std::array<double, 2> slopes = this->Slopes(i, neighbors, d);
      rises[d] = (slopes[0] + slopes[1]) / 2 * (faces[1] - faces[0]);
    }
    const Ramp ramp{ std::ranges::min(ends), std::ranges::max(ends),
      LimitedTilt(
        this->DensityAt(neighbors[0]), this->DensityAt(i), this->DensityAt(neighbors[1])) };
    ramp.ShareOut(grid, axis,
      [&](int node, double share, double where)
      {
        Parcel& parcel = this->After[node];
        parcel.Mass += share * own.Mass;
        for (int d = axis + 1; d < 3; ++d)
        {
          parcel.Move[d] += share * own.Mass * (own.Move[d] + where * rises[d]);
        }
      });
  }

  const RegularGrid& Grid;
  int Axis;
  double Time;
  GridMass& Mass;
  GridDisplacement& Moves;
  std::size_t Stride;
  std::vector<Parcel> Before;
  std::vector<Parcel> After;
};

/// The grid holds whole lines along the axis.
void RemapLines(Context& host, const RegularGrid& grid, int axis, double time, GridMass& mass,
  GridDisplacement& moves)
{
  constexpr std::size_t linesPerTask = 32;
  host.ParallelFor(grid.Count() / grid.Size[axis], linesPerTask,
    [&](std::size_t begin, std::size_t end)
    {
      LineRemap remap(grid, axis, time, mass, moves);
      for (std::size_t line = begin; line < end; ++line)
      {
        remap.Move(line);
      }
    });
}

/// Each rank borrows a slab across another axis.
void RemapAcrossSlabs(
  Context& host, const RegularGrid& grid, double time, GridMass& mass, GridDisplacement& moves)
{
  const int axis = grid.SlabAxis;
  RegularGrid turned = grid;
  turned.SlabAxis = (axis + (grid.Size[(axis + 1) % 3] > grid.Size[(axis + 2) % 3] ? 1 : 2)) % 3;
  const GridWindow window(*host.Holders(), grid, SlabOf(host.Holders(), turned).Held());
  mass = window.Fetch(mass);
  for (int d = axis; d < 3; ++d)
  {
    moves[d] = grid.IsActive(d) ? window.Fetch(moves[d]) : std::vector<float>();
  }
  RemapLines(host, window.Grid, axis, time, mass, moves);
  mass = window.AddBack(mass);
  for (int d = axis + 1; d < 3; ++d)
  {
    moves[d] = grid.IsActive(d) ? window.AddBack(moves[d]) : std::vector<float>();
  }
}
}

GridMass PushForward(
  Context& host, const RegularGrid& grid, GridMass mass, GridDisplacement moves, double time)
{
  for (int axis = 0; axis < 3; ++axis)
  {
    if (grid.IsActive(axis))
    {
      axis == grid.SlabAxis ? RemapAcrossSlabs(host, grid, time, mass, moves)
                            : RemapLines(host, grid, axis, time, mass, moves);
    }
  }
  return mass;
}

void AddTo(GridMass& sum, double weight, const GridMass& mass)
{
  sum.resize(mass.size());
  std::ranges::transform(
    sum, mass, sum.begin(), [&](double before, double more) { return before + weight * more; });
}
}
