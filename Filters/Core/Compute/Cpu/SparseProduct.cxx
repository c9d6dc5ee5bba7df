// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Cpu/Reductions.h"

#include <hwy/cache_control.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Compute/Cpu/SparseProduct.cxx"
#include <hwy/foreach_target.h>

#include "Compute/Cpu/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace monge::cpu::HWY_NAMESPACE
{
/// `Count` vectors of one row of the result, from column `first` on.
template <int Count, class D>
HWY_INLINE void MultiplyRow(D tag, const SparseProductJob& job, int row, int first)
{
  using V = hn::Vec<D>;
  constexpr std::ptrdiff_t lanes = hn::MaxLanes(tag);
  const std::ptrdiff_t width = job.Width;
  const std::ptrdiff_t at = row * width + first;
  // Two sums for each vector, so that a product need not wait for the one before.
  V sums[2][Count];
  for (int k = 0; k < Count; ++k)
  {
    sums[0][k] =
      job.Addend != nullptr ? hn::LoadU(tag, job.Addend + at + k * lanes) : hn::Zero(tag);
    sums[1][k] = hn::Zero(tag);
  }
  constexpr int ahead = 24;
  const int last = job.Starts[job.Rows] - 1;
  const int end = job.Starts[row + 1];
  for (int entry = job.Starts[row]; entry < end; entry += 2)
  {
    for (int way = 0; way < 2 && entry + way < end; ++way)
    {
      const V value = hn::Set(tag, job.Entries[entry + way]);
      const double* x = job.X + job.Columns[entry + way] * width + first;
      const double* later =
        job.X + job.Columns[std::min(entry + way + ahead, last)] * width + first;
      for (int k = 0; k < Count; ++k)
      {
        hwy::Prefetch(later + k * lanes);
        sums[way][k] = MulAdd(value, hn::LoadU(tag, x + k * lanes), sums[way][k]);
      }
    }
  }
  const V factor = hn::Set(tag, job.A * (job.RowScales != nullptr ? job.RowScales[row] : 1));
  for (int k = 0; k < Count; ++k)
  {
    V result = Mul(factor, Add(sums[0][k], sums[1][k]));
    if (job.Y != nullptr)
    {
      result = MulAdd(hn::Set(tag, job.B), hn::LoadU(tag, job.Y + at + k * lanes), result);
    }
    if (job.Z != nullptr)
    {
      result = MulAdd(hn::Set(tag, job.C), hn::LoadU(tag, job.Z + at + k * lanes), result);
    }
    hn::StoreU(result, tag, job.Out + at + k * lanes);
  }
}

void SparseProductRows(const SparseProductJob& shared, Span rows)
{
  constexpr int lanes = Width<double>;
  const SparseProductJob job = shared; // A copy, which the stores cannot alias.
  for (int row = rows.Begin; row < rows.End; ++row)
  {
    int first = 0;
    for (; first + 4 * lanes <= job.Width; first += 4 * lanes)
    {
      MultiplyRow<4>(Tag<double>(), job, row, first);
    }
    const int vectors = (job.Width - first) / lanes;
    if (vectors == 3)
    {
      MultiplyRow<3>(Tag<double>(), job, row, first);
    }
    else if (vectors == 2)
    {
      MultiplyRow<2>(Tag<double>(), job, row, first);
    }
    else if (vectors == 1)
    {
      MultiplyRow<1>(Tag<double>(), job, row, first);
    }
    for (first += vectors * lanes; first < job.Width; ++first)
    {
      MultiplyRow<1>(hn::CappedTag<double, 1>(), job, row, first);
    }
  }
}
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace monge::cpu
{
HWY_EXPORT(SparseProductRows);

void SparseProduct(const SparseProductJob& job, Span rows)
{
  HWY_DYNAMIC_DISPATCH(SparseProductRows)(job, rows);
}
}
#endif
