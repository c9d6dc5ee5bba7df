// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Buffer.h"
#include "Compute/HostSteps.h"
#include "Compute/KernelSumJob.h"
#include "Compute/Later.h"
#include "Compute/NearestJob.h"
#include "Compute/ShapeMatchJob.h"
#include "Compute/SoftMinJob.h"
#include "Compute/SortJob.h"
#include "Compute/SparseProductJob.h"

#include <map>
#include <string>
#include <vector>

namespace monge
{
struct AxisSumJob;
struct DrawJob;
struct GridJob;
struct SelectJob;
struct TreeJob;

namespace lattice
{
struct GatherJob;
struct MixJob;
struct NearFieldJob;
struct SpreadJob;
}

/// Where the arithmetic runs. Algorithms are host loops over a back end's buffers, so each exists
/// once and its data stays on the device. Jobs run in the order given, and a GPU's may still be
/// running when their call returns. A back end gives the same bits on every run, and must outlive
/// its buffers and what it has promised Later.
class Backend
{
public:
  explicit Backend(Context& host)
    : HostContext(host)
  {
  }
  virtual ~Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  Context& Host() const { return this->HostContext; }

  /// "CPU" or "CUDA".
  virtual std::string Name() const = 0;
  virtual bool UsesHostMemory() const { return false; }

  ///@{
  /// These split their rows over the host's ranks, and leave all the results on each.
  void Run(const SoftMinJob& job);
  void Run(const KernelSumJob& job);
  void Run(const NearestJob& job);
  void Run(const DrawJob& job);
  ///@}

  virtual void Run(const SparseProductJob& job) = 0;
  virtual void Run(const ShapeMatchJob& job) = 0;
  virtual void Run(const GridJob& job) = 0;
  virtual void Run(const AxisSumJob& job) = 0;
  virtual void Run(const TreeJob& job) = 0;
  virtual void Run(const SelectJob& job) = 0;
  virtual void Run(const lattice::SpreadJob& job) = 0;
  virtual void Run(const lattice::GatherJob& job) = 0;
  virtual void Run(const lattice::MixJob& job) = 0;
  virtual void Run(const lattice::NearFieldJob& job) = 0;
  virtual void Run(const ScanJob& job) = 0;
  virtual void Run(const StepJob& job) = 0;

  /// Returns which arrays hold the result.
  virtual int Run(const SortJob& job) = 0;

  /// Runs a step of Step.h over the items [0, count).
  template <class Step>
  void Each(std::size_t count, const Step& step)
  {
    static_assert(!HasResult<Step>);
    this->Run(
      StepJob{ &typeid(Step), &step, static_cast<int>(count), nullptr, cpu::RunStep<Step> });
  }

  /// The same for one that has a Result, which stays in the back end's memory. If the data is
  /// Spread, all ranks call it together, and each gets the merged Result.
  template <class Step>
  void Reduce(std::size_t count, const Step& step, ResultOf<Step>* result)
  {
    this->Run(StepJob{ &typeid(Step), &step, static_cast<int>(count), result, cpu::RunStep<Step> });
    if (this->Host().Holders() != nullptr)
    {
      this->MergeOverRanks(result, sizeof(*result), MergeParts<ResultOf<Step>>);
    }
  }

  template <class Step>
  Later<ResultOf<Step>> Reduce(std::size_t count, const Step& step)
  {
    const auto result = this->Allocate<ResultOf<Step>>(1);
    this->Reduce(count, step, result.Data());
    return this->Fetch(result.Data());
  }

  /// The last value is ignored, and so becomes the total of the others.
  void Scan(Buffer<int>& values)
  {
    this->Run(ScanJob{ values.Data(), static_cast<int>(values.Size()) });
  }

  void Sort(Buffer<SortKey>& keys, Buffer<int>& values, int bits);

  /// Replaces each value by the sum of those up to it. Unlike CUB's, its roundings are repeatable.
  void Accumulate(Vector& values);

