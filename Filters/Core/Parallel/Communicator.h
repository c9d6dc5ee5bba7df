// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace monge
{
/// What one rank has asked of its transport.
struct Traffic
{
  std::int64_t CollectiveCalls = 0;
  std::int64_t BytesSent = 0; ///< A gather's share counts once, however many ranks receive it.
  std::int64_t BytesReceived = 0;
};

/// Processes that run one computation in step, such as MPI ranks.
///
/// Every exchange starts with a roll call, at which a rank can report a failure instead. So one
/// that throws never leaves the others waiting. Exchanges are only within Run, and on its thread.
class Communicator
{
public:
  Communicator(int rank, int size)
    : Rank(rank)
    , Size(size)
  {
  }
  virtual ~Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  /// Calls `work` on every rank. If it throws on any, the first such rank's failure is thrown on
  /// all: as Aborted, DeviceError, or else a runtime_error.
  void Run(const std::function<void()>& work);

  struct Gathered
  {
    std::unique_ptr<char[]> Memory;
    std::vector<std::string_view> Parts; ///< By rank.
  };

  /// Every rank's bytes.
  Gathered AllGather(std::string_view mine);

  /// The same, one rank's after the other, in the room that is given for their sizes.
  using Room = std::function<char*(const std::vector<std::size_t>& sizes)>;
  void AllGather(std::string_view mine, const Room& room);

  /// Sends out[r] to each rank r, and fills in[r] from it. The sizes must fit each other.
  void AllToAll(const std::vector<std::string_view>& out, const std::vector<std::span<char>>& in);

  /// Throws InvalidInput if a rank cannot hold so many bytes. `what` starts a sentence.
  void RequireRoom(double bytes, const std::string& what, const std::string& remedy) const;

  const int Rank;
  const int Size;

  /// The ranks' processors and libraries give the same bits, so they may repeat a computation side
  /// by side and share its loops.
  bool RoundAlike = true;
  double Memory = HUGE_VAL;                ///< In bytes: the least that a rank has.
  std::size_t LargestMessage = 1ULL << 30; ///< More goes in several. MPI counts in 32 bits.
  Traffic Counted;

protected:
  ///@{
  /// The transport. Gather fills `all` with each rank's `sizes[rank]` bytes, one after the other.
  /// Send may wait until the bytes are received.
  virtual void Gather(
    std::span<const char> mine, char* all, const std::vector<std::size_t>& sizes) = 0;
  virtual void Send(int rank, std::span<const char> bytes) = 0;
  virtual void Receive(int rank, std::span<char> bytes) = 0;
  ///@}

private:
  enum class Status : std::size_t
  {
    Gathering,
    Exchanging,
    Done,
    Failed,
    DeviceFailed,
    Aborted
  };

  /// A rank's answer to a roll call. A short message comes with it, and needs no second exchange.
  struct Answer
  {
    Status State;
    std::size_t Size = 0;
    std::size_t Check = 0;
    char Bytes[232] = {};
  };

  /// Returns each rank's answer, or throws what all agree on.
  std::vector<Answer> CallRoll(const Answer& own, const std::string& failure = {});
  void CountedGather(std::span<const char> mine, char* all, const std::vector<std::size_t>& sizes);
  void Transfer(const std::vector<std::string_view>& out, const std::vector<std::span<char>>& in);

  bool FailureIsKnown = false;
};
}
