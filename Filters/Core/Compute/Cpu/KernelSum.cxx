// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Cpu/Reductions.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Compute/Cpu/KernelSum.cxx"
#include <hwy/foreach_target.h>

#include "Compute/Cpu/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace monge::cpu::HWY_NAMESPACE
{
/// The kernel sums of one tile at a time. In float, coordinates are offsets from a row of the
/// tile, so that near pairs, where a kernel is steepest, lose the least.
template <class Real, int Dimension, Profile Shape>
class KernelSumWorker
{
public:
  explicit KernelSumWorker(const KernelSumJob& job)
    : Job(job)
    , Unit(1 / job.Kernel.Scale)
  {
  }

  void Reduce(const RowTile& tile)
  {
    this->Rows = tile.Rows;
    std::fill_n(this->Sum, TileRows, 0.0);
    for (int d = 0; d < Dimension; ++d)
    {
      double x[TileRows];
      LoadRows(this->Job.Rows.Axis(d), tile.Rows, x);
      for (int i = 0; i < TileRows; ++i)
      {
        this->U[d][i] = static_cast<Real>((x[i] - this->Center(d)) * this->Unit);
        this->Force[d][i] = 0;
      }
    }
    ForBatches<Batch>(this->Job.Pairs, tile, *this);

    for (int i = 0; i < tile.Rows.Size(); ++i)
    {
      const std::size_t row = tile.Rows.Begin + i;
      this->Job.Values[row] = this->Sum[i];
      for (int d = 0; this->Job.Vectors != nullptr && d < Dimension; ++d)
      {
        this->Job.Vectors[row + static_cast<std::size_t>(d) * this->Job.Rows.Count] =
          this->Force[d][i] * this->Unit;
      }
    }
  }

  HWY_INLINE void Stage(Span columns, int position)
  {
    for (int j = 0; j < columns.Size(); ++j)
    {
      this->Charge[position + j] = static_cast<Real>(this->Job.Charges[columns.Begin + j]);
    }
    for (int d = 0; d < Dimension; ++d)
    {
      const double* HWY_RESTRICT y = this->Job.Columns.Axis(d) + columns.Begin;
      Real* HWY_RESTRICT w = this->W[d] + position;
      const double center = this->Center(d);
      const double unit = this->Unit;
      for (int j = 0; j < columns.Size(); ++j)
      {
        w[j] = static_cast<Real>((y[j] - center) * unit);
      }
    }
  }

  void Consume(int count)
  {
    for (int first = 0; first < this->Rows.Size(); first += Lanes)
    {
      if (this->Job.Vectors == nullptr)
      {
        this->SumBatch<false>(first, count);
      }
      else
      {
        this->SumBatch<true>(first, count);
      }
    }
  }

private:
  using V = Vec<Real>;
  static constexpr int Batch = 128;
  static constexpr int Lanes = Width<Real>;

  HWY_INLINE double Center(int d) const
  {
    return std::is_same_v<Real, float> ? this->Job.Rows.Axis(d)[Anchor(this->Rows)] : 0;
  }

  static HWY_INLINE void Accumulate(V batch, double* totals)
  {
    alignas(64) Real lanes[Lanes];
    Store(batch, lanes);
    for (int i = 0; i < Lanes; ++i)
    {
      totals[i] += lanes[i];
    }
  }

  /// Three short loops, through memory, overlap their iterations better than one long one.
  /// Inlined, they would share their registers with the caller's constants, and spill.
  template <bool WithForces>
  HWY_NOINLINE void SumBatch(int first, int count)
  {
    const V smoothing = Splat<V>(this->Job.Kernel.Smoothing);
    V u[Dimension];
    V force[Dimension];
    for (int d = 0; d < Dimension; ++d)
    {
      u[d] = Load(this->U[d] + first);
      force[d] = Splat<V>(0);
    }
    for (int j = 0; j < count; ++j)
    {
      V s = smoothing;
      for (int d = 0; d < Dimension; ++d)
      {
        s = AddSquaredGap(u[d], Broadcast(this->W[d][j]), s);
      }
      Store(s, this->Terms[j]);
    }

    V sum = Splat<V>(0);
    for (int j = 0; j < count; ++j)
    {
      V value;
      V push;
      EvaluateProfile<Shape>(Load(this->Terms[j]), value, push);
      const V charge = Broadcast(this->Charge[j]);
      sum = MulAdd(charge, value, sum);
      if constexpr (WithForces)
      {
        Store(Mul(charge, push), this->Terms[j]);
      }
    }
    Accumulate(sum, this->Sum + first);

    if constexpr (WithForces)
    {
      for (int j = 0; j < count; ++j)
      {
        for (int d = 0; d < Dimension; ++d)
        {
          force[d] = MulAdd(Load(this->Terms[j]), Sub(u[d], Broadcast(this->W[d][j])), force[d]);
        }
      }
      for (int d = 0; d < Dimension; ++d)
      {
        Accumulate(force[d], this->Force[d] + first);
      }
    }
  }

  alignas(64) Real Terms[Batch][Lanes];
  alignas(64) Real Charge[Batch];
  alignas(64) double Sum[TileRows];
  alignas(64) Real U[Dimension][TileRows];
  alignas(64) double Force[Dimension][TileRows];
  alignas(64) Real W[Dimension][Batch];
  const KernelSumJob& Job;
  double Unit;
  Span Rows;
};

template <class Real, int Dimension>
void KernelSumTilesOf(const KernelSumJob& job, Span tiles)
{
  WithProfile(job.Kernel.Shape,
    [&](auto shape) HWY_ATTR
    {
      KernelSumWorker<Real, Dimension, decltype(shape)::value> worker(job);
      for (int tile = tiles.Begin; tile < tiles.End; ++tile)
      {
        if (job.Pairs.Tiles[tile].Entries.Size() > 0)
        {
          worker.Reduce(job.Pairs.Tiles[tile]);
        }
      }
    });
}

void KernelSumTiles(const KernelSumJob& job, Span tiles)
{
  WithLowTypes(job,
    [&](auto real, auto dimension) HWY_ATTR
    { KernelSumTilesOf<decltype(real), decltype(dimension)::value>(job, tiles); });
}
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace monge::cpu
{
HWY_EXPORT(KernelSumTiles);

void KernelSum(const KernelSumJob& job, Span tiles)
{
  HWY_DYNAMIC_DISPATCH(KernelSumTiles)(job, tiles);
}
}
#endif
