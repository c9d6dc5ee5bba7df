// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/GaussianMixture.h"

#include "Base/Error.h"
#include "Compute/Steps/Vectors.h"
#include "Losses/Probe.h"
#include "Transport/Entropic/Blocks.h"

#include <numeric>

namespace monge
{
namespace
{
/// Up to this many pairs, looking for stand-ins would cost more than it saves.
constexpr double FewPairs = 1e8;
/// The relative error that float may leave in a row's sum: a tenth of the default goal for the
/// loss.
constexpr double BearableRounding = 1e-5;
/// The tolerance is this many times the errors on the probe, which is only a sample.
constexpr double VelocityMargin = 3;
constexpr double LossMargin = 30;

class GaussianMixtureLoss final : public Loss
{
public:
  GaussianMixtureLoss(Backend& backend, const ResidentMeasure& target, Precision precision,
    double scale, double tolerance)
    : Device(backend)
    , Target(std::make_shared<Sites>(backend, target))
    , Wanted(precision)
    , Scale(scale)
    , Tolerance(tolerance)
  {
  }

  ResidentEvaluation Evaluate(const ResidentMeasure& source) override
  {
    const Sites rows(this->Device, source);
    // A wide mixture's logarithms are near 0, where their rounding counts for more.
    const double epsilon = this->Scale * this->Scale;
    const double spread = std::min(1.0, std::pow(Extent(this->Device, source), 2) / epsilon);
    const bool single =
      UseSingle(this->Wanted, rows, *this->Target, epsilon, BearableRounding * spread);
    const bool large = 1.0 * rows.Size() * this->Target->Size() > FewPairs;
    const SharedSites columns =
      large && this->Tolerance > 0 ? this->StandInsFor(Probe(this->Device, source)) : this->Target;
    ResidentEvaluation result = this->Sum(rows, *columns, single);
    result.Details.Set("Precision", PrecisionName(single));
    result.Details.Set("PointsSolved", std::int64_t{ rows.Size() } + columns->Size());
    return result;
  }

private:
  ResidentEvaluation Sum(const Sites& rows, const Sites& columns, bool single) const
  {
    constexpr double accuracy = 1e-6;
    const Potential level{ this->Device.Zeros(columns.Size()), {} };
    const Potential soft = Extend(this->Device, rows, columns, level,
      { .Epsilon = this->Scale * this->Scale, .Single = single, .Accuracy = accuracy });
    return {
      this->Device.Reduce(rows.Size(), op::Dot{ soft.Values.Data(), rows.Weights.Data() })->Sum[0],
      rows.Unsort(soft.Slopes, -1), {}
    };
  }

  Evaluation SumAtProbe(const Sites& rows, const Sites& columns) const
  {
    const ResidentEvaluation sum = this->Sum(rows, columns, /*single=*/false);
    return { sum.Value, Download(this->Device, sum.Velocity, rows.Dimension()), {} };
  }

  SharedSites StandInsFor(const Probe& probe)
  {
    const Sites rows(this->Device, probe.Sample);
    const Evaluation exact = this->SumAtProbe(rows, *this->Target);
    if (!this->Coarse)
    {
      this->Coarse.emplace(this->Device, this->Target, this->Scale);
    }
    for (Blocks& blocks = *this->Coarse; !blocks.IsExact(); blocks = blocks.Split(this->Device))
    {
      Evaluation rough = this->SumAtProbe(rows, *blocks.StandIns());
      for (std::size_t k = 0; k < exact.Velocity.Values.size(); ++k)
      {
        rough.Velocity.Values[k] -= exact.Velocity.Values[k];
      }
      const bool close = Probe::Rms(rough.Velocity) <=
          this->Tolerance / VelocityMargin * Probe::Rms(exact.Velocity) &&
        std::abs(rough.Value - exact.Value) <= this->Tolerance / LossMargin * std::abs(exact.Value);
      if (close || !blocks.CanSplit())
      {
        break;
      }
    }
    return this->Coarse->StandIns();
  }

  Backend& Device;
  SharedSites Target;
  Precision Wanted;
  double Scale;
  double Tolerance;
  std::optional<Blocks> Coarse;
};
}

LossRecipe GaussianMixture(double scale, double tolerance)
{
  RequirePositive("Scale", scale, " For no blur at all, choose Closest Point.");
  RequireNonNegative("Tolerance", tolerance);
  LossRecipe recipe = RecipeFor<GaussianMixtureLoss>(scale, tolerance);
  recipe.IsDistance = false;
  recipe.IsSymmetric = false;
  return recipe;
}
}
