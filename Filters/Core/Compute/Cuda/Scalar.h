// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The named operations of Formulas-inl.h on one real, for the CUDA kernels.
//
// A kernel is a struct with a `Threads` count, a `Shared` type and a call operator over a block.
// The operator is a sequence of phases: block.ForEachThread(f) runs f(thread) and ends in a
// barrier, and Block::PerThread<T> holds what outlives a phase. block.Any(f) is a phase that tells
// all threads whether f(thread) held for any. Code between phases must be the same for all threads.
// Written so, the shipped source also runs on the host, under sanitizers.

#include "Compute/KernelSumJob.h"
#include "Compute/NearestJob.h"
#include "Compute/ShapeMatchJob.h"
#include "Compute/SoftMinJob.h"
#include "Compute/SparseProductJob.h"
#include "Compute/Staging.h"

#include <cmath>

namespace monge::gpu
{
// clang-format off
template <class V> MONGE_DEVICE V Add(V a, V b) { return a + b; }
template <class V> MONGE_DEVICE V Sub(V a, V b) { return a - b; }
template <class V> MONGE_DEVICE V Mul(V a, V b) { return a * b; }
template <class V> MONGE_DEVICE V Div(V a, V b) { return a / b; }
template <class V> MONGE_DEVICE V MulAdd(V a, V b, V c) { return a * b + c; }
template <class V> MONGE_DEVICE V Neg(V a) { return -a; }
template <class V> MONGE_DEVICE V Min(V a, V b) { return std::fmin(a, b); }
template <class V> MONGE_DEVICE V Max(V a, V b) { return std::fmax(a, b); }
template <class V> MONGE_DEVICE V Splat(double value) { return static_cast<V>(value); }
// clang-format on

MONGE_DEVICE double Exp2(double x)
{
  return std::exp2(x);
}

MONGE_DEVICE float Exp2(float x)
{
#ifdef __CUDA_ARCH__
  float power; // One instruction; exp2f spends three more on subnormal results.
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
  return power;
#else
  return std::exp2(x);
#endif
}

template <class V>
MONGE_DEVICE V InverseSqrt(V s)
{
  s = Max(s, V{ SmallestSquare<V> });
#ifdef __CUDA_ARCH__
  return rsqrt(s);
#else
  return 1 / std::sqrt(s);
#endif
}

#undef MONGE_FORMULA
#define MONGE_FORMULA MONGE_DEVICE
#include "Compute/Formulas-inl.h"

template <class V>
MONGE_DEVICE void EvaluateAnyProfile(Profile shape, V s, V& value, V& push)
{
  if (shape == Profile::Gaussian)
  {
    EvaluateProfile<Profile::Gaussian>(s, value, push);
  }
  else if (shape == Profile::Exponential)
  {
    EvaluateProfile<Profile::Exponential>(s, value, push);
  }
  else
  {
    EvaluateProfile<Profile::Energy>(s, value, push);
  }
}
}
