// SPDX-License-Identifier: BSD-3-Clause
#include "HostRuntime.h"

#include "Compute/Cuda/DeviceBackend.h"
#include "Error.h"

#include <cstring>
#include <numeric>
#include <random>

namespace monge::testing
{
namespace
{
/// Every float and double of these bytes is a NaN, and every index is -1.
constexpr int Poison = 0xFF;

std::vector<int> Sequence(int count, Order order, std::mt19937& random)
{
  std::vector<int> sequence(count);
  std::iota(sequence.begin(), sequence.end(), 0);
  if (order == Order::Backwards)
  {
    std::reverse(sequence.begin(), sequence.end());
  }
  if (order == Order::Shuffled)
  {
    std::shuffle(sequence.begin(), sequence.end(), random);
  }
  return sequence;
}

template <int Threads>
struct HostBlock
{
  template <class T>
  struct PerThread
  {
    PerThread() { std::memset(static_cast<void*>(this->Values), Poison, sizeof(this->Values)); }
    T& operator[](int thread) { return this->Values[thread]; }

    T Values[Threads];
  };

  int Index() const { return this->Number; }

  template <class F>
  void ForEachThread(const F& f) const
  {
    for (const int thread : this->ThreadOrder)
    {
      f(thread);
    }
  }

  int Number;
  std::vector<int> ThreadOrder;
};

class HostRuntime
{
public:
  static constexpr const char* Name = "CUDA on the host";

  explicit HostRuntime(Order order)
    : Schedule(order)
  {
  }

  static void* Allocate(std::size_t bytes) { return std::memset(new char[bytes], Poison, bytes); }
  static void Free(void* memory) { delete[] static_cast<char*>(memory); }
  static void Wait() {}

  static void Upload(void* device, const void* host, std::size_t bytes)
  {
    std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(device));
  }

  static void Download(void* host, const void* device, std::size_t bytes)
  {
    Upload(host, device, bytes);
  }

  template <class Kernel>
  void Launch(const Kernel& kernel, int blocks)
  {
    using Shared = typename Kernel::Shared;
    static_assert(Kernel::Threads <= 1024 && sizeof(Kernel) <= 4096 && sizeof(Shared) <= 48 << 10);
    static_assert(std::is_trivially_copyable_v<Kernel>);
    if (blocks < 1)
    {
      throw DeviceError("A launch needs a block.");
    }
    const auto shared = std::make_unique<Shared>();
    for (const int number : Sequence(blocks, this->Schedule, this->Random))
    {
      std::memset(static_cast<void*>(shared.get()), Poison, sizeof(Shared));
      HostBlock<Kernel::Threads> block{ number,
        Sequence(Kernel::Threads, this->Schedule, this->Random) };
      kernel(block, *shared);
    }
  }

private:
  Order Schedule;
  std::mt19937 Random;
};
}

std::unique_ptr<Backend> MakeEmulatedBackend(Context& host, Order order)
{
  return std::make_unique<cuda::DeviceBackend<HostRuntime>>(host, HostRuntime(order));
}
}
