// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Collective operations on plain values. All ranks call them together, and get the same bits. With
// no communicator, each gives back what it was given.

#include "Base/Report.h"
#include "Parallel/Archive.h"
#include "Parallel/Communicator.h"

#include <algorithm>
#include <numeric>

namespace monge
{
template <class T>
std::string_view BytesOf(const T* values, std::size_t count)
{
  static_assert(std::is_trivially_copyable_v<T>);
  return { reinterpret_cast<const char*>(values), count * sizeof(T) };
}

/// The ranks' values, one rank's after the other.
template <class T>
std::vector<T> Joined(Communicator* ranks, const T* own, std::size_t count)
{
  if (ranks == nullptr)
  {
    return { own, own + count };
  }
  std::vector<T> all;
  ranks->AllGather(BytesOf(own, count),
    [&](const std::vector<std::size_t>& sizes)
    {
      const std::size_t bytes = std::accumulate(sizes.begin(), sizes.end(), std::size_t{ 0 });
      if (bytes % sizeof(T) != 0)
      {
        throw OutOfStep();
      }
      all.resize(bytes / sizeof(T));
      return reinterpret_cast<char*>(all.data());
    });
  return all;
}

template <class T>
std::vector<T> Joined(Communicator* ranks, std::vector<T> own)
{
  return ranks != nullptr ? Joined(ranks, own.data(), own.size()) : std::move(own);
}

/// One value of each rank.
template <class T>
std::vector<T> OfEach(Communicator* ranks, const T& own)
{
  std::vector<T> all = Joined(ranks, &own, 1);
  if (ranks != nullptr && std::ssize(all) != ranks->Size)
  {
    throw OutOfStep();
  }
  return all;
}

/// For a type that has Merge, as a step's Result does.
template <class T>
T Merged(Communicator* ranks, const T& own)
{
  std::vector<T> all = OfEach(ranks, own);
  std::for_each(all.begin() + 1, all.end(), [&](const T& part) { all[0].Merge(part); });
  return all[0];
}

template <class T>
T SumOver(Communicator* ranks, T own)
{
  const std::vector<T> all = OfEach(ranks, own);
  return std::accumulate(all.begin(), all.end(), T());
}

template <class T>
T MaxOver(Communicator* ranks, T own)
{
  return std::ranges::max(OfEach(ranks, own));
}

template <class T>
T MinOver(Communicator* ranks, T own)
{
  return std::ranges::min(OfEach(ranks, own));
}

inline bool OnAny(Communicator* ranks, bool own)
{
  return MaxOver(ranks, own ? 1 : 0) == 1;
}

inline bool OnAll(Communicator* ranks, bool own)
{
  return !OnAny(ranks, !own);
}

/// Replace each of some values, of which all ranks have as many, by their sum or their least.
void SumEach(Communicator* ranks, std::span<double> values);
void MinEach(Communicator* ranks, std::span<double> values);

/// Gives all ranks the values of the first one that `has` them. Returns whether there is one.
template <class... Values>
bool TakeFromFirst(Communicator* ranks, bool has, Values&... values)
{
  if (ranks == nullptr)
  {
    return has;
  }
  const int first = MinOver(ranks, has ? ranks->Rank : ranks->Size);
  if (first == ranks->Size)
  {
    return false;
  }
  Archive packed;
  if (ranks->Rank == first)
  {
    packed(values...);
  }
  const Communicator::Gathered all = ranks->AllGather(packed.Packed());
  Archive(all.Parts[first])(values...);
  return true;
}

/// Gives all ranks each other's warnings.
void PoolWarnings(Communicator* ranks, Report& report);

/// A rank's items among those of all, which are numbered rank after rank.
struct Portion
{
  Portion(Communicator* ranks, std::size_t count);

  bool Has(std::int64_t item) const
  {
    return item >= this->First && item < this->First + this->Count;
  }

  std::int64_t First = 0;
  std::int64_t Count;
  std::int64_t Total = 0;
};
}
