// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A runtime for DeviceBackend that runs the shipped kernels on the host. That checks their tiles,
// tails, barriers and launch geometry. It cannot see races between blocks, the card's own
// arithmetic or speed, so it is no GPU run.

#include "HiddenMemory.h"

#include "Base/Error.h"
#include "Compute/Backend.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <random>
#include <set>
#include <typeindex>

namespace monge::testing
{
/// The order in which the host runtime runs blocks, and threads within a phase.
enum class Order
{
  Forwards,
  Backwards,
  Shuffled
};

/// What a host runtime has been asked, and the faults that it is to have.
struct DeviceLog
{
  int Allocations = 0;
  int Launches = 0;
  int Waits = 0;
  int BulkTransfers = 0; ///< Of more than a kilobyte.
  int LargestGrid = 0;
  std::map<const char*, std::size_t> Live;
  std::set<std::type_index> Kernels;

  int FailingAllocation = 0; ///< Counted from 1. It and all later ones fail.
  int FailingLaunch = 0;
};

class HostRuntime
{
public:
  static constexpr const char* Name = "CUDA on the host";

  explicit HostRuntime(Order order = Order::Shuffled, std::shared_ptr<DeviceLog> log = nullptr);

  /// The host cannot follow the pointer. Memory is filled with NaN, as are a few bytes past its
  /// end, which must stay so.
  void* Allocate(std::size_t bytes);
  void Free(void* memory);
  static std::shared_ptr<void> Pin(std::size_t bytes);

  /// They stand for CUB's.
  void Scan(const ScanJob& job);
  int Sort(const SortJob& job);

  ///@{
  /// These throw logic_error if the device's side is not within an allocation.
  void Upload(void* device, const void* host, std::size_t bytes);
  void Download(void* host, const void* device, std::size_t bytes);
  ///@}

  void Wait() const { ++this->Log->Waits; }

  /// Throws logic_error if the kernel has been given a pointer to the host's memory, or has written
  /// past an allocation.

  template <class Kernel>
  void Launch(const Kernel& kernel, int blocks)
  {
    using Shared = Kernel::Shared;
    static_assert(Kernel::Threads <= 1024 && sizeof(Kernel) <= 4096 && sizeof(Shared) <= 48 << 10);
    static_assert(std::is_trivially_copyable_v<Kernel>);
    this->CountLaunch(blocks);
    this->Log->Kernels.insert(typeid(Kernel));
#if __has_builtin(__builtin_clear_padding)
    Kernel arguments = kernel;
    __builtin_clear_padding(&arguments);
    this->CheckPointers(&arguments, sizeof(Kernel));
#endif
    const HiddenMemory::Access access(*this->Memory);
    const std::vector<int> orders[] = { this->Sequence(Kernel::Threads),
      this->Sequence(Kernel::Threads) };
    const auto shared = std::make_unique<Shared>();
    for (const int number : this->Sequence(blocks))
    {
      std::memset(static_cast<void*>(shared.get()), Poison, sizeof(Shared));
      Block<Kernel::Threads> block{ number, orders[number % 2] };
      kernel(block, *shared);
    }
    this->CheckGuards();
  }

private:
  /// Every float and double of these bytes is a NaN, and every index is -1.
  static constexpr int Poison = 0xFF;

  template <int Threads>
  struct Block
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

    template <class F>
    bool Any(const F& f) const
    {
      return std::ranges::any_of(this->ThreadOrder, f);
    }

    int Number;
    const std::vector<int>& ThreadOrder;
  };

  std::vector<int> Sequence(int count);
  void CountLaunch(int blocks);
  void CheckPointers(const void* arguments, std::size_t bytes) const;
  void CheckGuards() const;
  void CountTransfer(const void* device, std::size_t bytes);

  Order Schedule;
  std::shared_ptr<DeviceLog> Log;
  std::mt19937 Random;
  std::shared_ptr<HiddenMemory> Memory = std::make_shared<HiddenMemory>();
};

/// The GPU back end on that runtime.
std::unique_ptr<Backend> MakeEmulatedBackend(
  Context& host, HostRuntime runtime = HostRuntime(), double searchShare = 1);

/// The kinds of step, by name, that no kernel in the log has run.
std::vector<std::string> StepsNotRun(const DeviceLog& log);
}
