// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace monge
{
/// The host's side of a computation: its threads, its progress and the user's wish to stop.
class Context
{
public:
  /// Receives the share done, and returns false to abort. Called on the creating thread only.
  using Callback = std::function<bool(double)>;
  using RangeBody = std::function<void(std::size_t begin, std::size_t end)>;

  /// Zero threads means all.
  explicit Context(int threads = 0, Callback progress = {});

  int Threads() const { return this->ThreadCount; }

  /// Runs `body` on [0, count) in ranges that start at multiples of `chunk`. The ranges do not
  /// depend on the number of threads, so neither do sums that are kept per range and added in
  /// order. Rethrows what `body` throws, and throws Aborted.
  void ParallelFor(std::size_t count, std::size_t chunk, const RangeBody& body);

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
  std::thread::id Creator = std::this_thread::get_id();
  double Start = 0;
  double Width = 1;
  double Done = 0;
  double LastPoll = 0;
};
}
