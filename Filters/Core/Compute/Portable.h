// SPDX-License-Identifier: BSD-3-Clause
#pragma once

/// Marks code that runs on the host and in CUDA kernels.
#ifdef __CUDACC__
#define MONGE_PORTABLE __host__ __device__ __forceinline__
#else
#define MONGE_PORTABLE inline
#endif
