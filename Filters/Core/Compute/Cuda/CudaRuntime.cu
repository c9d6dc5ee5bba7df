// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Cuda/DeviceBackend.h"
#include "Error.h"

#include <cuda_runtime.h>

namespace monge
{
namespace cuda
{
struct CudaBlock
{
  template <class T>
  struct PerThread
  {
    T Value;

    __device__ __forceinline__ T& operator[](int /*thread*/) { return this->Value; }
  };

  __device__ __forceinline__ int Index() const { return static_cast<int>(blockIdx.x); }

  template <class F>
  __device__ __forceinline__ void ForEachThread(const F& f) const
  {
    f(static_cast<int>(threadIdx.x));
    __syncthreads();
  }
};

template <class Kernel>
__global__ void __launch_bounds__(Kernel::Threads) RunKernel(const Kernel kernel)
{
  __shared__ typename Kernel::Shared shared;
  CudaBlock block;
  kernel(block, shared);
}

class CudaRuntime
{
public:
  static constexpr const char* Name = "CUDA";

  CudaRuntime()
  {
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess)
    {
      // Fails for a card that this build has no code for.
      cudaFuncAttributes attributes{};
      status = cudaFuncGetAttributes(&attributes, RunKernel<NearestKernel>);
    }
    if (status != cudaSuccess)
    {
      cudaGetLastError();
      throw DeviceError(Text("Device is CUDA, but there is no usable GPU: ",
        cudaGetErrorString(status), ". Set Device to Automatic or CPU."));
    }
  }

  static void* Allocate(std::size_t bytes)
  {
    void* memory = nullptr;
    Check(cudaMalloc(&memory, bytes), "allocate memory");
    return memory;
  }

  /// A failure here repeats one that has been thrown, or that the next call will throw.
  static void Free(void* memory) { cudaFree(memory); }

  static void Upload(void* device, const void* host, std::size_t bytes)
  {
    Check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice), "copy to the GPU");
  }

  static void Download(void* host, const void* device, std::size_t bytes)
  {
    Check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost), "copy from the GPU");
  }

  template <class Kernel>
  static void Launch(Kernel kernel, int blocks)
  {
    void* arguments[] = { &kernel };
    Check(cudaLaunchKernel(RunKernel<Kernel>, dim3(blocks), dim3(Kernel::Threads), arguments),
      "launch a kernel");
  }

  static void Wait() { Check(cudaStreamSynchronize(nullptr), "run a kernel"); }

private:
  static void Check(cudaError_t status, const char* action)
  {
    if (status != cudaSuccess)
    {
      cudaGetLastError();
      throw DeviceError(Text("CUDA could not ", action, ": ", cudaGetErrorString(status), "."));
    }
  }
};
}

std::unique_ptr<Backend> MakeCudaBackend(Context& host)
{
  return std::make_unique<cuda::DeviceBackend<cuda::CudaRuntime>>(host, cuda::CudaRuntime());
}
}
