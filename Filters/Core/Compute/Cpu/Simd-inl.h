// SPDX-License-Identifier: BSD-3-Clause
// The named operations of Formulas-inl.h on Highway's vectors, compiled once per target.

#if defined(MONGE_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MONGE_SIMD_INL
#undef MONGE_SIMD_INL
#else
#define MONGE_SIMD_INL
#endif

#include "Compute/ShapeMatchJob.h"
#include "Compute/Staging.h"

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

HWY_BEFORE_NAMESPACE();
namespace monge::cpu::HWY_NAMESPACE
{
namespace hn = hwy::HWY_NAMESPACE;
using hn::Add;
using hn::Div;
using hn::Max;
using hn::Min;
using hn::Mul;
using hn::MulAdd;
using hn::Neg;
using hn::Sub;

/// Two vectors never hold more than a tile of rows.
template <class Real>
using Tag = hn::CappedTag<Real, TileRows / 2>;
template <class Real>
using Vec = hn::Vec<Tag<Real>>;
template <class Real>
constexpr int Width = static_cast<int>(hn::MaxLanes(Tag<Real>()));
template <class V>
using RealOf = hn::TFromV<V>;

template <class V>
HWY_INLINE V Splat(double value)
{
  return hn::Set(hn::DFromV<V>(), static_cast<RealOf<V>>(value));
}

template <class Real>
HWY_INLINE Vec<Real> Broadcast(Real value)
{
  return hn::Set(Tag<Real>(), value);
}

template <class Real>
HWY_INLINE Vec<Real> Load(const Real* from)
{
  return hn::LoadU(Tag<Real>(), from);
}

template <class Real>
HWY_INLINE void Store(Vec<Real> v, Real* to)
{
  hn::StoreU(v, Tag<Real>(), to);
}

template <class Real>
HWY_INLINE void StoreNarrowed(Vec<double> v, Real* to)
{
  if constexpr (std::is_same_v<Real, double>)
  {
    Store(v, to);
  }
  else
  {
    const hn::Rebind<Real, Tag<double>> narrow;
    hn::StoreU(hn::DemoteTo(narrow, v), narrow, to);
  }
}

template <class V>
HWY_INLINE RealOf<V> Largest(V v)
{
  return hn::GetLane(hn::MaxOfLanes(hn::DFromV<V>(), v));
}

template <class V>
HWY_INLINE RealOf<V> Total(V v)
{
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), v));
}

template <class V>
HWY_INLINE bool AnyLess(V a, V b)
{
  return !hn::AllFalse(hn::DFromV<V>(), hn::Lt(a, b));
}

/// 2^f for |f| <= 1/2, to rounding, and exactly 1 at 0.
template <class V>
HWY_INLINE V Exp2Near0(V f)
{
  if constexpr (sizeof(RealOf<V>) == 4)
  {
    // The minimax polynomial of degree 5 in relative error.
    V p = MulAdd(Splat<V>(1.3264727e-3), f, Splat<V>(9.6715126e-3));
    p = MulAdd(p, f, Splat<V>(5.5507337e-2));
    p = MulAdd(p, f, Splat<V>(2.4022242e-1));
    p = MulAdd(p, f, Splat<V>(6.9314698e-1));
    return MulAdd(p, f, Splat<V>(1));
  }
  else
  {
    constexpr int degree = 12;
    constexpr auto taylor = []
    {
      std::array<double, degree + 1> terms{ 1 };
      for (int k = 1; k <= degree; ++k)
      {
        terms[k] = terms[k - 1] * Ln2 / k;
      }
      return terms;
    }();
    V p = Splat<V>(taylor[degree]);
#pragma GCC unroll 12
    for (int k = degree - 1; k >= 0; --k)
    {
      p = MulAdd(p, f, Splat<V>(taylor[k]));
    }
    return p;
  }
}

