// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/KernelNorm.h"

#include "Base/Error.h"
#include "Losses/GatheredLoss.h"
#include "Losses/Probe.h"
#include "Spatial/MultilevelSums.h"
#include "Spatial/Partition.h"
#include "Spatial/TreeSums.h"

#include <numeric>
#include <optional>
#include <utility>

namespace monge
{
namespace
{
/// Up to this many points in both clouds, all pairs take too little time to trade accuracy for it.
constexpr int DensePoints = 20000;
/// What sums of all pairs are held to, if no tolerance is given.
constexpr double DenseTolerance = 1e-3;
/// Their probe has one point in so many, between these sizes.
constexpr std::size_t PointsPerProbe = 128;
constexpr std::size_t SmallestProbe = 8;
/// The split's first accuracy, as a share of the tolerance, and the range of it that works.
constexpr double FirstShare = 0.05;
constexpr double CoarsestSplit = 1e-2;
constexpr double FinestSplit = 1e-10;
/// After a miss the accuracy aims this many times under the goal.
constexpr double RetryMargin = 3;
/// About so many charges lie just past the near field, and their dropped forces add at random.
constexpr double DroppedCharges = 1000;
/// The force that may be dropped, in accuracies, lies between these.
constexpr double LeastNegligible = 1e-6;
constexpr double MostNegligible = 100;
/// The loss is a difference of close numbers. Float terms leave about TermRounding of those, and
/// more in small clouds, whose PairRounding does not average out. Near pairs leave NearRounding of
/// the self terms. Float stays if the loss is RoundingMargin times that.
constexpr double TermRounding = 1e-8;
constexpr double PairRounding = 1e-6;
constexpr double NearRounding = 1e-7;
constexpr double RoundingMargin = 3e4;
/// Over the kernel's scale: the speed that counts as none, for clouds that coincide.
constexpr double LeastSpeed = 1e-10;

class KernelNormLoss final : public Loss
{
public:
  KernelNormLoss(Backend& backend, ResidentMeasure target, Precision precision, RadialKernel kernel,
    double tolerance)
    : Device(backend)
    , Target(std::move(target))
    , Kernel(kernel)
    , Tolerance(tolerance)
    , MayWiden(precision == Precision::Automatic)
    , Single(precision != Precision::Double)
    , Accuracy(std::min(FirstShare * tolerance, CoarsestSplit))
  {
  }

  ResidentEvaluation Evaluate(const ResidentMeasure& source) override
  {
    std::optional<ResidentEvaluation> result;
    if (this->CountOf(source.Size() + this->Target.Size()) > DensePoints &&
      source.Dimension() <= TreeAxes)
    {
      result = this->InRegions(source);
    }
    if (!result)
    {
      if (!this->WholeTarget)
      {
        this->WholeTarget = Gather(this->Device, this->Target);
      }
      result = EvaluateWhole(
        this->Device, source, [&](const ResidentMeasure& whole) { return this->Densely(whole); });
      TakeFromFirst(this->Device.Host().Unlike(), true, this->Single);
    }
    result->Value = std::max(result->Value, 0.0);
    result->Details.Set("Precision", PrecisionName(this->Single));
    return std::move(*result);
  }

private:
  /// On all ranks.
  double CountOf(int own) const { return SumOver<double>(this->Device.Host().Holders(), own); }

  /// Goes over to double, if that is allowed and not yet done.
  bool Widen()
  {
    if (!this->Single || !this->MayWiden)
    {
      return false;
    }
    this->Single = false;
    this->TargetEnergy.reset();
    return true;
  }

