// SPDX-License-Identifier: BSD-3-Clause
// Work shared between ranks, which are threads here.

#include "Clouds.h"
#include "ThreadRanks.h"
#include "Works.h"

#include "Base/Statistics.h"
#include "Parallel/Route.h"
#include "Parallel/SpreadPoints.h"

namespace monge::testing
{
namespace
{
using ::testing::Each;
using ::testing::HasSubstr;

class OnThreeRanks : public ::testing::TestWithParam<Work>
{
};

TEST_P(OnThreeRanks, AllHaveTheSameBitsAndAgreeWithOne)
{
  std::vector<std::vector<double>> results(3);
  const auto run = [&](int rank, Context& host)
  { results[rank] = GetParam().Run(*MakeCpuBackend(host), 4); };
  EXPECT_THAT(OnRanks(3, run), Each(""));
  const std::vector<double> shared = results[0];
  EXPECT_THAT(results, Each(shared));
  Context alone;
  run(0, alone);
  EXPECT_LT(RelativeError(shared, results[0]), GetParam().Tolerance);
}

INSTANTIATE_TEST_SUITE_P(Each, OnThreeRanks, ::testing::ValuesIn(Works()),
  [](const auto& work) { return work.param.Name; });

TEST(Communicator, AFailureOnOneRankEndsAll)
{
  for (const int exchanges : { 0, 1, 2 })
  {
    const auto work = [=](int rank, Context& host)
    {
      for (int k = 0; k < (rank == 1 ? exchanges : 2); ++k)
      {
        host.Ranks()->AllGather("some bytes");
      }
      if (rank == 1)
      {
        throw std::bad_alloc();
      }
    };
    EXPECT_THAT(OnRanks(3, work), Each(HasSubstr("On rank 1: There is not enough memory")));
  }
}

TEST(Communicator, RanksThatPartWaysAreTold)
{
  const auto early = [](int rank, Context& host)
  {
    if (rank > 0)
    {
      host.Ranks()->AllGather("");
    }
  };
  EXPECT_THAT(OnRanks(2, early), Each(HasSubstr("out of step")));
  const auto unequal = [](int rank, Context& host)
  { host.AllGatherRanges(5 + rank, 1, [](auto&&... /*range*/) {}); };
  EXPECT_THAT(OnRanks(2, unequal), Each(HasSubstr("out of step")));
}

TEST(Communicator, AnAbortOnOneRankEndsAll)
{
  const auto work = [](int rank, Context& host)
  {
    for (int round = 0; rank != 2 || round < 3; ++round)
    {
      SumOver(host.Ranks(), round);
    }
    throw Aborted();
  };
  EXPECT_THAT(OnRanks(4, work), Each("Aborted."));
}

TEST(Communicator, ExchangesOfUnequalSizesAreTold)
{
  const auto work = [](int rank, Context& host)
  {
    std::string room(8, ' ');
    const std::string_view sent = rank == 0 ? "abc" : "abcd";
    host.Ranks()->AllToAll(
      { sent, sent }, { { room.data(), sent.size() }, { &room[4], sent.size() } });
  };
  EXPECT_THAT(OnRanks(2, work), Each(HasSubstr("out of step")));
}

TEST(Communicator, MoreThanTheLargestMessageGoesInSeveral)
{
  OnSpreadRanks(5,
    [](int rank, Context& host)
    {
      Communicator& ranks = *host.Holders();
      ranks.LargestMessage = 100;
      std::vector<int> own(std::size_t{ 100 } * rank);
      std::iota(own.begin(), own.end(), 50 * rank * (rank - 1));
      std::vector<int> all(1000);
      std::iota(all.begin(), all.end(), 0);
      EXPECT_EQ(Joined(&ranks, own), all);

      std::vector<int> destinations = own;
      std::ranges::for_each(destinations, [](int& k) { k %= 5; });
      const Route way(ranks, destinations);
      const std::vector<int> arrived = way.Send(own.data());
      std::erase_if(all, [&](int k) { return k % 5 != rank; });
      EXPECT_EQ(arrived, all);
      std::vector<int> back(own.size());
      way.ReplyInto(arrived.data(), back.data());
      EXPECT_EQ(back, own);
    });
}

TEST(Communicator, CountsPastThirtyTwoBits)
{
  OnSpreadRanks(3,
    [](int rank, Context& host)
    {
      const Portion own(host.Holders(), 2'000'000'000);
      EXPECT_EQ(own.First, rank * 2'000'000'000LL);
      EXPECT_EQ(own.Total, 6'000'000'000LL);
      const std::vector<int> picks = Strided(own, 300);
      EXPECT_EQ(picks.size(), 100U);
      EXPECT_TRUE(std::ranges::is_sorted(picks) && picks[0] >= 0 && picks[99] >= 1'980'000'000);
    });
}

TEST(SpreadPoints, PercentilesAreThoseOfAllThePoints)
{
  Measure values = Weighted(Box(3000, 1, 1, -1, 3), 2);
  std::fill_n(values.Positions[100], 900, 0.25);
  std::fill_n(&values.Weights[2000], 500, 0);
  const Measure even = Box(1000, 1, 3);
  OnSpreadRanks(4,
    [&](int rank, Context& host)
    {
      for (const Measure& all : { values, even })
      {
        const Measure own = Subset(all, Dealt(all.Positions, Dealing::Unevenly, rank, 4));
        for (const double percentile : { 0.0, 2.5, 50.0, 90.0, 100.0 })
        {
          EXPECT_EQ(
            WeightedPercentile(host.Holders(), own.Positions.Values, own.Weights, percentile),
            WeightedPercentile(all.Positions.Values, all.Weights, percentile));
        }
      }
    });
}
}
}
