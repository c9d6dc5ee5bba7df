// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A grid's values over ranks: each has a slab of the nodes, and borrows others through windows.

#include "Base/HugePages.h"
#include "Compute/HostAccess.h"
#include "Fields/RegularGrid.h"

#include <utility>

namespace monge
{
/// The grid with this rank's slab as its Part, if there are ranks. The slabs are cut across the
/// grid's SlabAxis, or else across its longest. A slab may be empty.
RegularGrid SlabOf(Communicator* ranks, RegularGrid grid);

/// A box of a grid's nodes that a rank wants values for, whichever ranks have them.
class GridWindow
{
public:
  /// The ranks' Parts of the grid do not overlap.
  GridWindow(Communicator& ranks, const RegularGrid& own, const NodeBox& wanted);

  /// From the values of the own part to those of the window.
  template <class T>
  void Fetch(const T* own, T* window) const
  {
    this->Move(own, this->Lent, window, this->Borrowed,
      [](const T* from, std::size_t count, T* to) { std::copy_n(from, count, to); });
  }

  /// Adds the window's values to those of the parts.
  template <class T>
  void AddBack(const T* window, T* own) const
  {
    this->Move(window, this->Borrowed, own, this->Lent,
      [](const T* from, std::size_t count, T* to)
      { std::transform(to, to + count, from, to, std::plus()); });
  }

  ///@{
  /// The same between vectors, and in a back end's memory. AddBack starts from zeros.
  template <class T>
  std::vector<T> Fetch(const std::vector<T>& own) const
  {
    std::vector<T> window = LargeVector<T>(this->Grid.Count());
    this->Fetch(own.data(), window.data());
    return window;
  }

  template <class T>
  std::vector<T> AddBack(const std::vector<T>& window) const
  {
    std::vector<T> own = LargeVector<T>(this->OwnCount);
    this->AddBack(window.data(), own.data());
    return own;
  }

  template <class T>
  void Fetch(Backend& backend, const T* own, T* window) const
  {
    EditOnHost(backend, window, this->Grid.Count(),
      [&](std::span<T> values)
      { this->Fetch(HostValues(backend, own, this->OwnCount).Data(), values.data()); });
  }

  void AddBack(Backend& backend, const double* window, double* own) const;
  ///@}

  RegularGrid Grid; ///< With the window as its Part.

private:
  /// Nodes that follow each other in a box's values.
  struct Run
  {
    std::size_t First;
    std::size_t Count;
  };
  using Runs = std::vector<std::vector<Run>>; ///< By the other rank.

  static std::size_t Length(const std::vector<Run>& runs);

  /// Values that are one run are sent from where they lie.
  template <class T, class Put>
  void Move(const T* from, const Runs& leaving, T* to, const Runs& arriving, const Put& put) const
  {
    std::vector<std::string_view> out(leaving.size());
    std::vector<std::span<char>> in(leaving.size());
    T* room = reinterpret_cast<T*>(this->Room(sizeof(T)));
    for (int rank = 0; rank < this->Ranks.Size; ++rank)
    {
      const std::vector<Run>& runs = leaving[rank];
      const T* packed = runs.size() == 1 ? from + runs[0].First : room;
      for (std::size_t k = 0; runs.size() > 1 && k < runs.size(); ++k)
      {
        room = std::copy_n(from + runs[k].First, runs[k].Count, room);
      }
      out[rank] = BytesOf(packed, Length(runs));
      if (rank != this->Ranks.Rank)
      {
        in[rank] = { reinterpret_cast<char*>(room), Length(arriving[rank]) * sizeof(T) };
        room += Length(arriving[rank]);
      }
    }
    const std::string_view kept = std::exchange(out[this->Ranks.Rank], {});
    this->Ranks.AllToAll(out, in);
    for (int rank = 0; rank < this->Ranks.Size; ++rank)
    {
      const T* next =
        reinterpret_cast<const T*>(rank == this->Ranks.Rank ? kept.data() : in[rank].data());
      for (const Run& run : arriving[rank])
      {
        put(next, run.Count, to + run.First);
        next += run.Count;
      }
    }
  }

  /// For all that leaves and arrives. Only the part that is used takes memory.
  char* Room(std::size_t bytesPerValue) const;

  Communicator& Ranks;
  std::size_t OwnCount;
  Runs Lent;     ///< Of the own part.
  Runs Borrowed; ///< Of the window.
  mutable std::unique_ptr<char[]> Staging;
  mutable std::size_t StagedBytes = 0; ///< For each value.
};
}
