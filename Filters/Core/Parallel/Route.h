// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/HugePages.h"
#include "Parallel/Pooling.h"

namespace monge
{
/// The way of some items from each rank to others, for sending values along and answers back. They
/// arrive rank after rank, and in the order in which each has listed them.
class Route
{
public:
  /// Item i goes to rank destinations[i], or nowhere if that is negative.
  Route(Communicator& ranks, const std::vector<int>& destinations);

  /// Each rank gets the items of its list. An item may be in several.
  Route(Communicator& ranks, const std::vector<std::vector<int>>& lists);

  std::size_t Arrivals() const { return this->Incoming.back(); }

  /// The rank that an arrival comes from, and where each rank's start.
  int Sender(std::size_t arrival) const;
  std::size_t FirstArrival(int rank) const { return this->Incoming[rank]; }

  /// This rank's items as they leave, and where those for each rank start among them.
  const std::vector<int>& Departures() const { return this->Items; }
  std::size_t FirstDeparture(int rank) const { return this->Outgoing[rank]; }

  /// From `width` values for each item to as many for each arrival.
  template <class T>
  std::vector<T> Send(const T* values, std::size_t width = 1) const
  {
    std::vector<T> arrived = LargeVector<T>(this->Arrivals() * width);
    this->SendBytes(reinterpret_cast<const char*>(values), reinterpret_cast<char*>(arrived.data()),
      width * sizeof(T));
    return arrived;
  }

  /// The same from values for each departure.
  template <class T>
  std::vector<T> SendPacked(const T* values, std::size_t width = 1) const
  {
    return this->Move(values, width, this->Outgoing, this->Incoming);
  }

  /// From answers for each arrival to those for each departure.
  template <class T>
  std::vector<T> Reply(const T* answers, std::size_t width = 1) const
  {
    return this->Move(answers, width, this->Incoming, this->Outgoing);
  }

  /// The same, written to the items' places among `values`.
  template <class T>
  void ReplyInto(const T* answers, T* values, std::size_t width = 1) const
  {
    this->ReplyBytes(
      reinterpret_cast<const char*>(answers), reinterpret_cast<char*>(values), width * sizeof(T));
  }

private:
  using Starts = std::vector<std::size_t>; ///< By rank, and then the total.

  void CountArrivals();

  ///@{
  /// The items that stay on this rank are copied once, and take no room between.
  void SendBytes(const char* values, char* arrived, std::size_t bytes) const;
  void ReplyBytes(const char* answers, char* values, std::size_t bytes) const;
  ///@}

  template <class T>
  std::vector<T> Move(
    const T* values, std::size_t width, const Starts& from, const Starts& to) const
  {
    std::vector<T> moved = LargeVector<T>(to.back() * width);
    this->MoveBytes(reinterpret_cast<const char*>(values), reinterpret_cast<char*>(moved.data()),
      width * sizeof(T), from, to);
    return moved;
  }
  void MoveBytes(
    const char* values, char* moved, std::size_t bytes, const Starts& from, const Starts& to) const;

  Communicator& Ranks;
  std::vector<int> Items;
  Starts Outgoing;
  Starts Incoming;
};
}
