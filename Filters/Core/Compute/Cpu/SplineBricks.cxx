// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Cpu/Reductions.h"

#include <cstring>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Compute/Cpu/SplineBricks.cxx"
#include <hwy/foreach_target.h>

#include "Compute/Cpu/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace monge::cpu::HWY_NAMESPACE
{
using lattice::BrickSize;
using lattice::WindowSide;
using lattice::WindowSize;
using V = Vec<double>;
constexpr int BrickSide = lattice::Side;
constexpr int Lanes = Width<double>;
constexpr int Degree = BrickSide - 1;

constexpr lattice::Polynomials Splines;

struct Stencil
{
  HWY_INLINE Stencil(const lattice::Pieces& at, const lattice::Piece& piece, int i)
  {
    for (int d = 0, stride = 1; d < 3; ++d, stride *= WindowSide)
    {
      const double place = at.Factor * at.Points.Axis(d)[i] - piece.Corner[d];
      const int cell = std::clamp(static_cast<int>(place), 0, BrickSide - 1);
      const V fraction = Broadcast(place - cell);
      this->First += cell * stride;
      for (int k = 0; k < BrickSide; k += Lanes)
      {
        V weight = Load(&Splines.Terms[Degree][k]);
        V slope = Splat<V>(0);
        for (int power = Degree - 1; power >= 0; --power)
        {
          slope = MulAdd(slope, fraction, weight);
          weight = MulAdd(weight, fraction, Load(&Splines.Terms[power][k]));
        }
        Store(weight, this->Weights[d] + k);
        Store(slope, this->Slopes[d] + k);
      }
    }
  }

  HWY_INLINE int Row(int z, int y) const { return this->First + (z * WindowSide + y) * WindowSide; }

  alignas(64) double Weights[3][BrickSide];
  alignas(64) double Slopes[3][BrickSide];
  int First = 0;
};

void Spread(const lattice::SpreadJob& job, int index)
{
  const lattice::Pieces points = job.From;
  const lattice::Piece piece = points.List[index];
  const double* charges = job.Charges;
  double* window = job.Windows + std::ptrdiff_t{ index } * WindowSize;
  std::fill_n(window, WindowSize, 0.0);
  for (int i = piece.Range.Begin; i < piece.Range.End; ++i)
  {
    const Stencil stencil(points, piece, i);
    for (int x = 0; x < BrickSide; x += Lanes)
    {
      const V line = Mul(Broadcast(charges[i]), Load(stencil.Weights[0] + x));
      for (int z = 0; z < BrickSide; ++z)
      {
        const V plane = Mul(line, Broadcast(stencil.Weights[2][z]));
        for (int y = 0; y < BrickSide; ++y)
        {
          double* row = window + stencil.Row(z, y) + x;
          Store(MulAdd(plane, Broadcast(stencil.Weights[1][y]), Load(row)), row);
        }
      }
    }
  }
}

void Gather(const lattice::GatherJob& job, int index)
{
  const lattice::Pieces points = job.To;
  const lattice::Piece piece = points.List[index];
  alignas(64) double window[WindowSize];
  for (int corner = 0; corner < 8 && piece.Bricks[corner] >= 0; ++corner)
  {
    const double* brick = job.Bricks + std::ptrdiff_t{ piece.Bricks[corner] } * BrickSize;
    for (int node = 0; node < BrickSize; node += BrickSide)
    {
      std::memcpy(
        window + lattice::InWindow(corner, node), brick + node, BrickSide * sizeof(double));
    }
  }
  const std::ptrdiff_t count = points.Points.Count;
  double* forces = job.Sums;
  double* values = job.Sums + 3 * count;
  for (int i = piece.Range.Begin; i < piece.Range.End; ++i)
  {
    const Stencil stencil(points, piece, i);
    const V zero = Splat<V>(0);
    V totals[4] = { zero, zero, zero, zero };
    for (int x = 0; x < BrickSide; x += Lanes)
    {
      V line = zero;
      V alongY = zero;
      V alongZ = zero;
      for (int z = 0; z < BrickSide; ++z)
      {
        V plane = zero;
        V slope = zero;
        for (int y = 0; y < BrickSide; ++y)
        {
          const V row = Load(window + stencil.Row(z, y) + x);
          plane = MulAdd(row, Broadcast(stencil.Weights[1][y]), plane);
          slope = MulAdd(row, Broadcast(stencil.Slopes[1][y]), slope);
        }
        line = MulAdd(plane, Broadcast(stencil.Weights[2][z]), line);
        alongY = MulAdd(slope, Broadcast(stencil.Weights[2][z]), alongY);
        alongZ = MulAdd(plane, Broadcast(stencil.Slopes[2][z]), alongZ);
      }
      const V weight = Load(stencil.Weights[0] + x);
      totals[0] = MulAdd(line, Load(stencil.Slopes[0] + x), totals[0]);
      totals[1] = MulAdd(alongY, weight, totals[1]);
      totals[2] = MulAdd(alongZ, weight, totals[2]);
      totals[3] = MulAdd(line, weight, totals[3]);
    }
    for (int d = 0; d < 3; ++d)
    {
      forces[d * count + i] -= points.Factor * Total(totals[d]);
    }
    values[i] += Total(totals[3]);
  }
}

HWY_INLINE void MixBrick(const lattice::MixJob job, int brick)
{
  const std::span sources(job.Sources + job.Starts[brick], job.Sources + job.Starts[brick + 1]);
  double* out = job.Out + std::ptrdiff_t{ brick } * BrickSize;
  constexpr std::ptrdiff_t side = BrickSide;
  for (std::ptrdiff_t first = 0; first < side * side; first += side)
  {
    for (int x = 0; x < BrickSide; x += Lanes)
    {
      V sums[BrickSide];
      for (int k = 0; k < BrickSide; ++k)
      {
        sums[k] = job.Adds ? Load(out + (first + k) * side + x) : Splat<V>(0);
      }
      for (const lattice::Source source : sources)
      {
        for (int plane = 0; plane < BrickSide; ++plane)
        {
          const V row = Load(job.Matrices + (source.Matrix * side + plane) * side + x);
          const double* values = job.In + (source.Brick * side + plane) * side * side + first;
          __builtin_prefetch(values + 2 * side);
          for (int k = 0; k < BrickSide; ++k)
          {
            sums[k] = MulAdd(row, Broadcast(values[k]), sums[k]);
          }
        }
      }
      for (int k = 0; k < BrickSide; ++k)
      {
        Store(sums[k], out + (first + k) * side + x);
      }
    }
  }
}

void Mix(const lattice::MixJob& job, Span bricks)
{
  for (int brick = bricks.Begin; brick < bricks.End; ++brick)
  {
    if (job.Starts[brick] < job.Starts[brick + 1] || !job.Adds)
    {
      MixBrick(job, brick);
    }
  }
}
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace monge::cpu
{
HWY_EXPORT(Spread);
HWY_EXPORT(Gather);
HWY_EXPORT(Mix);

void SpreadCharges(const lattice::SpreadJob& job, int piece)
{
  HWY_DYNAMIC_DISPATCH(Spread)(job, piece);
}

void GatherField(const lattice::GatherJob& job, int piece)
{
  HWY_DYNAMIC_DISPATCH(Gather)(job, piece);
}

void MixBricks(const lattice::MixJob& job, Span bricks)
{
  HWY_DYNAMIC_DISPATCH(Mix)(job, bricks);
}
}
#endif
