// SPDX-License-Identifier: BSD-3-Clause
#include "BareLoop.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "BareLoop.cxx"
#include <hwy/foreach_target.h>

#include "Compute/Cpu/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace monge::cpu::HWY_NAMESPACE
{
void BareRows(const float* x, const float* y, std::ptrdiff_t count, Span rows, float* sums)
{
  using V = Vec<float>;
  constexpr std::ptrdiff_t lanes = Width<float>;
  for (std::ptrdiff_t i = rows.Begin; i < rows.End; i += 2 * lanes)
  {
    V total[2] = { Splat<V>(0), Splat<V>(0) };
    for (std::ptrdiff_t j = 0; j < count; ++j)
    {
      for (int k = 0; k < 2; ++k)
      {
        V exponent = Splat<V>(0);
        for (int d = 0; d < 3; ++d)
        {
          const V gap = Sub(Load(x + d * count + i + k * lanes), Broadcast(y[d * count + j]));
          exponent = hn::NegMulAdd(gap, gap, exponent);
        }
        total[k] = Add(total[k], Exp2(exponent));
      }
    }
    Store(total[0], sums + i);
    Store(total[1], sums + i + lanes);
  }
}
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace monge
{
namespace cpu
{
HWY_EXPORT(BareRows);

void Bare(const float* x, const float* y, int count, Span rows, float* sums)
{
  HWY_DYNAMIC_DISPATCH(BareRows)(x, y, count, rows, sums);
}
}

void BareLoop(Context& context, const float* x, const float* y, int count, float* sums)
{
  context.ParallelFor(count, TileRows,
    [&](std::size_t begin, std::size_t end) {
      cpu::Bare(x, y, count, { static_cast<int>(begin), static_cast<int>(end) }, sums);
    });
}
}
#endif
