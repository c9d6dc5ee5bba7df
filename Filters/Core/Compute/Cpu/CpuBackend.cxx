// SPDX-License-Identifier: BSD-3-Clause
#include "Base/HugePages.h"
#include "Compute/AxisSumJob.h"
#include "Compute/Backend.h"
#include "Compute/Cpu/RadixSort.h"
#include "Compute/Cpu/Reductions.h"
#include "Compute/GridJob.h"
#include "Parallel/Archive.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <span>

namespace monge
{
namespace
{
Span ToSpan(std::size_t begin, std::size_t end)
{
  return { static_cast<int>(begin), static_cast<int>(end) };
}

class CpuBackend final : public Backend
{
public:
  using Backend::Backend;
  using Backend::Run;

  std::string Name() const override { return "CPU"; }

  void Run(const SparseProductJob& job) override
  {
    this->Host().ParallelFor(job.Rows, 512,
      [&](std::size_t begin, std::size_t end) { cpu::SparseProduct(job, ToSpan(begin, end)); });
  }

  void Run(const ShapeMatchJob& job) override
  {
    this->Host().ParallelFor(job.Count, 8,
      [&](std::size_t begin, std::size_t end) { cpu::MatchShapes(job, ToSpan(begin, end)); });
  }

  void Run(const StepJob& job) override { job.OnHost(this->Host(), job); }
  void Run(const ScanJob& job) override { cpu::Scan(this->Host(), job); }
  int Run(const SortJob& job) override { return cpu::RadixSort(this->Host(), job); }

  void Run(const TreeJob& job) override
  {
    cpu::OrderTree(
      this->Host(), job, this->AllocateBytes(cpu::TreeBytesPerPoint * job.Shape.Count).get());
  }

  void Run(const SelectJob& job) override
  {
    if (job.IsSkipped())
    {
      return;
    }
    this->Host().DistributedFor(
      job.NodeCount, 32,
      [&](std::size_t begin, std::size_t end) { cpu::FitBounds(job, ToSpan(begin, end)); },
      [&](std::size_t begin, std::size_t end, Archive& archive)
      { archive.Array(job.Bounds + begin, end - begin); });
    this->Host().ParallelFor(job.TileCount(), RowStripe / TileRows / 2,
      [&](std::size_t begin, std::size_t end) { cpu::Select(job, ToSpan(begin, end)); });
  }

  void Run(const lattice::SpreadJob& job) override
  {
    this->Host().ParallelFor(job.From.Count, 1,
      [&](std::size_t piece, std::size_t /*end*/)
      { cpu::SpreadCharges(job, static_cast<int>(piece)); });
  }

  void Run(const lattice::MixJob& job) override
  {
    this->Host().ParallelFor(job.Count, 16,
      [&](std::size_t begin, std::size_t end) { cpu::MixBricks(job, ToSpan(begin, end)); });
  }

  void Run(const lattice::GatherJob& job) override
  {
    this->ForPieces(job, job.To.Count, job.To.Points.Count, cpu::GatherField,
      [&](std::size_t piece) { return job.To.List[piece].Range; });
  }

  void Run(const lattice::NearFieldJob& job) override
  {
    this->ForPieces(job, job.Count, job.Points.Count, cpu::AddNearField,
      [&](std::size_t piece) -> Span
      {
        const Span groups = job.List[piece].Groups;
        return { job.Spans[groups.Begin].Begin, job.Spans[groups.End - 1].End };
      });
  }

  void Run(const GridJob& job) override
  {
    this->Host().ParallelFor(job.Count,
      std::visit([](const auto& step) { return step.Grain; }, job.Step),
      [&](std::size_t begin, std::size_t end) { cpu::RunGridJob(job, ToSpan(begin, end)); });
  }

  void Run(const AxisSumJob& job) override
  {
    constexpr int nodesPerTask = 8192;
    const std::size_t groups = 1 + nodesPerTask / cpu::LinesPerGroup / job.Length;
    this->Host().ParallelFor(job.Lines, groups * cpu::LinesPerGroup,
      [&](std::size_t begin, std::size_t end) { cpu::SumAlongAxis(job, ToSpan(begin, end)); });
  }

  void RunOwnRows(const DrawJob& job) override
  {
    this->Host().ParallelFor(job.Pairs.TileCount, 2,
      [&](std::size_t begin, std::size_t end)
      {
        for (const RowTile& tile : std::span(job.Pairs.Tiles + begin, end - begin))
        {
          if (tile.Entries.Size() > 0)
          {
            cpu::DrawPartners(job, tile);
          }
        }
      });
  }

