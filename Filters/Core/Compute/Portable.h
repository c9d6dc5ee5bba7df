// SPDX-License-Identifier: BSD-3-Clause
#pragma once

/// MONGE_PORTABLE marks code that runs on the host and in CUDA kernels. MONGE_DEVICE marks code
/// that follows a back end's pointers: nvcc compiles it for the card alone.
#ifdef __CUDACC__
#define MONGE_PORTABLE __host__ __device__ __forceinline__
#define MONGE_DEVICE __device__ __forceinline__
#define MONGE_PRAGMA(words) _Pragma(#words)
#define MONGE_UNROLL MONGE_PRAGMA(unroll)
#define MONGE_UNROLL_BY(count) MONGE_PRAGMA(unroll count)
#else
#define MONGE_PORTABLE inline
#define MONGE_DEVICE inline
#define MONGE_UNROLL
#define MONGE_UNROLL_BY(count)
#endif

namespace monge
{
///@{
/// As std::min, std::max and std::clamp, which CUDA kernels cannot call.
template <class T>
MONGE_PORTABLE T Lesser(T a, T b)
{
  return b < a ? b : a;
}

template <class T>
MONGE_PORTABLE T Greater(T a, T b)
{
  return a < b ? b : a;
}

template <class T>
MONGE_PORTABLE T Clamp(T x, T low, T high)
{
  return Lesser(Greater(x, low), high);
}
///@}

MONGE_PORTABLE double Square(double x)
{
  return x * x;
}

/// The first index in [low, high) that fails `test`, or `high`. Those that pass come first.
template <class Test>
MONGE_DEVICE int PartitionPoint(int low, int high, const Test& test)
{
  while (low < high)
  {
    const int middle = low + (high - low) / 2;
    if (test(middle))
    {
      low = middle + 1;
    }
    else
    {
      high = middle;
    }
  }
  return low;
}
}
