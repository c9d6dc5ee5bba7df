// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/GatheredLoss.h"

#include "Compute/HostAccess.h"

namespace monge
{
namespace
{
/// About what a loss takes for a point, and for each of its coordinates.
constexpr double BytesPerPoint = 300;
constexpr double BytesPerCoordinate = 64;

class GatheredLoss final : public Loss
{
public:
  GatheredLoss(
    Backend& backend, const LossRecipe& recipe, const ResidentMeasure& target, Precision precision)
    : Device(backend)
  {
    const ResidentMeasure whole = Gather(backend, target);
    const Context::Scope scope(backend.Host(), Holding::Whole);
    this->Bound = recipe.Bind(backend, whole, precision);
  }

  ResidentEvaluation Evaluate(const ResidentMeasure& source) override
  {
    return EvaluateWhole(this->Device, source,
      [&](const ResidentMeasure& whole) { return this->Bound->Evaluate(whole); });
  }

private:
  Backend& Device;
  std::unique_ptr<Loss> Bound;
};
}

ResidentMeasure Gather(Backend& backend, const ResidentMeasure& measure)
{
  Communicator* ranks = backend.Host().Holders();
  if (ranks == nullptr)
  {
    return measure;
  }
  const auto count = SumOver<std::int64_t>(ranks, measure.Size());
  ranks->RequireRoom(
    static_cast<double>(count) * (BytesPerPoint + BytesPerCoordinate * measure.Dimension()),
    Text("This Loss takes all ", count, " points of a cloud to every rank, and so"),
    "Sinkhorn, the kernels and the nearest-point losses leave them where they are, in up to three "
    "dimensions. Choose one of those, or thin the points with Mask Points.");
  return Joined(backend, measure);
}

ResidentEvaluation EvaluateWhole(Backend& backend, const ResidentMeasure& source,
  const std::function<ResidentEvaluation(const ResidentMeasure&)>& evaluate)
{
  Context& host = backend.Host();
  if (host.Holders() == nullptr)
  {
    return evaluate(source);
  }
  const Portion own(host.Holders(), source.Positions.Size());
  const ResidentMeasure whole = Gather(backend, source);
  const Context::Scope scope(host, Holding::Whole);
  ResidentEvaluation result = evaluate(whole);
  std::vector<double> velocity = backend.Download(result.Velocity);
  TakeFromFirst(host.Unlike(), true, result.Value, result.Details, velocity);
  if (!velocity.empty())
  {
    const auto first = velocity.begin() + own.First;
    result.Velocity = Adopt(backend, std::vector(first, first + own.Count));
  }
  return result;
}

std::unique_ptr<Loss> Bind(
  Backend& backend, const LossRecipe& recipe, const ResidentMeasure& target, Precision precision)
{
  if (backend.Host().Holders() == nullptr || (recipe.TakesParts && target.Dimension() <= TreeAxes))
  {
    return recipe.Bind(backend, target, precision);
  }
  return std::make_unique<GatheredLoss>(backend, recipe, target, precision);
}
}
