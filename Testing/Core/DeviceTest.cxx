// SPDX-License-Identifier: BSD-3-Clause
// Whole algorithms on the GPU back end: their results, their traffic, and its failures.

#include "Clouds.h"
#include "CountingBackend.h"
#include "HostRuntime.h"
#include "Works.h"

#include "Compute/DevicePicker.h"
#include "Compute/Steps/Pairs.h"
#include "Compute/Steps/Vectors.h"
#include "Diffusion/BundleKernel.h"
#include "Diffusion/HeatFlow.h"
#include "Diffusion/ModelBundles.h"
#include "Losses/ClosestPoint.h"
#include "Losses/FixedSinkhorn.h"
#include "Spatial/TreeSums.h"
#include "Transport/SpreadSoftMin.h"

#include <numeric>

namespace monge::testing
{
namespace
{
using ::testing::HasSubstr;

class OnTheDevice : public ::testing::TestWithParam<Work>
{
protected:
  std::vector<double> On(const std::unique_ptr<Backend>& backend, int effort = 1)
  {
    return GetParam().Run(*backend, effort);
  }

  Context Host;
};

TEST_P(OnTheDevice, TheHostRuntimeAgreesWithTheCpuInAnyOrder)
{
  const auto run = [&](Order order)
  { return this->On(MakeEmulatedBackend(this->Host, HostRuntime(order))); };
  const std::vector<double> forwards = run(Order::Forwards);
  EXPECT_LT(RelativeError(forwards, this->On(MakeCpuBackend(this->Host))), GetParam().Tolerance);
  EXPECT_EQ(run(Order::Backwards), forwards);
  EXPECT_EQ(run(Order::Shuffled), forwards);
}

TEST_P(OnTheDevice, CUDAAgreesWithTheCpuAndWithItself)
{
  try
  {
    const auto gpu = MakeCudaBackend(this->Host);
    const std::vector<double> first = this->On(gpu, 6);
    EXPECT_LT(RelativeError(first, this->On(MakeCpuBackend(this->Host), 6)), GetParam().Tolerance);
    EXPECT_EQ(this->On(gpu, 6), first);
  }
  catch (const NoDevice& error)
  {
    GTEST_SKIP() << error.what();
  }
}

INSTANTIATE_TEST_SUITE_P(Each, OnTheDevice, ::testing::ValuesIn(Works()),
  [](const auto& work) { return work.param.Name; });

class Traffic : public ::testing::Test
{
protected:
  template <class F>
  DeviceLog LogOf(const F& run)
  {
    const auto log = std::make_shared<DeviceLog>();
    run(*MakeEmulatedBackend(this->Host, HostRuntime(Order::Forwards, log)));
    return *log;
  }

  DeviceLog LogOfLoss(const LossRecipe& recipe, int count)
  {
    const Measure x = Box(count, 2, 1);
    return this->LogOf(
      [&](Backend& device)
      {
        Comparison comparison(device, recipe, x, Box(count, 2, 2, 0.2), InDouble);
        this->Iterations = comparison.Evaluate(x.Positions).Details.Get<int>("Iterations");
      });
  }

  static void ExpectOnlyMoreLaunches(const DeviceLog& few, const DeviceLog& many)
  {
    EXPECT_GT(many.Launches, 2 * few.Launches);
    EXPECT_GT(few.BulkTransfers, 0);
    EXPECT_EQ(many.BulkTransfers, few.BulkTransfers);
  }