  /// The contents are undefined.
  template <class T = double>
  Buffer<T> Allocate(std::size_t count)
  {
    return { this->AllocateBytes(count * sizeof(T)), count };
  }

  template <class T>
  Buffer<T> Upload(const std::vector<T>& values)
  {
    Buffer<T> buffer = this->Allocate<T>(values.size());
    this->UploadBytes(buffer.Data(), values.data(), values.size() * sizeof(T));
    return buffer;
  }

  /// Like Upload, but copies nothing if the back end can read host memory. The values must
  /// outlive the buffer and stay as they are.
  template <class T>
  Buffer<const T> Share(const std::vector<T>& values)
  {
    if (!this->UsesHostMemory())
    {
      return this->Upload(values);
    }
    return { Storage(const_cast<T*>(values.data()), [](void* /*memory*/) {}), values.size() };
  }

  /// A table that never changes or moves, which is uploaded once.
  const double* Constant(const std::vector<double>& table);

  /// The values as they are after the jobs so far.
  template <class T>
  Later<std::vector<T>> Fetch(const T* values, std::size_t count)
  {
    const auto copy = std::make_shared<std::vector<T>>(count);
    const Ticket ticket = this->Post({ copy, copy->data() }, values, count * sizeof(T));
    return Later<std::vector<T>>::From(
      [this, copy, ticket]
      {
        this->Await(ticket);
        return std::move(*copy);
      });
  }

  template <class T>
  Later<T> Fetch(const T* value)
  {
    return this->Fetch(value, 1).Then([](const std::vector<T>& values) { return values[0]; });
  }

  template <class T>
  std::vector<std::remove_const_t<T>> Download(const Buffer<T>& buffer)
  {
    std::vector<std::remove_const_t<T>> values(buffer.Size());
    this->DownloadBytes(values.data(), buffer.Data(), values.size() * sizeof(T));
    return values;
  }

  Vector Zeros(std::size_t count);
  Vector Filled(std::size_t count, double value);
  Vector Copy(const Vector& x);

  /// out = a x + b y. The output may be one of the inputs.
  void Combine(Vector& out, double a, const Vector& x, double b, const Vector& y);

  // The rest is for back ends, and for those that wrap them.

  virtual void RunOwnRows(const SoftMinJob& job) = 0;
  virtual void RunOwnRows(const KernelSumJob& job) = 0;
  virtual void RunOwnRows(const DrawJob& job) = 0;
  virtual void RunOwnRows(const NearestJob& job, Stripes own) = 0;

  /// Its deleter must outlast the back end's own members.
  virtual Storage AllocateBytes(std::size_t bytes) = 0;
  virtual void UploadBytes(void* device, const void* host, std::size_t bytes) = 0;
  virtual void DownloadBytes(void* host, const void* device, std::size_t bytes) = 0;

  /// Starts a download, which is complete after Await.
  using Ticket = std::uint64_t;
  virtual Ticket Post(const std::shared_ptr<void>& host, const void* device, std::size_t bytes) = 0;
  virtual void Await(Ticket ticket) = 0;

private:
  /// Leaves in the first of so many results the merger of all.
  template <class Result>
  static void MergeParts(void* parts, int count)
  {
    for (int k = 1; k < count; ++k)
    {
      static_cast<Result*>(parts)->Merge(static_cast<Result*>(parts)[k]);
    }
  }
  void MergeOverRanks(void* result, std::size_t bytes, void (*merge)(void*, int));

  template <class T>
  void AllGatherRows(T* values, int rows, int axes);
  void AllGatherRows(const PairwiseJob& job);

  Context& HostContext;
  std::map<const double*, SharedVector> Constants;
};

std::unique_ptr<Backend> MakeCpuBackend(Context& host);

/// One of the machine's GPUs.
struct Card
{
  int Index = 0;
  bool Wraps = true; ///< An index past the last card starts again from the first.
};

/// Throws NoDevice if there is no usable GPU, and InvalidInput if there is no such card.
std::unique_ptr<Backend> MakeCudaBackend(Context& host, const Card& card = {});
}
