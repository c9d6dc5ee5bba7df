// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/AdaptiveBlocks.h"

#include "Parallel/Pooling.h"

namespace monge
{
namespace
{
double FirstSum(const Totals& totals)
{
  return totals.Sum[0];
}

/// This rank's part of an allowance that the least errors of all ranks use up. Its own are sorted.
double OwnAllowance(Communicator& ranks, const std::vector<double>& own, double allowance)
{
  std::vector<double> all = Joined(&ranks, own);
  std::ranges::sort(all);
  const auto passes =
    std::ranges::find_if(all, [&](double error) { return (allowance -= error) < 0; });
  if (passes == all.end())
  {
    return HUGE_VAL;
  }
  const auto kept = std::ranges::find_if(own, [&](double error) { return error >= *passes; });
  return std::accumulate(own.begin(), kept, *passes / 2);
}
}

AdaptiveBlocks::AdaptiveBlocks(std::shared_ptr<const Blocks> blocks, double blur, double receiver)
  : Blur(blur)
  , Receiver(receiver)
{
  this->Adopt(std::move(blocks));
}

op::ErrorsView AdaptiveBlocks::View() const
{
  return { this->Now->IsExact() ? nullptr : this->Now->List.Data(), this->Now->StandInsByBlock(),
    this->StandIns()->Weights.Data(), this->Errors.Data(), this->Blur, this->Receiver };
}

void AdaptiveBlocks::Adopt(std::shared_ptr<const Blocks> finer)
{
  Backend& device = finer->StandIns()->Device;
  Buffer<op::BlockError> errors = device.Allocate<op::BlockError>(finer->List.Size());
  device.Each(errors.Size(),
    op::InheritErrors{ finer->List.Data(), this->Now ? this->Now->List.Data() : nullptr,
      this->Errors.Data(), errors.Data() });
  this->Errors = std::move(errors);
  this->Now = std::move(finer);
}

Later<double> AdaptiveBlocks::Compare(const SharedVector& before, const SharedVector& after)
{
  const Sites& sites = *this->StandIns();
  const Context::Scope scope(
    sites.Device.Host(), this->Now->IsExact() ? sites.Held : Holding::Spread);
  return sites.Device
    .Reduce(this->Now->IsExact() ? sites.Size() : this->Errors.Size(),
      op::CompareVelocities{ this->View(), sites.ViewOf(before), sites.ViewOf(after) })
    .Then(FirstSum);
}

Later<double> AdaptiveBlocks::FindTears(
  const SharedVector& atStandIns, const Sites& points, const SharedVector& atPoints)
{
  points.Device.Each(this->Errors.Size(),
    op::FindTears{ this->View(), this->Now->Members(), this->StandIns()->ViewOf(atStandIns),
      points.ViewOf(atPoints) });
  this->Raise(1);
  return this->Total.Then(FirstSum);
}

void AdaptiveBlocks::Raise(double factor)
{
  this->Total =
    this->StandIns()->Device.Reduce(this->Errors.Size(), op::TotalErrors{ this->View(), factor });
}

void AdaptiveBlocks::ShareErrors(AdaptiveBlocks& twin)
{
  if (this->Errors.Size() == twin.Errors.Size())
  {
    this->StandIns()->Device.Each(
      this->Errors.Size(), op::ShareErrors{ this->Errors.Data(), twin.Errors.Data() });
  }
}

bool AdaptiveBlocks::Refine(Backend& backend, double allowance)
{
  if (!this->Now->CanSplit())
  {
    return false;
  }
  const std::size_t count = this->Errors.Size();
  Buffer<SortKey> keys = backend.Allocate<SortKey>(count);
  Buffer<int> order = backend.Allocate<int>(count);
  Vector errors = backend.Allocate(count);
  const Buffer<int> times = backend.Allocate<int>(count);
  backend.Each(count, op::ErrorKeys{ this->View(), keys.Data(), order.Data() });
  backend.Sort(keys, order, op::ErrorKeys::Bits);
  backend.Each(count, op::SortedErrors{ this->View(), order.Data(), errors.Data() });
  if (Communicator* ranks = backend.Host().Holders())
  {
    allowance = OwnAllowance(*ranks, backend.Download(errors), allowance);
  }
  backend.Accumulate(errors);
  const bool any =
    backend
      .Reduce(count,
        op::ChooseSplits{ this->View(), order.Data(), errors.Data(), allowance, times.Data() })
      ->Sum[0] > 0;
  if (any)
  {
    this->Adopt(std::make_shared<Blocks>(this->Now->Split(backend, times.Data())));
  }
  return any;
}
}