  Context Host;
  int Iterations = 0; ///< Of the last loss.
};

TEST_F(Traffic, MoreFixedSinkhornStepsMoveNoMoreData)
{
  ExpectOnlyMoreLaunches(this->LogOfLoss(FixedSinkhorn({ .Blur = 0.1 }, { .Iterations = 3 }), 200),
    this->LogOfLoss(FixedSinkhorn({ .Blur = 0.1 }, { .Iterations = 30 }), 200));
}

TEST_F(Traffic, ASinkhornIterationMovesNoVectorAndWaitsAboutOnce)
{
  // The second size is pruned.
  for (const int count : { 200, 450 })
  {
    const DeviceLog few = this->LogOfLoss(Sinkhorn({ .Blur = 0.06, .Tolerance = 1e-2 }), count);
    const int first = this->Iterations;
    const DeviceLog many = this->LogOfLoss(Sinkhorn({ .Blur = 0.06, .Tolerance = 1e-11 }), count);
    EXPECT_GT(many.Launches, 2 * few.Launches);
    EXPECT_GT(few.BulkTransfers, 0);
    EXPECT_LE(many.BulkTransfers - few.BulkTransfers,
      (this->Iterations - first) / 2); // A refit's list of passes.
    EXPECT_LE(many.Waits - few.Waits, 2 * (this->Iterations - first));
  }
}

TEST_F(Traffic, TheWorksRunEveryStep)
{
  EXPECT_THAT(
    StepsNotRun(this->LogOf(
      [](Backend& device)
      {
        for (const Work& work : Works())
        {
          work.Run(device, 1);
        }

        // Only millions of points need this one.
        const TilePairs pairs = AllPairs(device, 70, 9);
        EXPECT_EQ(
          device.Reduce(pairs.Tiles.Size(), op::CountPairs{ pairs.View() })->Sum[0], 70 * 9);
      })),
    ::testing::IsEmpty());
}

TEST_F(Traffic, TheCountingBackEndSeesWhatTheHostRuntimeDoes)
{
  // So few points take no sort, whose launches the two count differently.
  const Measure x = Box(300, 3, 1);
  const auto run = [&](Backend& device)
  {
    Comparison(device, FixedSinkhorn({}, { .Iterations = 3 }), x, Box(200, 3, 2))
      .Evaluate(x.Positions);
  };
  const DeviceLog log = this->LogOf(run);
  Tally tally;
  run(*MakeCountingBackend(this->Host, tally));
  EXPECT_EQ(tally.Launches, log.Launches);
  EXPECT_EQ(tally.Waits, log.Waits);
  EXPECT_NEAR(tally.Bytes / (sizeof(double) * (4 * 500 + 2 * 3 * 300)), 1, 0.1);
}

TEST_F(Traffic, EveryDenseLaunchOnALargeCloudFillsACard)
{
  constexpr int count = 100'000;
  for (int mode = 0; mode < 24; ++mode)
  {
    const PointsView points{ nullptr, count, std::array{ 3, 4, 7, 16, 33, 64 }[mode / 4] };
    double unread = 0;
    const PairwiseJob job{ points, points,
      { nullptr, count / TileRows, nullptr, 1.0 * count * count }, mode % 2 == 0, &unread,
      mode % 4 < 2 ? &unread : nullptr };
    Tally tally;
    const std::unique_ptr<Backend> card = MakeDryBackend(this->Host, tally);
    card->Run(SoftMinJob{ job });
    card->Run(KernelSumJob{ job });
    EXPECT_THAT(
      tally.FewestPairwiseBlocks, ::testing::AllOf(::testing::Ge(500), ::testing::Le(count)))
      << mode;
  }
}

TEST_F(Traffic, DenseSumsThatAreCutIntoShortLaunchesAreTheSame)
{
  for (const int dimension : { 3, 20 })
  {
    const auto sums = [&](Backend& device)
    {
      const Cloud x(device, Box(100, dimension, 1));
      const Cloud y(device, Box(300, dimension, 2));
      TilePairs pairs = AllPairs(device, 100, 300);
      pairs.PairCount = 3e9 / dimension; // A bound, which makes each launch take two tiles or so.
      return device.Download(
        SumPairs(device, x.View(), y.View(), y.Weights.Data(), pairs, {}).Forces);
    };
    std::vector<double> cut;
    this->LogOf([&](Backend& device) { cut = sums(device); });
    std::ranges::sort(cut);
    std::vector<double> whole = sums(*MakeCpuBackend(this->Host));
    std::ranges::sort(whole); // The two trees differ.
    EXPECT_LT(RelativeError(cut, whole), 1e-12);
  }
}

TEST_F(Traffic, ASearchThatPrunesNothingIsCutIntoLaunches)
{
  // All of a sphere is about as far from its center.
  const Measure center = Box(100, 3, 1, 0, 1e-9);
  const Measure sphere = Sphere(2000, 2);
  const auto log = std::make_shared<DeviceLog>();
  const std::unique_ptr<Backend> device =
    MakeEmulatedBackend(this->Host, HostRuntime(Order::Shuffled, log), 1e-6);
  EXPECT_LT(RelativeError(ClosestDistances(*device, center, sphere),
              ClosestDistances(*MakeCpuBackend(this->Host), center, sphere)),
    1e-15);
  EXPECT_GE(log->Waits, 100 * 2000 / 1e4);
}

TEST_F(Traffic, MoreSparseProductsMoveNoMoreData)
{
  Report report;
  const Kernel kernel = BundleKernel(this->Host,
    MakeStrip(this->Host, true, { .BaseResolution = 30, .FiberResolution = 8, .BaseNeighbors = 4 })
      .Structure,
    {}, report);
  const auto heat = [&](int steps)
  {
    return this->LogOf(
      [&](Backend& device) { HeatFlow(device, kernel, std::vector(240, 1.0)).After(steps); });
  };
  ExpectOnlyMoreLaunches(heat(2), heat(40));
}

TEST_F(Traffic, AThousandPointsMakeEnoughBlocksForALargeCard)
{
  const DeviceLog log = this->LogOf(
    [](Backend& device)
    {
      const Sites sites(device, Box(1000, 3, 1));
      Extend(device, sites, sites, { device.Zeros(1000), {} },
        { .Epsilon = 1, .Softness = 0, .Single = true });
    });
  EXPECT_GE(log.LargestGrid, 256);
}

class Faults : public ::testing::Test
{
protected:
  void Run(Device wanted, double pairs = 1e9)
  {
    DevicePicker picker(this->Host, wanted, {},
      [&](Context& host, const Card& /*card*/)
      { return MakeEmulatedBackend(host, HostRuntime(Order::Forwards, this->Log)); });
    this->Warnings.clear();
    picker.Run(
      [&]
      {
        this->Result = Comparison(*picker.Pick(pairs), Sinkhorn({ .Blur = 0.5 }), this->X, this->Y)
                         .Evaluate(this->X.Positions);
      },
      [&](const std::string& warning) { this->Warnings.push_back(warning); });
  }

