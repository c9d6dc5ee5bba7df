// SPDX-License-Identifier: BSD-3-Clause
#include "Parallel/Route.h"

#include <climits>
#include <cstring>
#include <utility>

namespace monge
{
namespace
{
std::unique_ptr<char[]> RoomFor(std::size_t bytes)
{
  auto room = std::make_unique_for_overwrite<char[]>(bytes);
  PreferHugePages(room.get(), bytes);
  return room;
}

/// Calls copy(size), with a constant for the usual sizes, so that each memcpy is a move or two.
template <class Copy>
void WithSize(std::size_t bytes, const Copy& copy)
{
  constexpr std::size_t number = sizeof(double);
  bytes == number         ? copy(std::integral_constant<std::size_t, number>())
    : bytes == 3 * number ? copy(std::integral_constant<std::size_t, 3 * number>())
                          : copy(bytes);
}
}

Route::Route(Communicator& ranks, const std::vector<int>& destinations)
  : Ranks(ranks)
  , Outgoing(ranks.Size + 1)
{
  for (const int rank : destinations)
  {
    this->Outgoing[rank + 1] += rank >= 0 ? 1 : 0;
  }
  std::partial_sum(this->Outgoing.begin(), this->Outgoing.end(), this->Outgoing.begin());
  this->Items.resize(this->Outgoing.back());
  Starts next = this->Outgoing;
  for (int item = 0; item < std::ssize(destinations); ++item)
  {
    if (destinations[item] >= 0)
    {
      this->Items[next[destinations[item]]++] = item;
    }
  }
  this->CountArrivals();
}

Route::Route(Communicator& ranks, const std::vector<std::vector<int>>& lists)
  : Ranks(ranks)
  , Outgoing{ 0 }
{
  for (const std::vector<int>& list : lists)
  {
    this->Items.insert(this->Items.end(), list.begin(), list.end());
    this->Outgoing.push_back(this->Items.size());
  }
  this->CountArrivals();
}

void Route::CountArrivals()
{
  const std::size_t size = this->Ranks.Size;
  const Starts all = Joined(&this->Ranks, this->Outgoing);
  if (all.size() != size * (size + 1))
  {
    throw OutOfStep();
  }
  this->Incoming = { 0 };
  for (std::size_t own = this->Ranks.Rank; own < all.size(); own += size + 1)
  {
    this->Incoming.push_back(this->Incoming.back() + all[own + 1] - all[own]);
  }
  if (this->Arrivals() > INT_MAX)
  {
    throw InvalidInput(
      "A rank would hold ", this->Arrivals(), " points, more than it can count. Use more ranks.");
  }
}

int Route::Sender(std::size_t arrival) const
{
  return static_cast<int>(
           std::ranges::upper_bound(this->Incoming, arrival) - this->Incoming.begin()) -
    1;
}

void Route::SendBytes(const char* values, char* arrived, std::size_t bytes) const
{
  const auto room = RoomFor(this->Items.size() * bytes);
  std::vector<std::string_view> out(this->Ranks.Size);
  std::vector<std::span<char>> in(this->Ranks.Size);
  for (int rank = 0; rank < this->Ranks.Size; ++rank)
  {
    const std::span items(
      this->Items.data() + this->Outgoing[rank], this->Items.data() + this->Outgoing[rank + 1]);
    const std::span own(
      arrived + this->Incoming[rank] * bytes, arrived + this->Incoming[rank + 1] * bytes);
    char* next = rank == this->Ranks.Rank ? own.data() : room.get() + this->Outgoing[rank] * bytes;
    if (rank != this->Ranks.Rank)
    {
      out[rank] = { next, items.size() * bytes };
      in[rank] = own;
    }
    WithSize(bytes,
      [&](auto size)
      {
        for (const int item : items)
        {
          std::memcpy(std::exchange(next, next + size), values + item * size, size);
        }
      });
  }
  this->Ranks.AllToAll(out, in);
}

void Route::ReplyBytes(const char* answers, char* values, std::size_t bytes) const
{
  const auto room = RoomFor(this->Items.size() * bytes);
  std::vector<std::string_view> out;
  std::vector<std::span<char>> in;
  for (int rank = 0; rank < this->Ranks.Size; ++rank)
  {
    out.emplace_back(
      answers + this->Incoming[rank] * bytes, answers + this->Incoming[rank + 1] * bytes);
    in.emplace_back(
      room.get() + this->Outgoing[rank] * bytes, room.get() + this->Outgoing[rank + 1] * bytes);
  }
  const char* kept = std::exchange(out[this->Ranks.Rank], {}).data();
  in[this->Ranks.Rank] = {};
  this->Ranks.AllToAll(out, in);
  for (int rank = 0; rank < this->Ranks.Size; ++rank)
  {
    const char* next = rank == this->Ranks.Rank ? kept : in[rank].data();
    WithSize(bytes,
      [&](auto size)
      {
        for (std::size_t k = this->Outgoing[rank]; k < this->Outgoing[rank + 1]; ++k)
        {
          std::memcpy(values + this->Items[k] * size, std::exchange(next, next + size), size);
        }
      });
  }
}

void Route::MoveBytes(
  const char* values, char* moved, std::size_t bytes, const Starts& from, const Starts& to) const
{
  std::vector<std::string_view> out;
  std::vector<std::span<char>> in;
  for (int rank = 0; rank < this->Ranks.Size; ++rank)
  {
    out.emplace_back(values + from[rank] * bytes, (from[rank + 1] - from[rank]) * bytes);
    in.emplace_back(moved + to[rank] * bytes, (to[rank + 1] - to[rank]) * bytes);
  }
  this->Ranks.AllToAll(out, in);
}
}
