// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Cpu/Reductions.h"
#include "Compute/Cpu/Scratch.h"

#include <array>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Compute/Cpu/NearField.cxx"
#include <hwy/foreach_target.h>

#include "Compute/Cpu/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace monge::cpu::HWY_NAMESPACE
{
/// Columns lie across the lanes here, since a group's rows are few and of any number. Coordinates
/// are offsets from one of the rows, in units of the kernel's scale.
template <class Real, Profile Shape>
class NearFieldWorker
{
public:
  NearFieldWorker(const lattice::NearFieldJob& job, int anchor, int columns)
    : Job(job)
    , Unit(1 / job.Kernel.Scale)
    , Reach(static_cast<Real>(Square(job.Residual.Cutoff)))
    , Stride(columns + Ways * Lanes)
    , Memory(sizeof(Real) * this->Stride * 8)
  {
    for (int d = 0; d < 3; ++d)
    {
      this->Center[d] = job.Points.Axis(d)[anchor];
    }
  }

  void Run(std::span<const Span> groups, std::span<const Span> columns)
  {
    Real* near = static_cast<Real*>(this->Memory.Data());
    Real* chosen = near + 4 * this->Stride;
    int count = 0;
    for (const Span& span : columns)
    {
      for (int d = 0; d < 3; ++d)
      {
        Real* HWY_RESTRICT to = chosen + d * this->Stride + count;
        for (int j = 0; j < span.Size(); ++j)
        {
          to[j] = this->Offset(span.Begin + j, d);
        }
      }
      std::copy_n(this->Job.Charges + span.Begin, span.Size(), chosen + 3 * this->Stride + count);
      count += span.Size();
    }
    count = this->Select({ groups.front().Begin, groups.back().End }, chosen, count, near);
    for (const Span& rows : groups)
    {
      const int size = this->Select(rows, near, count, chosen);
      for (int i = rows.Begin; size > 0 && i < rows.End; ++i)
      {
        this->SumRow(i, chosen, size);
      }
    }
  }

private:
  using V = Vec<Real>;
  static constexpr int Lanes = Width<Real>;
  /// Vectors in flight, which hide the latency of the polynomials.
  static constexpr int Ways = 2;

  HWY_INLINE Real Offset(int i, int d) const
  {
    return static_cast<Real>((this->Job.Points.Axis(d)[i] - this->Center[d]) * this->Unit);
  }

  /// Copies the columns within reach of the rows' box, and pads them with columns of no charge.
  int Select(Span rows, const Real* from, int count, Real* to) const
  {
    V low[3];
    V high[3];
    for (int d = 0; d < 3; ++d)
    {
      Real least = this->Offset(rows.Begin, d);
      Real most = least;
#pragma omp simd reduction(min : least) reduction(max : most)
      for (int i = rows.Begin; i < rows.End; ++i)
      {
        least = std::min(least, this->Offset(i, d));
        most = std::max(most, this->Offset(i, d));
      }
      low[d] = Broadcast(least);
      high[d] = Broadcast(most);
    }
    std::size_t size = 0;
    const Tag<Real> tag;
    for (int j = 0; j < count; j += Lanes)
    {
      V square = Splat<V>(0);
      for (int d = 0; d < 3; ++d)
      {
        square = AddSquaredGapToBox(Load(from + d * this->Stride + j), low[d], high[d], square);
      }
      const auto within =
        hn::And(hn::Lt(square, Broadcast(this->Reach)), hn::FirstN(tag, count - j));
      for (int k = 0; k < 4; ++k)
      {
        Store(
          hn::Compress(Load(from + k * this->Stride + j), within), to + k * this->Stride + size);
      }
      size += hn::CountTrue(tag, within);
    }
    for (int k = 0; k < 4; ++k)
    {
      std::fill_n(to + k * this->Stride + size, Ways * Lanes, Real{});
    }
    return static_cast<int>(size);
  }

  HWY_INLINE void SumRow(int i, const Real* columns, int count) const
  {
    const V x[3] = { Broadcast(this->Offset(i, 0)), Broadcast(this->Offset(i, 1)),
      Broadcast(this->Offset(i, 2)) };
    const V zero = Splat<V>(0);
    const V reach = Broadcast(this->Reach);
    const V stretch = Broadcast(2 / this->Reach);
    const V smoothing = Splat<V>(this->Job.Kernel.Smoothing);
    V totals[4] = { zero, zero, zero, zero };
    for (int j = 0; j < count; j += Ways * Lanes)
    {
      const auto load = [&](int line, int way) HWY_ATTR
      { return Load(columns + line * this->Stride + j + way * Lanes); };
      V square[Ways];
      V place[Ways];
      V smooth[Ways][2];
      for (int k = 0; k < Ways; ++k)
      {
        square[k] = zero;
        for (int d = 0; d < 3; ++d)
        {
          square[k] = AddSquaredGap(x[d], load(d, k), square[k]);
        }
        place[k] = hn::MulSub(Min(square[k], reach), stretch, Splat<V>(1));
        smooth[k][0] = smooth[k][1] = zero;
      }
      for (const std::array<Real, 2>& terms : this->Smooth)
      {
        for (int k = 0; k < Ways; ++k)
        {
          smooth[k][0] = MulAdd(smooth[k][0], place[k], Broadcast(terms[0]));
          smooth[k][1] = MulAdd(smooth[k][1], place[k], Broadcast(terms[1]));
        }
      }
      for (int k = 0; k < Ways; ++k)
      {
        V value;
        V push;
        EvaluateProfile<Shape>(Add(square[k], smoothing), value, push);
        const V charge = hn::IfThenElseZero(hn::Lt(square[k], reach), load(3, k));
        totals[3] = MulAdd(charge, Sub(value, smooth[k][0]), totals[3]);
        push = Mul(charge, Sub(push, smooth[k][1]));
        for (int d = 0; d < 3; ++d)
        {
          totals[d] = MulAdd(push, Sub(x[d], load(d, k)), totals[d]);
        }
      }
    }
    for (int d = 0; d < 4; ++d)
    {
      this->Job.Sums[ByAxis(d, i, this->Job.Points.Count)] +=
        (d < 3 ? this->Unit : 1) * Total(totals[d]);
    }
  }

  std::vector<std::array<Real, 2>> Narrowed() const
  {
    std::vector<std::array<Real, 2>> terms;
    terms.reserve(this->Job.Residual.Terms);
    for (const auto& [value, push] : std::span(this->Job.Residual.Smooth, this->Job.Residual.Terms))
    {
      terms.push_back({ static_cast<Real>(value), static_cast<Real>(push) });
    }
    return terms;
  }

  const lattice::NearFieldJob Job;
  double Unit;
  Real Reach; ///< The squared cutoff.
  std::ptrdiff_t Stride;
  Scratch Memory;
  double Center[3] = {};
  std::vector<std::array<Real, 2>> Smooth = this->Narrowed();
};

void AddNearGroups(const lattice::NearFieldJob& job, int index)
{
  const lattice::NearPiece& piece = job.List[index];
  const std::span groups(job.Spans + piece.Groups.Begin, piece.Groups.Size());
  const std::span columns(job.Spans + piece.Columns.Begin, piece.Columns.Size());
  int count = 0;
  for (const Span& span : columns)
  {
    count += span.Size();
  }
  const int anchor = Anchor({ groups.front().Begin, groups.back().End });
  WithProfile(job.Kernel.Shape,
    [&](auto shape) HWY_ATTR
    {
      if (job.Single)
      {
        return NearFieldWorker<float, decltype(shape)::value>(job, anchor, count)
          .Run(groups, columns);
      }
      NearFieldWorker<double, decltype(shape)::value>(job, anchor, count).Run(groups, columns);
    });
}
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace monge::cpu
{
HWY_EXPORT(AddNearGroups);

void AddNearField(const lattice::NearFieldJob& job, int piece)
{
  HWY_DYNAMIC_DISPATCH(AddNearGroups)(job, piece);
}
}
#endif