  const Measure X = Box(9, 3, 1);
  const Measure Y = Box(7, 3, 2, 0.3);
  Context Host;
  std::shared_ptr<DeviceLog> Log = std::make_shared<DeviceLog>();
  Evaluation Result;
  std::vector<std::string> Warnings;
};

TEST_F(Faults, AutomaticChoosesBySize)
{
  this->Run(Device::Automatic, 1e6);
  EXPECT_EQ(this->Result.Details.Get<std::string>("Device"), "CPU");
  this->Run(Device::Automatic);
  EXPECT_EQ(this->Result.Details.Get<std::string>("Device"), HostRuntime::Name);
  EXPECT_TRUE(this->Warnings.empty());
}

TEST_F(Faults, AutomaticGoesByTheWorkAndNotByThePairs)
{
  const auto device = [&](const LossRecipe& recipe, double count, int dimension)
  {
    this->Run(Device::Automatic, recipe.Cost.Work(count, count, dimension));
    return this->Result.Details.Get<std::string>("Device");
  };
  EXPECT_EQ(device(Chamfer(), 2e4, 3), "CPU");
  EXPECT_EQ(device(Chamfer(), 1e6, 3), HostRuntime::Name);
  EXPECT_EQ(device(Sinkhorn(), 3000, 3), "CPU");
  EXPECT_EQ(device(Sinkhorn(), 3000, 64), HostRuntime::Name);
}

TEST_F(Faults, AutomaticNamesAnOldDriverButNotAMissingCard)
{
  DevicePicker old(this->Host, Device::Automatic, {},
    [](Context& /*host*/, const Card& /*card*/) -> std::unique_ptr<Backend>
    { throw OldDriver("the driver is old"); });
  EXPECT_EQ(old.Pick(1e12)->Name(), "CPU");
  EXPECT_THAT(old.TakeWarnings(), ::testing::ElementsAre(HasSubstr("the driver is old")));
  DevicePicker none(this->Host, Device::Automatic, {},
    [](Context& /*host*/, const Card& /*card*/) -> std::unique_ptr<Backend>
    { throw NoDevice("there is none"); });
  EXPECT_EQ(none.Pick(1e12)->Name(), "CPU");
  EXPECT_THAT(none.TakeWarnings(), ::testing::IsEmpty());
}

TEST_F(Faults, AFailureAnywhereEndsOnTheCpuOrWithItsReason)
{
  const Evaluation expected = Compare(Sinkhorn({ .Blur = 0.5 }), this->X, this->Y, {});
  this->Run(Device::Cuda);
  const DeviceLog whole = *this->Log;
  for (const bool launch : { false, true })
  {
    const int count = launch ? whole.Launches : whole.Allocations;
    for (int k = 1; k <= 20; ++k)
    {
      DeviceLog faulty;
      (launch ? faulty.FailingLaunch : faulty.FailingAllocation) = 1 + (count - 1) * (k - 1) / 19;
      const char* reason = launch ? "launch failure" : "out of memory";
      *this->Log = faulty;
      this->Run(Device::Automatic);
      EXPECT_EQ(this->Result.Velocity.Values, expected.Velocity.Values);
      EXPECT_THAT(this->Warnings, ::testing::ElementsAre(HasSubstr(reason)));
      EXPECT_TRUE(this->Log->Live.empty());

      *this->Log = faulty;
      EXPECT_THAT(
        [&] { this->Run(Device::Cuda); }, ::testing::ThrowsMessage<DeviceError>(HasSubstr(reason)));
      EXPECT_TRUE(this->Log->Live.empty());
    }
  }
}

/// Out[t] = t + 1 for 31 threads, through shared memory; or with a bug.
struct ShiftKernel
{
  static constexpr int Threads = 32;

