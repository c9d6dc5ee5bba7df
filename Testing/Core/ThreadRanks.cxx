// SPDX-License-Identifier: BSD-3-Clause
#include "ThreadRanks.h"

#include "Base/Random.h"

#include <gmock/gmock.h>

#include <condition_variable>
#include <mutex>
#include <numeric>
#include <utility>

namespace monge::testing
{
namespace
{
/// Where the threads leave their bytes for each other.
struct Board
{
  /// From one rank to another. The sender waits until it is taken, as MPI's may.
  struct Letter
  {
    std::string_view Bytes;
    std::mutex Mutex;
    std::condition_variable Changed;
  };

  explicit Board(int ranks)
    : Notes(ranks)
    , Letters(static_cast<std::size_t>(ranks) * ranks)
  {
  }

  void Meet()
  {
    std::unique_lock lock(this->Mutex);
    const std::size_t round = this->Arrivals++ / this->Notes.size();
    this->Changed.notify_all();
    this->Changed.wait(lock, [&] { return this->Arrivals / this->Notes.size() > round; });
  }

  std::vector<const char*> Notes;
  std::vector<Letter> Letters;
  std::mutex Mutex;
  std::condition_variable Changed;
  std::size_t Arrivals = 0;
};

class ThreadCommunicator final : public Communicator
{
public:
  ThreadCommunicator(Board& board, int rank)
    : Communicator(rank, static_cast<int>(board.Notes.size()))
    , Shared(board)
  {
  }

private:
  void Gather(std::span<const char> mine, char* all, const std::vector<std::size_t>& sizes) override
  {
    this->Shared.Notes[this->Rank] = mine.data();
    this->Shared.Meet();
    for (int rank = 0; rank < this->Size; ++rank)
    {
      all = std::copy_n(this->Shared.Notes[rank], sizes[rank], all);
    }
    this->Shared.Meet();
  }

  void Send(int rank, std::span<const char> bytes) override
  {
    EXPECT_LE(bytes.size(), this->LargestMessage);
    Board::Letter& letter = this->Shared.Letters[this->Rank * this->Size + rank];
    std::unique_lock lock(letter.Mutex);
    letter.Bytes = { bytes.data(), bytes.size() };
    letter.Changed.notify_all();
    letter.Changed.wait(lock, [&] { return letter.Bytes.empty(); });
  }

  void Receive(int rank, std::span<char> bytes) override
  {
    Board::Letter& letter = this->Shared.Letters[rank * this->Size + this->Rank];
    std::unique_lock lock(letter.Mutex);
    letter.Changed.wait(lock, [&] { return !letter.Bytes.empty(); });
    EXPECT_EQ(letter.Bytes.size(), bytes.size());
    std::exchange(letter.Bytes, {}).copy(bytes.data(), bytes.size());
    letter.Changed.notify_all();
  }

  Board& Shared;
};
}

std::vector<std::string> OnRanks(int ranks, const std::function<void(int, Context&)>& f)
{
  Board board(ranks);
  std::vector<std::string> errors(ranks);
  std::vector<std::thread> threads(ranks);
  for (int rank = 0; rank < ranks; ++rank)
  {
    threads[rank] = std::thread(
      [&, rank]
      {
        ThreadCommunicator communicator(board, rank);
        Context host(rank == 1 ? 2 : 1, {}, &communicator);
        try
        {
          host.Together([&] { f(rank, host); });
        }
        catch (const std::exception& error)
        {
          errors[rank] = error.what();
        }
      });
  }
  for (std::thread& thread : threads)
  {
    thread.join();
  }
  return errors;
}

void OnSpreadRanks(int ranks, const std::function<void(int, Context&)>& f)
{
  const auto spread = [&](int rank, Context& host)
  {
    host.SetHeld(Holding::Spread);
    f(rank, host);
  };
  EXPECT_THAT(OnRanks(ranks, spread), ::testing::Each(""));
}

std::vector<int> Dealt(const Points& points, Dealing dealing, int rank, int ranks)
{
  std::vector<int> order(points.Size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return points[i][0]; });
  Random random(points.Size());
  std::vector<int> own;
  for (std::size_t k = 0; k < order.size(); ++k)
  {
    const double draw = random.Uniform();
    const auto slab = static_cast<int>(k * ranks / order.size());
    const int holder = dealing == Dealing::InSlabs ? slab
      : dealing == Dealing::AtRandom               ? static_cast<int>(draw * ranks)
                                                   : (draw < 0.02 ? 0 : ranks - 1);
    own.insert(own.end(), holder == rank ? 1 : 0, order[k]);
  }
  std::ranges::sort(own);
  return own;
}

void PutRows(const std::vector<double>& own, const std::vector<int>& rows, std::vector<double>& all)
{
  const std::size_t width = rows.empty() ? 0 : own.size() / rows.size();
  for (std::size_t k = 0; k < rows.size(); ++k)
  {
    std::copy_n(own.data() + k * width, width, all.data() + rows[k] * width);
  }
}
}
