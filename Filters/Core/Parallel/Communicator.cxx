// SPDX-License-Identifier: BSD-3-Clause
#include "Parallel/Communicator.h"

#include "Base/Error.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
std::size_t TotalOf(const std::vector<std::size_t>& sizes)
{
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{ 0 });
}

/// Both ends of a message compute it, so over all ranks they cancel if the ends agree.
std::size_t Stamp(std::size_t from, std::size_t to, std::size_t size)
{
  constexpr std::size_t golden = 0x9E3779B97F4A7C15;
  return (((from * golden >> 17) + to + 1) * golden | 1) * size;
}
}

std::vector<Communicator::Answer> Communicator::CallRoll(
  const Answer& own, const std::string& failure)
{
  std::vector<Answer> ranks(this->Size);
  this->CountedGather({ reinterpret_cast<const char*>(&own), sizeof(own) },
    reinterpret_cast<char*>(ranks.data()), std::vector<std::size_t>(this->Size, sizeof(Answer)));
  const auto first =
    std::ranges::find_if(ranks, [](const Answer& rank) { return rank.State >= Status::Failed; });
  std::size_t checks = 0;
  for (const Answer& rank : ranks)
  {
    checks += rank.Check;
    this->FailureIsKnown = this->FailureIsKnown || rank.State != own.State;
  }
  this->FailureIsKnown = this->FailureIsKnown || first != ranks.end() || checks != 0;
  if (!this->FailureIsKnown)
  {
    return ranks;
  }
  if (first == ranks.end())
  {
    throw OutOfStep();
  }

  std::string reason(first->Size, ' ');
  std::vector<std::size_t> sizes(this->Size);
  sizes[first - ranks.begin()] = reason.size();
  this->CountedGather(failure, reason.data(), sizes);
  if (std::ranges::count(ranks, first->Check, &Answer::Check) < this->Size)
  {
    reason = Text("On rank ", first - ranks.begin(), ": ", reason);
  }
  if (first->State == Status::Aborted)
  {
    throw Aborted();
  }
  if (first->State == Status::DeviceFailed)
  {
    throw DeviceError(reason);
  }
  throw std::runtime_error(reason);
}

void Communicator::Run(const std::function<void()>& work)
{
  this->FailureIsKnown = false;
  try
  {
    work();
  }
  catch (const std::exception& error)
  {
    if (this->FailureIsKnown)
    {
      throw;
    }
    const bool device = dynamic_cast<const DeviceError*>(&error) != nullptr;
    const bool aborted = dynamic_cast<const Aborted*>(&error) != nullptr;
    const std::string reason = Explain(error);
    this->CallRoll({ aborted ? Status::Aborted : (device ? Status::DeviceFailed : Status::Failed),
                     reason.size(), std::hash<std::string>()(reason) },
      reason);
  }
  this->CallRoll({ Status::Done });
}

void Communicator::CountedGather(
  std::span<const char> mine, char* all, const std::vector<std::size_t>& sizes)
{
  ++this->Counted.CollectiveCalls;
  this->Counted.BytesSent += static_cast<std::int64_t>(sizes[this->Rank]);
  this->Counted.BytesReceived += static_cast<std::int64_t>(TotalOf(sizes) - sizes[this->Rank]);
  this->Gather(mine, all, sizes);
}

void Communicator::AllGather(std::string_view mine, const Room& room)
{
  Answer own{ Status::Gathering, mine.size() };
  mine.copy(own.Bytes, sizeof(own.Bytes));
  const std::vector<Answer> ranks = this->CallRoll(own);
  std::vector<std::size_t> sizes(this->Size);
  std::ranges::transform(ranks, sizes.begin(), &Answer::Size);
  const std::size_t total = TotalOf(sizes);
  this->RequireRoom(static_cast<double>(total), "What the ranks must share",
    "Run fewer ranks on each machine, or use less data.");
  char* all = room(sizes);
  if (std::ranges::max(sizes) <= sizeof(own.Bytes))
  {
    for (const Answer& rank : ranks)
    {
      all = std::copy_n(rank.Bytes, rank.Size, all);
    }
    return;
  }
  this->CallRoll({ Status::Gathering }); // Making that room may have failed somewhere.
  if (total <= this->LargestMessage)
  {
    return this->CountedGather(mine, all, sizes);
  }
  std::vector<std::span<char>> in;
  for (const std::size_t size : sizes)
  {
    all += in.emplace_back(all, size).size();
  }
  this->Transfer(std::vector(this->Size, mine), in);
}

Communicator::Gathered Communicator::AllGather(std::string_view mine)
{
  Gathered all;
  this->AllGather(mine,
    [&](const std::vector<std::size_t>& sizes)
    {
      all.Memory = std::make_unique_for_overwrite<char[]>(TotalOf(sizes));
      const char* next = all.Memory.get();
      for (const std::size_t size : sizes)
      {
        next += all.Parts.emplace_back(next, size).size();
      }
      return all.Memory.get();
    });
  return all;
}

void Communicator::AllToAll(
  const std::vector<std::string_view>& out, const std::vector<std::span<char>>& in)
{
  Answer own{ Status::Exchanging };
  for (int rank = 0; rank < this->Size; ++rank)
  {
    own.Check +=
      Stamp(this->Rank, rank, out[rank].size()) - Stamp(rank, this->Rank, in[rank].size());
  }
  this->CallRoll(own);
  this->Transfer(out, in);
}

/// In each round of a tournament every rank has one partner, and the lower of the two sends first.
void Communicator::Transfer(
  const std::vector<std::string_view>& out, const std::vector<std::span<char>>& in)
{
  ++this->Counted.CollectiveCalls;
  const std::size_t most = this->LargestMessage;
  out[this->Rank].copy(in[this->Rank].data(), in[this->Rank].size());
  for (int round = 0; round < this->Size; ++round)
  {
    const int other = (round - this->Rank + this->Size) % this->Size;
    for (const bool sends : { this->Rank<other, this->Rank> other })
    {
      const std::size_t size = other == this->Rank ? 0
        : sends                                    ? out[other].size()
                                                   : in[other].size();
      (sends ? this->Counted.BytesSent : this->Counted.BytesReceived) +=
        static_cast<std::int64_t>(size);
      for (std::size_t done = 0; done < size; done += most)
      {
        sends ? this->Send(other, out[other].substr(done, most))
              : this->Receive(other, in[other].subspan(done, std::min(most, size - done)));
      }
    }
  }
}

void Communicator::RequireRoom(
  double bytes, const std::string& what, const std::string& remedy) const
{
  if (bytes > this->Memory)
  {
    throw InvalidInput(what, " needs about ", std::setprecision(3), bytes / 1e9,
      " GB on a rank, which has ", this->Memory / 1e9, ". ", remedy);
  }
}
}
