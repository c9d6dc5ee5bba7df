// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Backend.h"

#include "Compute/DrawJob.h"
#include "Compute/Steps/Vectors.h"
#include "Parallel/Archive.h"
#include "Parallel/Communicator.h"

namespace monge
{
Vector Backend::Zeros(std::size_t count)
{
  return this->Filled(count, 0);
}

Vector Backend::Filled(std::size_t count, double value)
{
  Vector filled = this->Allocate(count);
  this->Each(count, op::Fill{ filled.Data(), value });
  return filled;
}

const double* Backend::Constant(const std::vector<double>& table)
{
  SharedVector& copy = this->Constants[table.data()];
  if (copy.Size() == 0)
  {
    copy = this->Share(table);
  }
  return copy.Data();
}

void Backend::Sort(Buffer<SortKey>& keys, Buffer<int>& values, int bits)
{
  Buffer<SortKey> spareKeys = this->Allocate<SortKey>(keys.Size());
  Buffer<int> spareValues = this->Allocate<int>(keys.Size());
  const SortJob job{ { keys.Data(), spareKeys.Data() }, { values.Data(), spareValues.Data() },
    static_cast<int>(keys.Size()), bits };
  if (bits > 0 && job.Count > 1 && this->Run(job) == 1)
  {
    keys = std::move(spareKeys);
    values = std::move(spareValues);
  }
}

void Backend::Accumulate(Vector& values)
{
  const int count = static_cast<int>(values.Size());
  Vector totals = this->Allocate((count + op::RunLength - 1) / op::RunLength);
  this->Each(totals.Size(), op::AccumulateRuns{ values.Data(), count, totals.Data() });
  if (totals.Size() > 1)
  {
    this->Accumulate(totals);
    this->Each(count, op::AddEarlierRuns{ values.Data(), totals.Data() });
  }
}

Vector Backend::Copy(const Vector& x)
{
  Vector copy = this->Allocate(x.Size());
  this->Combine(copy, 1, x, 0, x);
  return copy;
}

void Backend::Combine(Vector& out, double a, const Vector& x, double b, const Vector& y)
{
  this->Each(out.Size(), op::Combine{ out.Data(), a, x.Data(), b, y.Data() });
}

void Backend::MergeOverRanks(void* result, std::size_t bytes, void (*merge)(void*, int))
{
  Communicator& ranks = *this->Host().Holders();
  std::string own(bytes, ' ');
  this->DownloadBytes(own.data(), result, bytes);
  const Communicator::Gathered all = ranks.AllGather(own);
  if (std::ranges::count(all.Parts, bytes, &std::string_view::size) != ranks.Size)
  {
    throw OutOfStep();
  }
  merge(all.Memory.get(), ranks.Size);
  this->UploadBytes(result, all.Memory.get(), bytes);
}

template <class T>
void Backend::AllGatherRows(T* values, int rows, int axes)
{
  const auto pool = [&](T* all)
  {
    this->Host().AllGatherRanges(rows, RowStripe,
      [&](std::size_t begin, std::size_t end, Archive& archive)
      {
        for (std::size_t d = 0; d < static_cast<std::size_t>(axes); ++d)
        {
          archive.Array(all + d * rows + begin, end - begin);
        }
      });
  };
  if (this->UsesHostMemory())
  {
    return pool(values);
  }
  std::vector<T> all(static_cast<std::size_t>(rows) * axes);
  this->DownloadBytes(all.data(), values, all.size() * sizeof(T));
  pool(all.data());
  this->UploadBytes(values, all.data(), all.size() * sizeof(T));
}

void Backend::AllGatherRows(const PairwiseJob& job)
{
  if (job.Pairs.OwnRowsOnly)
  {
    this->AllGatherRows(job.Values, job.Rows.Count, 1);
    if (job.Vectors != nullptr)
    {
      this->AllGatherRows(job.Vectors, job.Rows.Count, job.Rows.Dimension);
    }
  }
}

void Backend::Run(const SoftMinJob& job)
{
  this->RunOwnRows(job);
  this->AllGatherRows(job);
}

void Backend::Run(const KernelSumJob& job)
{
  this->RunOwnRows(job);
  this->AllGatherRows(job);
}

void Backend::Run(const DrawJob& job)
{
  this->RunOwnRows(job);
  if (job.Pairs.OwnRowsOnly)
  {
    this->AllGatherRows(job.Partners, job.Rows.Count, Draws);
    this->AllGatherRows(job.Thresholds, job.Rows.Count, 1);
  }
}

void Backend::Run(const NearestJob& job)
{
  constexpr int rowsWorthSharing = 8 * RowStripe;
  const Communicator* communicator =
    job.Rows.Count >= rowsWorthSharing ? this->Host().Ranks() : nullptr;
  this->RunOwnRows(
    job, communicator != nullptr ? Stripes{ communicator->Rank, communicator->Size } : Stripes{});
  if (communicator != nullptr)
  {
    this->AllGatherRows(job.Indices, job.Rows.Count, 1);
    this->AllGatherRows(job.SquaredDistances, job.Rows.Count, 1);
  }
}
}