  ResidentEvaluation Densely(const ResidentMeasure& source)
  {
    const Cloud x(this->Device, source);
    if (!this->TargetCloud)
    {
      this->TargetCloud.emplace(this->Device, this->WholeTarget.value_or(this->Target));
    }
    const Cloud& y = *this->TargetCloud;
    const auto sum = [&](const Cloud& rows, const Cloud& columns, int part)
    {
      const Context::Stage stage(this->Device.Host(), 0.4 * part - 0.2, 0.4 * part + 0.2);
      return DenseSums(
        this->Device, rows, columns, { .Kernel = this->Kernel, .Single = this->Single });
    };
    if (!this->TargetEnergy)
    {
      this->TargetEnergy = [&]
      {
        const Context::Stage stage(this->Device.Host(), 0, 0.2);
        return DenseEnergy(this->Device, y, { .Kernel = this->Kernel, .Single = this->Single });
      }();
    }
    KernelSums within = sum(x, x, 1);
    const KernelSums across = sum(x, y, 2);
    const Later<double> shared = Integral(x, across.Values);
    const double energy = *Integral(x, within.Values);
    const double value = (energy + *this->TargetEnergy) / 2 - *shared;

    const double rounding = TermRounding + PairRounding / std::sqrt(1.0 * x.Size() * y.Size());
    const double terms = (std::abs(energy) + std::abs(*this->TargetEnergy)) / 2;
    if (!(value > RoundingMargin * rounding * terms) && this->Widen())
    {
      return this->Densely(source);
    }

    this->Device.Combine(within.Forces, 1, within.Forces, -1, across.Forces);
    ResidentEvaluation result{ value, x.Unsort(std::move(within.Forces)), {} };
    const double tolerance = this->Tolerance > 0 ? this->Tolerance : DenseTolerance;
    const double error = this->Single ? this->RoundingError(source, x, y, result.Velocity) : 0;
    if (!(Probe::Margin * error <= tolerance) && this->Widen())
    {
      return this->Densely(source);
    }
    result.Details.Set("InterpolationOrder", 0);
    Probe::Certify(error, tolerance, this->Single, result.Details);
    return result;
  }

  /// What float has left in a dense velocity.
  double RoundingError(const ResidentMeasure& source, const Cloud& x, const Cloud& y,
    const SharedVector& velocity) const
  {
    Backend& device = this->Device;
    const Probe probe(device, source,
      std::clamp(source.Size() / PointsPerProbe, SmallestProbe, Probe::Size) / 2 * 2);
    const Context::Stage stage(device.Host(), 1, 1);
    const Cloud rows(device, probe.Sample);
    Vector exact = DenseSums(device, rows, x, { this->Kernel }).Forces;
    device.Combine(exact, 1, exact, -1, DenseSums(device, rows, y, { this->Kernel }).Forces);
    return Probe::Error(probe.Pick(device, velocity),
      Download(device, rows.Unsort(std::move(exact)), rows.Dimension()),
      LeastSpeed / this->Kernel.Scale);
  }

  /// The forces of some charges at a probe, over all pairs and in double.
  Points ExactForces(const Probe& probe, const Charges& charges) const
  {
    Backend& device = this->Device;
    const Context::Stage stage(device.Host(), 0, 0.2);
    Communicator* ranks = device.Host().Holders();
    const Context::Scope scope(device.Host(), ranks != nullptr ? Holding::Alone : Holding::Whole);
    Points forces(probe.Sample.Size(), charges.Dimension);
    if (charges.Count > 0)
    {
      const Cloud rows(device, probe.Sample);
      KernelSums sums = SumPairs(device, rows.View(), charges.View(charges.Dimension),
        charges.Weights(), AllPairs(device, rows.Size(), charges.Count), { this->Kernel });
      forces = Download(device, rows.Unsort(std::move(sums.Forces)), rows.Dimension());
    }
    SumEach(ranks, forces.Values);
    return forces;
  }

  /// Gives the charges with each pile of copies as one, and the source's points' places among them.
  /// Finding them takes a sort, on the host.
  std::vector<int> MergePiles(
    const ResidentMeasure& source, const ResidentMeasure& target, Charges& charges) const
  {
    Measure both = Download(this->Device, source);
    Append(both, Download(this->Device, target));
    std::transform(both.Weights.begin() + source.Size(), both.Weights.end(),
      both.Weights.begin() + source.Size(), std::negate());
    std::vector<int> places = MergeCopies(both);
    places.resize(source.Size());
    charges = Charges(this->Device, Share(this->Device, both), {});
    return places;
  }

  /// Gives each rank the points of both clouds in one region, if they are Spread.
  std::optional<ResidentEvaluation> InRegions(ResidentMeasure source)
  {
    if (this->Tolerance == 0 || (this->Accuracy < FinestSplit && this->CanSumAll(source)))
    {
      return std::nullopt;
    }
    Backend& device = this->Device;
    const Partition regions(device, { source, this->Target });
    const Redistribution way(device, regions, source);
    std::optional<ResidentEvaluation> result =
      this->OnLevels(source, Redistributed(device, regions, this->Target));
    if (result)
    {
      result->Velocity = way.Back(device, std::move(result->Velocity), source.Axes);
    }
    return result;
  }

