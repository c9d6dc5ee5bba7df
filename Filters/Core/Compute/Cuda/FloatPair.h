// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Scalar.h"

namespace monge::gpu
{
/// A number as the sum of two floats, to about 46 bits (Dekker). Most cards do a double operation
/// in the time of 32 or 64 float ones.
struct FloatPair
{
  float High;
  float Low;

  static MONGE_DEVICE FloatPair Of(double x)
  {
    const auto high = static_cast<float>(x);
    return { high, static_cast<float>(x - high) };
  }

  MONGE_DEVICE double Value() const { return static_cast<double>(this->High) + this->Low; }
};

/// Knuth's two-sum.
MONGE_DEVICE FloatPair operator+(FloatPair a, FloatPair b)
{
  const float sum = a.High + b.High;
  const float part = sum - a.High;
  return { sum, ((a.High - (sum - part)) + (b.High - part)) + (a.Low + b.Low) };
}

MONGE_DEVICE FloatPair operator-(FloatPair a, FloatPair b)
{
  return a + FloatPair{ -b.High, -b.Low };
}

/// The difference, rounded to a float of its own size.
MONGE_DEVICE float Gap(FloatPair a, FloatPair b)
{
  return (a.High - b.High) + (a.Low - b.Low);
}

MONGE_DEVICE double Gap(double a, double b)
{
  return a - b;
}

/// What stands for a double in a kernel whose terms are of this type.
template <class Real>
using WideOf = std::conditional_t<std::is_same_v<Real, float>, FloatPair, double>;

template <class Real>
MONGE_DEVICE WideOf<Real> Widen(double x)
{
  if constexpr (std::is_same_v<Real, float>)
  {
    return FloatPair::Of(x);
  }
  else
  {
    return x;
  }
}

MONGE_DEVICE FloatPair Squared(FloatPair x)
{
#ifdef __CUDA_ARCH__
  const float square = __fmul_rn(x.High, x.High); // It must not be fused into the next sum.
#else
  const float square = x.High * x.High;
#endif
  return { square, fmaf(x.High, x.High, -square) + (2 * x.High + x.Low) * x.Low };
}
}
