// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>

namespace monge
{
class Archive;
class Communicator;

/// How the ranks hold the data at hand.
enum class Holding
{
  Spread, ///< Each has a part. A step's Result is that of all the parts together.
  Whole,  ///< Each has all of it, and takes the same branches. The large loops are shared out.
  Alone   ///< Each does a thing of its own.
};

/// The host's side of a computation: its threads and ranks, its progress and the user's wish to
/// stop.
class Context
{
public:
  /// Receives the share done, and returns false to abort. Called on the creating thread only.
  using Callback = std::function<bool(double)>;
  using RangeBody = std::function<void(std::size_t begin, std::size_t end)>;

  /// Lists the results of a range to a Archive.
  using RangeSerializer = std::function<void(std::size_t begin, std::size_t end, Archive&)>;

  /// Zero threads means all. A communicator must outlive it.
  explicit Context(int threads = 0, Callback progress = {}, Communicator* communicator = nullptr);

  int Threads() const { return this->ThreadCount; }

  /// Runs `body` on [0, count) in ranges that start at multiples of `chunk`. The ranges do not
  /// depend on the number of threads, so neither do sums that are kept per range and added in
  /// order. Rethrows what `body` throws, and throws Aborted.
  void ParallelFor(std::size_t count, std::size_t chunk, const RangeBody& body);

  /// Whole, until it is set. Within a loop the ranks do different things, so it is Alone.
  Holding Held() const { return this->LoopDepth == 0 ? this->Mode : Holding::Alone; }
  void SetHeld(Holding holding) { this->Mode = holding; }

  ///@{
  /// The communicator, or null if there is none or the ranks work Alone. Holders is null unless the
  /// data is Spread. Ranks, which share out loops, is null unless it is Whole and they round alike.
  /// Unlike is null if they do; else each repeats a Whole computation alone, and the first one's
  /// result must be taken.
  Communicator* Everyone() const { return this->Held() != Holding::Alone ? this->Others : nullptr; }
  Communicator* Holders() const { return this->Held() == Holding::Spread ? this->Others : nullptr; }
  Communicator* Ranks() const;
  Communicator* Unlike() const;
  ///@}

  /// While it lives, data is held in this way, unless it is held in a later one already.
  class Scope
  {
  public:
    Scope(Context& context, Holding holding);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

  private:
    Context* Changed = nullptr;
    Holding Before;
  };

  /// Communicator::Run, if there is a communicator.
  void Together(const std::function<void()>& work);

  /// ParallelFor with the ranges dealt to the ranks in turn, and then AllGatherRanges.
  void DistributedFor(
    std::size_t count, std::size_t chunk, const RangeBody& body, const RangeSerializer& serialize);

  /// Calls work(first, stride) once, for the items first + k stride that are this rank's, and then
  /// AllGatherRanges with ranges of one item.
  void DistributeItems(std::size_t count, const RangeBody& work, const RangeSerializer& serialize);

  /// Sends the results of this rank's ranges to the others, and takes theirs.
  void AllGatherRanges(std::size_t count, std::size_t chunk, const RangeSerializer& serialize);

  /// Reports the share done of the innermost Stage. Throws Aborted.
  void Progress(double share);

  /// Throws Aborted if the user has asked to stop. Cheap enough for an inner iteration.
  void Poll();

  /// While it lives, progress from 0 to 1 covers [from, to] of the enclosing stage.
  class Stage
  {
  public:
    Stage(Context& context, double from, double to);
    ~Stage();
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;

  private:
    Context& Owner;
    double Start;
    double Width;
  };

private:
  bool OnOwnThread() const { return std::this_thread::get_id() == this->Creator; }

  int ThreadCount;
  Callback Notify;
  Communicator* Others;
  Holding Mode = Holding::Whole;
  std::atomic<int> LoopDepth{ 0 };
  std::thread::id Creator = std::this_thread::get_id();
  double Start = 0;
  double Width = 1;
  double Done = 0;
  double LastPoll = 0;
};
}