  /// Both clouds share their lattices, so that close ones cancel there, and the error falls with
  /// the result. Gives nothing if all pairs should be summed instead.
  std::optional<ResidentEvaluation> OnLevels(
    const ResidentMeasure& source, const ResidentMeasure& target)
  {
    Backend& device = this->Device;
    Charges both(device, source, target);
    const double count = this->CountOf(both.Count);
    const Probe probe(device, source);
    const Points exact = this->ExactForces(probe, both);
    const double squares = both.Survey->Sum[0];
    const double negligible =
      Probe::Rms(exact) * this->Kernel.Scale / std::sqrt(DroppedCharges * squares / count);
    const double rounding = NearRounding * squares *
      (this->Kernel.Shape == Profile::Energy ? Extent(device, source) / this->Kernel.Scale : 1);

    std::vector<int> places; // Of the source's points among the charges, once copies are merged.
    bool hasMerged = false;
    for (double before = HUGE_VAL;;)
    {
      const Context::Stage stage(this->Device.Host(), 0.2, 1);
      const double accuracy = std::max(this->Accuracy, FinestSplit);
      std::optional<CloudSums> sums = MultilevelSums(device, both,
        { .Kernel = this->Kernel,
          .Accuracy = { accuracy,
            accuracy * std::clamp(negligible, LeastNegligible, MostNegligible) },
          .Single = this->Single,
          .Rows =
            places.empty() ? source.Weights.Size() : std::ranges::max(places) + std::size_t{ 1 } });
      if (!sums)
      {
        return std::nullopt;
      }
      ResidentEvaluation result{ sums->Energy / 2,
        places.empty() ? sums->Forces
                       : Subset(device, sums->Forces, source.Axes, device.Upload(places)),
        {} };
      const double error =
        Probe::Error(probe.Pick(device, result.Velocity), exact, LeastSpeed / this->Kernel.Scale);
      const double excess = Probe::Margin * error / this->Tolerance;
      const bool good = excess <= 1;
      // A pile of copies drives the tree down to where rounding rules.
      if (!good && !std::exchange(hasMerged, true))
      {
        places = this->MergePiles(source, target, both);
        if (this->CountOf(both.Count) < count)
        {
          continue;
        }
      }
      const bool stalled = !good && !(error < before / 2);
      if ((stalled || !(result.Value > RoundingMargin * rounding)) && this->Widen())
      {
        continue;
      }
      if (good || (accuracy == FinestSplit && !this->CanSumAll(source)))
      {
        result.Details.Set("InterpolationOrder", lattice::Side);
        Probe::Certify(error, this->Tolerance, this->Single, result.Details);
        return result;
      }
      before = error;
      this->Accuracy = std::isfinite(excess) ? accuracy / (RetryMargin * excess) : 0;
      if (accuracy == FinestSplit)
      {
        return std::nullopt;
      }
    }
  }

  bool CanSumAll(const ResidentMeasure& source) const
  {
    const double rows = this->CountOf(source.Size());
    const double larger = std::max(rows, this->CountOf(this->Target.Size()));
    return larger * larger <= MostDensePairs;
  }

  Backend& Device;
  ResidentMeasure Target;
  RadialKernel Kernel;
  double Tolerance;
  bool MayWiden;
  bool Single;
  double Accuracy;
  std::optional<ResidentMeasure> WholeTarget;
  std::optional<Cloud> TargetCloud;
  std::optional<double> TargetEnergy;
};
}

LossRecipe KernelNorm(RadialKernel kernel, double tolerance)
{
  RequirePositive("Scale", kernel.Scale);
  RequireNonNegative("Smoothing", kernel.Smoothing);
  RequireNonNegative("Tolerance", tolerance);
  LossRecipe recipe = RecipeFor<KernelNormLoss>(kernel, tolerance);
  recipe.TakesParts = true;
  recipe.LengthPower = 0;
  recipe.Cost = { .Passes = 2.5, .PairsPerPoint = tolerance > 0 ? 8e3 : HUGE_VAL, .Launches = 500 };
  recipe.IsDistance = false;
  return recipe;
}
}
