// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Cpu/CostMatrix.h"
#include "Compute/Cpu/Reductions.h"

#include <bit>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Compute/Cpu/PartnerDraw.cxx"
#include <hwy/foreach_target.h>

#include "Compute/Cpu/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace monge::cpu::HWY_NAMESPACE
{
constexpr std::uint64_t ColumnBits = 0x7FFFFFFF;
/// In columns: a block of costs that stays in the cache.
constexpr int CostBatch = 512;

/// Each row's best priorities so far, falling. A priority carries its column in its lowest bits, so
/// that minima and maxima alone keep them in order.
struct Leaders
{
  double Priorities[Draws + 1][TileRows];
  double Potential[TileRows];
};

/// Rows lie across the lanes, from the tile's row `first`. addSquare(j, sum) adds their squared
/// distances from column j.
template <class AddSquare>
HWY_INLINE void Offer(const DrawJob& job, Span rows, int first, std::span<const Span> spans,
  Leaders& leaders, const AddSquare& addSquare)
{
  using V = Vec<double>;
  const hn::RebindToUnsigned<Tag<double>> bits;
  const V low = hn::BitCast(Tag<double>(), hn::Set(bits, ColumnBits));
  const V rate = Splat<V>(-0.5 / job.Epsilon);
  const V own = Mul(Load(leaders.Potential + first), Splat<V>(-2));
  V best[Draws + 1];
  for (int k = 0; k <= Draws; ++k)
  {
    best[k] = Load(leaders.Priorities[k] + first);
  }
  for (const Span span : spans)
  {
    for (int j = span.Begin; j < span.End; ++j)
    {
      const V slack = addSquare(j, Sub(own, Broadcast(2 * job.Heights[j])));
      V priority = MulAdd(slack, rate, Load(job.NoiseOf(rows, j) + first));
      if (AnyLess(best[Draws], priority))
      {
        priority = hn::Or(hn::AndNot(low, priority), hn::BitCast(Tag<double>(), hn::Set(bits, j)));
        for (V& kept : best)
        {
          const V higher = Max(kept, priority);
          priority = Min(kept, priority);
          kept = higher;
        }
      }
    }
  }
  for (int k = 0; k <= Draws; ++k)
  {
    Store(best[k], leaders.Priorities[k] + first);
  }
}

template <int Dimension>
void OfferDirectly(const DrawJob& job, Span rows, std::span<const Span> spans, Leaders& leaders)
{
  double x[Dimension][TileRows];
  for (int d = 0; d < Dimension; ++d)
  {
    LoadRows(job.Rows.Axis(d), rows, x[d]);
  }
  for (int first = 0; first < rows.Size(); first += Width<double>)
  {
    Offer(job, rows, first, spans, leaders,
      [&](int j, Vec<double> sum) HWY_ATTR
      {
        for (int d = 0; d < Dimension; ++d)
        {
          sum = AddSquaredGap(Load(x[d] + first), Broadcast(job.Columns.Axis(d)[j]), sum);
        }
        return sum;
      });
  }
}

void OfferByProducts(const DrawJob& job, Span rows, Span columns, Leaders& leaders)
{
  std::vector<double> costs(std::size_t{ CostBatch } * TileRows);
  for (int begin = columns.Begin; begin < columns.End; begin += CostBatch)
  {
    const Span batch{ begin, std::min(begin + CostBatch, columns.End) };
    CostBlock(job.Columns, batch, job.Rows, rows, costs.data(), TileRows);
    for (int first = 0; first < rows.Size(); first += Width<double>)
    {
      Offer(job, rows, first, { &batch, 1 }, leaders,
        [&](int j, Vec<double> sum) HWY_ATTR
        { return MulAdd(Load(&costs[(j - begin) * TileRows + first]), Broadcast(2.0), sum); });
    }
  }
}

void DrawForTile(const DrawJob& job, const RowTile& tile)
{
  Leaders leaders;
  for (double* priorities : leaders.Priorities)
  {
    std::fill_n(priorities, TileRows, -HUGE_VAL);
  }
  LoadRows(job.Potential, tile.Rows, leaders.Potential);
  const std::span<const Span> spans(job.Pairs.Columns + tile.Entries.Begin, tile.Entries.Size());
  if (job.Rows.Dimension == 2)
  {
    OfferDirectly<2>(job, tile.Rows, spans, leaders);
  }
  else if (job.Rows.Dimension == 3)
  {
    OfferDirectly<3>(job, tile.Rows, spans, leaders);
  }
  else
  {
    for (const Span span : spans)
    {
      OfferByProducts(job, tile.Rows, span, leaders);
    }
  }

  for (int i = 0; i < tile.Rows.Size(); ++i)
  {
    const int row = tile.Rows.Begin + i;
    for (int k = 0; k < Draws; ++k)
    {
      const double priority = leaders.Priorities[k][i];
      job.Partners[ByAxis(k, row, job.Rows.Count)] = priority > -HUGE_VAL
        ? static_cast<int>(std::bit_cast<std::uint64_t>(priority) & ColumnBits)
        : -1;
    }
    job.Thresholds[row] = leaders.Priorities[Draws][i];
  }
}
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace monge::cpu
{
HWY_EXPORT(DrawForTile);

void DrawPartners(const DrawJob& job, const RowTile& tile)
{
  HWY_DYNAMIC_DISPATCH(DrawForTile)(job, tile);
}
}
#endif