  void RunOwnRows(const SoftMinJob& job) override
  {
    job.Rows.Dimension > TreeAxes ? this->ForStripes(job, cpu::ProductSoftMin)
                                  : this->ForTiles(job, cpu::SoftMin);
  }

  void RunOwnRows(const KernelSumJob& job) override
  {
    job.Rows.Dimension > TreeAxes ? this->ForStripes(job, cpu::ProductKernelSum)
                                  : this->ForTiles(job, cpu::KernelSum);
  }

  void RunOwnRows(const NearestJob& job, Stripes own) override
  {
    this->Host().ParallelFor(job.Rows.Count, RowStripe,
      [&](std::size_t begin, std::size_t end)
      {
        if (own.Has(static_cast<int>(begin)))
        {
          cpu::Nearest(job, ToSpan(begin, end));
        }
      });
  }

  bool UsesHostMemory() const override { return true; }

  Storage AllocateBytes(std::size_t bytes) override
  {
    // Sparse products read large blocks all over, and would spend their time on page tables.
    const bool large = bytes >= 4 * HugePage;
    const std::align_val_t alignment{ large ? HugePage : 64 };
    Storage storage{ ::operator new(bytes, alignment),
      [alignment](void* memory) { ::operator delete(memory, alignment); } };
    PreferHugePages(storage.get(), large ? bytes : 0);
    return storage;
  }

  Ticket Post(const std::shared_ptr<void>& host, const void* device, std::size_t bytes) override
  {
    this->DownloadBytes(host.get(), device, bytes);
    return 0;
  }

  void Await(Ticket /*ticket*/) override {}

  void UploadBytes(void* device, const void* host, std::size_t bytes) override
  {
    std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(device));
  }

  void DownloadBytes(void* host, const void* device, std::size_t bytes) override
  {
    this->UploadBytes(host, device, bytes);
  }

private:
  /// Deals a lattice's pieces out to threads and ranks, for work that adds to their four sums.
  template <class Job, class RowsOf>
  void ForPieces(
    const Job& job, int count, int points, void (*work)(const Job&, int), const RowsOf& rowsOf)
  {
    this->Host().DistributedFor(
      count, 4,
      [&](std::size_t begin, std::size_t end)
      {
        for (std::size_t piece = begin; piece < end; ++piece)
        {
          work(job, static_cast<int>(piece));
        }
      },
      [&](std::size_t begin, std::size_t end, Archive& archive)
      {
        for (std::size_t k = 4 * begin; k < 4 * end; ++k)
        {
          const Span rows = rowsOf(k / 4);
          archive.Array(job.Sums + k % 4 * points + rows.Begin, rows.Size());
        }
      });
  }

  template <class Job>
  void ForTiles(const Job& job, void (*reduce)(const Job&, Span))
  {
    // The count of pairs may be only a bound.
    constexpr double pairsPerTask = 1e5;
    const double pairsPerTile = (job.Pairs.PairCount + 1) / (job.Pairs.TileCount + 1);
    const std::size_t fewest = job.Pairs.TileCount / 1024;
    this->Host().ParallelFor(job.Pairs.TileCount,
      1 +
        std::max(
          static_cast<std::size_t>(pairsPerTask / pairsPerTile), std::min<std::size_t>(fewest, 3)),
      [&](std::size_t begin, std::size_t end) { reduce(job, ToSpan(begin, end)); });
  }

  /// Joins the tiles of a stripe that meet the same columns, which are then packed once for all.
  template <class Job>
  void ForStripes(const Job& job, void (*reduce)(Context&, const Job&, const RowTile&))
  {
    std::vector<RowTile> stripes;
    for (const RowTile& tile : std::span(job.Pairs.Tiles, job.Pairs.TileCount))
    {
      if (tile.Entries.Size() == 0)
      {
        continue;
      }
      const RowTile last = stripes.empty() ? tile : stripes.back();
      if (last.Rows.End == tile.Rows.Begin && last.Entries.Begin == tile.Entries.Begin &&
        last.Entries.End == tile.Entries.End &&
        last.Rows.Begin / RowStripe == (tile.Rows.End - 1) / RowStripe)
      {
        stripes.back().Rows.End = tile.Rows.End;
      }
      else
      {
        stripes.push_back(tile);
      }
    }
    this->Host().ParallelFor(stripes.size(), 1,
      [&](std::size_t k, std::size_t /*end*/) { reduce(this->Host(), job, stripes[k]); });
  }
};
}

std::unique_ptr<Backend> MakeCpuBackend(Context& host)
{
  return std::make_unique<CpuBackend>(host);
}
}
