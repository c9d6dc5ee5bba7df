// SPDX-License-Identifier: BSD-3-Clause
#include "HostRuntime.h"

#include "Compute/Cuda/DeviceBackend.h"

#include <numeric>

namespace monge::testing
{
namespace
{
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t Guard = 0; // The sanitizer's own also sees reads.
#else
constexpr std::size_t Guard = 16;
#endif
}

// NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must be repeatable.
HostRuntime::HostRuntime(Order order, std::shared_ptr<DeviceLog> log)
  : Schedule(order)
  , Log(log ? std::move(log) : std::make_shared<DeviceLog>())
{
}

void* HostRuntime::Allocate(std::size_t bytes)
{
  if (++this->Log->Allocations >= this->Log->FailingAllocation && this->Log->FailingAllocation > 0)
  {
    throw DeviceError("CUDA could not allocate memory: out of memory.");
  }
  char* memory = this->Memory->Allocate(bytes + Guard);
  const HiddenMemory::Access access(*this->Memory);
  this->Log->Live[memory] = bytes;
  return std::memset(memory, Poison, bytes + Guard);
}

void HostRuntime::Free(void* memory)
{
  this->Log->Live.erase(static_cast<char*>(memory));
  this->Memory->Free(static_cast<char*>(memory));
}

std::shared_ptr<void> HostRuntime::Pin(std::size_t bytes)
{
  return std::make_unique_for_overwrite<char[]>(bytes);
}

void HostRuntime::Scan(const ScanJob& job)
{
  this->CountLaunch(1);
  this->CheckPointers(static_cast<const void*>(&job.Values), sizeof(void*));
  const HiddenMemory::Access access(*this->Memory);
  job.Values[job.Count - 1] = 0;
  std::exclusive_scan(job.Values, job.Values + job.Count, job.Values, 0);
}

int HostRuntime::Sort(const SortJob& job)
{
  this->CountLaunch(1);
  this->CheckPointers(&job, sizeof(job));
  const HiddenMemory::Access access(*this->Memory);
  std::vector<int> order(job.Count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int k) { return job.Keys[0][k] << (64 - job.Bits); });
  std::ranges::transform(order, job.Keys[1], [&](int k) { return job.Keys[0][k]; });
  std::ranges::transform(order, job.Values[1], [&](int k) { return job.Values[0][k]; });
  return 1;
}

void HostRuntime::CheckPointers(const void* arguments, std::size_t bytes) const
{
  std::vector<std::size_t> words(bytes / sizeof(void*));
  std::memcpy(words.data(), arguments, words.size() * sizeof(void*));
  if (std::ranges::any_of(
        words, [&](std::size_t word) { return this->Memory->IsHostAddress(word); }))
  {
    throw std::logic_error("A kernel has been given a pointer to the host's memory.");
  }
}

void HostRuntime::CountTransfer(const void* device, std::size_t bytes)
{
  const char* start = static_cast<const char*>(device);
  const auto owner = std::make_reverse_iterator(this->Log->Live.upper_bound(start));
  const bool inside =
    owner != this->Log->Live.rend() && start + bytes <= owner->first + owner->second;
  if (bytes > 0 && !inside)
  {
    throw std::logic_error("A copy leaves the device's memory.");
  }
  this->Log->BulkTransfers += bytes > 1024 ? 1 : 0;
}

void HostRuntime::Upload(void* device, const void* host, std::size_t bytes)
{
  this->CountTransfer(device, bytes);
  const HiddenMemory::Access access(*this->Memory);
  std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(device));
}

void HostRuntime::Download(void* host, const void* device, std::size_t bytes)
{
  this->CountTransfer(device, bytes);
  const HiddenMemory::Access access(*this->Memory);
  std::copy_n(static_cast<const char*>(device), bytes, static_cast<char*>(host));
}

void HostRuntime::CheckGuards() const
{
  for (const auto& [memory, bytes] : this->Log->Live)
  {
    if (std::count(memory + bytes, memory + bytes + Guard, static_cast<char>(Poison)) != Guard)
    {
      throw std::logic_error("A kernel wrote past an allocation.");
    }
  }
}

void HostRuntime::CountLaunch(int blocks)
{
  if (++this->Log->Launches >= this->Log->FailingLaunch && this->Log->FailingLaunch > 0)
  {
    throw DeviceError("CUDA could not launch a kernel: unspecified launch failure.");
  }
  if (blocks < 1)
  {
    throw std::logic_error("A launch needs a block.");
  }
  this->Log->LargestGrid = std::max(this->Log->LargestGrid, blocks);
}

std::vector<int> HostRuntime::Sequence(int count)
{
  std::vector<int> sequence(count);
  std::iota(sequence.begin(), sequence.end(), 0);
  if (this->Schedule == Order::Backwards)
  {
    std::reverse(sequence.begin(), sequence.end());
  }
  if (this->Schedule == Order::Shuffled)
  {
    std::shuffle(sequence.begin(), sequence.end(), this->Random);
  }
  return sequence;
}

std::unique_ptr<Backend> MakeEmulatedBackend(Context& host, HostRuntime runtime, double searchShare)
{
  return std::make_unique<gpu::DeviceBackend<HostRuntime>>(host, std::move(runtime), searchShare);
}

std::vector<std::string> StepsNotRun(const DeviceLog& log)
{
  std::vector<std::string> names;
  op::ForAllSteps(
    [&]<class Step>(const Step* /*step*/)
    {
      using Kernel = std::conditional_t<HasResult<Step>, gpu::TeamKernel<gpu::ReduceShares<Step>>,
        std::conditional_t<HasTeam<Step>, gpu::TeamKernel<Step>, gpu::ItemKernel<Step>>>;
      if (!log.Kernels.contains(typeid(Kernel)))
      {
        names.emplace_back(typeid(Step).name());
      }
    });
  return names;
}
}