/// 2^x for x up to a little over 0. It is twice as fast as Highway's Exp, which checks more.
template <class V>
HWY_INLINE V Exp2(V x)
{
  using Real = RealOf<V>;
  constexpr int mantissa = std::numeric_limits<Real>::digits - 1;
  const hn::DFromV<V> reals;
  const hn::RebindToSigned<decltype(reals)> integers;
  // Adding this rounds to an integer, and leaves that integer in the lowest bits.
  const V magic = Splat<V>(1.5 * static_cast<double>(1LL << mantissa));
  x = Max(x, Splat<V>(LowestExponent<Real>));
  const V shifted = Add(x, magic);
  const V power = Exp2Near0(Sub(x, Sub(shifted, magic)));
  return hn::BitCast(reals,
    Add(hn::BitCast(integers, power), hn::ShiftLeft<mantissa>(hn::BitCast(integers, shifted))));
}

template <class V>
HWY_INLINE V InverseSqrt(V s)
{
  s = Max(s, Splat<V>(SmallestSquare<RealOf<V>>));
  // Only x86 vectors have an estimate that one Newton step takes to full precision.
  if constexpr (sizeof(RealOf<V>) == 4 && HWY_TARGET <= HWY_SSSE3)
  {
    const V guess = hn::ApproximateReciprocalSqrt(s);
    const V error = hn::NegMulAdd(Mul(s, guess), guess, Splat<V>(1));
    return MulAdd(Mul(guess, Splat<V>(0.5)), error, guess);
  }
  else
  {
    return hn::Div(Splat<V>(1), hn::Sqrt(s));
  }
}

#undef MONGE_FORMULA
#define MONGE_FORMULA HWY_INLINE
#include "Compute/Formulas-inl.h"

/// Scratch space of `Length` values per axis: on the stack unless the dimension is 0, for any.
template <class T, int Dimension, int Length>
class PerAxis
{
public:
  explicit PerAxis(int dimension)
  {
    if constexpr (Dimension == 0)
    {
      this->Values.resize(static_cast<std::size_t>(dimension) * Length);
    }
  }

  HWY_INLINE T* operator[](int d) { return this->Values.data() + std::ptrdiff_t{ d } * Length; }

private:
  alignas(64) std::conditional_t<Dimension == 0, std::vector<T>,
    std::array<T, std::size_t{ Dimension } * Length>> Values;
};

/// Calls f with a value of the job's real type, and with its dimension, 2 or 3, as a constant.
template <class F>
HWY_INLINE void WithLowTypes(const PairwiseJob& job, const F& f)
{
  WithTypes(job,
    [&](auto real, auto dimension) HWY_ATTR
    {
      if constexpr (decltype(dimension)::value > 0)
      {
        f(real, dimension);
      }
    });
}

/// Copies a tile's coordinates on one axis. A short tile repeats its last row.
HWY_INLINE void LoadRows(const double* axis, Span rows, double* to)
{
  std::fill(std::copy(axis + rows.Begin, axis + rows.End, to), to + TileRows, axis[rows.End - 1]);
}

/// Walks a tile's columns in batches of at most `Batch`: stage(span, position) for each piece of a
/// batch, then consume(count).
template <int Batch, class Worker>
HWY_INLINE void ForBatches(const PairsView& pairs, const RowTile& tile, Worker& worker)
{
  int count = 0;
  for (int entry = tile.Entries.Begin; entry < tile.Entries.End; ++entry)
  {
    for (Span rest = pairs.Columns[entry]; rest.Size() > 0;)
    {
      const int taken = std::min(rest.Size(), Batch - count);
      worker.Stage({ rest.Begin, rest.Begin + taken }, count);
      rest.Begin += taken;
      count += taken;
      if (count == Batch)
      {
        worker.Consume(count);
        count = 0;
      }
    }
  }
  if (count > 0)
  {
    worker.Consume(count);
  }
}
}
HWY_AFTER_NAMESPACE();

#endif