  struct Shared
  {
    double Values[Threads];
  };

  double* Out;
  bool LacksBarrier;
  int Count;

  template <class Block>
  void operator()(Block& block, Shared& shared) const
  {
    const auto write = [&](int t) { shared.Values[t] = t; };
    const auto read = [&](int t)
    {
      if (t < this->Count)
      {
        this->Out[t] = shared.Values[(t + 1) % Threads];
      }
    };
    if (this->LacksBarrier)
    {
      return block.ForEachThread([&](int t) { write(t), read(t); });
    }
    block.ForEachThread(write);
    block.ForEachThread(read);
  }
};

double SumOfShift(Order order, bool lacksBarrier, int count)
{
  HostRuntime runtime(order);
  const Storage out(
    runtime.Allocate(31 * sizeof(double)), [&](void* memory) { runtime.Free(memory); });
  auto* values = static_cast<double*>(out.get());
  runtime.Launch(ShiftKernel{ values, lacksBarrier, count }, 1);
  double copy[31];
  runtime.Download(copy, values, sizeof(copy));
  return std::accumulate(copy, copy + 31, 0.0);
}

TEST(PlantedBugs, TheHostRuntimeCatchesAMixedUpPointerEitherWay)
{
  Context host(1);
  const std::unique_ptr<Backend> device = MakeEmulatedBackend(host);
  const Vector resident = device->Zeros(3);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(*static_cast<volatile double*>(resident.Data()) = 1, "");
#if __has_builtin(__builtin_clear_padding)
  std::vector<double> onHost(3);
  EXPECT_THROW(device->Each(3, op::Fill{ onHost.data(), 1 }), std::logic_error);
#endif
}

TEST(PlantedBugs, TheHostRuntimeCatchesAMissingBarrierAndAnOffByOne)
{
  EXPECT_EQ(SumOfShift(Order::Shuffled, false, 31), 31 * 16);
  EXPECT_EQ(SumOfShift(Order::Backwards, true, 31), 31 * 16); // This order hides it.
  EXPECT_TRUE(std::isnan(SumOfShift(Order::Forwards, true, 31)));
  EXPECT_TRUE(std::isnan(SumOfShift(Order::Shuffled, false, 30)));
#ifdef __SANITIZE_ADDRESS__
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(SumOfShift(Order::Shuffled, false, 32), "use-after-poison");
#else
  EXPECT_THROW(SumOfShift(Order::Shuffled, false, 32), std::logic_error);
#endif
}
}
}
