// SPDX-License-Identifier: BSD-3-Clause
#include "Parallel/Pooling.h"

namespace monge
{
namespace
{
/// Each rank combines one stretch of the values, in the order of the ranks, and then shares it.
template <class Combine>
void CombineEach(Communicator* ranks, std::span<double> values, const Combine& combine)
{
  if (ranks == nullptr)
  {
    return;
  }
  const auto start = [&](std::size_t rank) { return values.size() * rank / ranks->Size; };
  const std::size_t own = start(ranks->Rank + 1) - start(ranks->Rank);
  std::vector<double> parts(own * ranks->Size);
  std::vector<std::string_view> out;
  std::vector<std::span<char>> in;
  for (int rank = 0; rank < ranks->Size; ++rank)
  {
    out.push_back(BytesOf(values.data() + start(rank), start(rank + 1) - start(rank)));
    in.emplace_back(reinterpret_cast<char*>(parts.data() + rank * own), own * sizeof(double));
  }
  ranks->AllToAll(out, in);
  for (std::size_t k = own; k < parts.size(); ++k)
  {
    parts[k % own] = combine(parts[k % own], parts[k]);
  }
  ranks->AllGather(BytesOf(parts.data(), own),
    [&](const auto& /*sizes*/) { return reinterpret_cast<char*>(values.data()); });
}
}

void SumEach(Communicator* ranks, std::span<double> values)
{
  CombineEach(ranks, values, std::plus());
}

void MinEach(Communicator* ranks, std::span<double> values)
{
  CombineEach(ranks, values, std::ranges::min);
}

void PoolWarnings(Communicator* ranks, Report& report)
{
  if (ranks == nullptr)
  {
    return;
  }
  Archive own;
  own(report.Warnings);
  report.Warnings.clear();
  const Communicator::Gathered all = ranks->AllGather(own.Packed());
  for (const std::string_view part : all.Parts)
  {
    Report theirs;
    Archive{ part }(theirs.Warnings);
    report.Merge(theirs);
  }
}

Portion::Portion(Communicator* ranks, std::size_t count)
  : Count(static_cast<std::int64_t>(count))
{
  const std::vector<std::int64_t> counts = OfEach(ranks, this->Count);
  for (int rank = 0; rank < std::ssize(counts); ++rank)
  {
    this->First += ranks != nullptr && rank < ranks->Rank ? counts[rank] : 0;
    this->Total += counts[rank];
  }
}
}
