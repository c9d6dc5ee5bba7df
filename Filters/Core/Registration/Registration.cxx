// SPDX-License-Identifier: BSD-3-Clause
#include "Registration/Registration.h"

#include "Base/Error.h"
#include "Base/Statistics.h"
#include "Losses/ClosestPoint.h"
#include "Losses/Sinkhorn.h"
#include "Registration/GlobalRegistration.h"
#include "Registration/LossFit.h"
#include "Sampling/EvenSamples.h"

#include <algorithm>
#include <climits>

namespace monge
{
namespace
{
// Lengths are in target sizes.

/// Sites of the last fit: more do not make it more exact, since partners come from all the points.
constexpr int FineSites = 8000;
/// A rigid or affine fit ends at a step of FineTolerance spacings, and a smooth one at
/// SmoothTolerance. A spacing counts as CoarsestSpacing at most, so that few points do not end it
/// early.
constexpr double FineTolerance = 2e-3;
constexpr double SmoothTolerance = 3e-2;
constexpr double CoarsestSpacing = 0.01;
/// Each step of a smooth model is a layer, and frees it further, so their number is its
/// regularizer.
constexpr int SmoothSteps = 12;
constexpr std::size_t SmoothSites = 4000;
/// In spacings, across the surface: how near a site must lie to count in a fit's score.
constexpr double ScoreSlack = 0.25;
/// Transport deforms more evenly, so it is kept unless its score is under TransportFavor of the
/// other. A searched pose must cost under PoseFavor of the centered one, and a whitened one score
/// over the plain one's over WhitenedFavor.
constexpr double TransportFavor = 0.85;
constexpr double PoseFavor = 0.8;
constexpr double WhitenedFavor = 0.97;

/// Coarse to fine: each stage's blur is about its samples' spacing.
struct TransportStage
{
  int Samples;
  double Blur;
  double Stiffer; ///< A factor on the stiffness.
};
constexpr TransportStage RankingStage{ .Samples = 400, .Blur = 0.05, .Stiffer = 100 };
constexpr TransportStage CoarseStage{ .Samples = 400, .Blur = 0.05, .Stiffer = 10 };
constexpr TransportStage FineStage{ .Samples = 2000, .Blur = 0.025, .Stiffer = 1 };
/// They only start the last fit: so many evaluations, to a step of TransportTolerance blurs, with a
/// share TransportMassError of the mass misplaced.
constexpr int TransportEvaluations = 60;
constexpr double TransportTolerance = 2e-4;
constexpr double TransportMassError = 1e-3;
/// Their samples are evened out from this many points at most, by a few of Lloyd's steps.
constexpr std::size_t SummaryPoints = 200000;
constexpr int SummarySteps = 3;

/// Points that are enough for a cloud's center, size or spacing; and for the overlap, to about 1%.
constexpr std::size_t StatisticsPoints = 20000;
constexpr std::size_t OverlapProbes = 5000;
/// A point overlaps within AlwaysNear of the target, or within the distance of its partner's
/// OverlapNeighbors-th neighbor, up to NeverNear. Both are squared.
constexpr double AlwaysNear = 1e-4;
constexpr double NeverNear = 0.04;
constexpr std::size_t OverlapNeighbors = 5;
/// Under this share, a fit is more often wrong than partial.
constexpr double PoorOverlap = 0.5;

/// Under a loss, a point is an outlier past TrimSpacings, and past TrimFactor times the gap that
/// TrimPercentile of the mass is within. Trimming and fitting take turns TrimRounds times at most.
constexpr double TrimSpacings = 3;
constexpr double TrimFactor = 5;
constexpr double TrimPercentile = 40;
constexpr int TrimRounds = 3;
/// A step that counts as none there: about float's resolution.
constexpr double LossTolerance = 1e-6;
/// An axis with less than this share of the largest variance is not whitened: the cloud is flat.
constexpr double FlatVariance = 1e-6;

bool PairsByIndex(const RegistrationOptions& options)
{
  return options.Loss && options.Loss->PairsByIndex;
}

/// To a centered cloud of size about 1, as wide in each direction in which it extends at all.
Transform Whitening(const Measure& cloud)
{
  const Axes axes = PrincipalAxes(Covariance(cloud));
  const Eigen::Array3d variances =
    (axes.Variances.array() > FlatVariance * axes.Variances[0]).select(axes.Variances, 1.0 / 12);
  const Matrix3 linear =
    axes.Directions * (12 * variances).rsqrt().matrix().asDiagonal() * axes.Directions.transpose();
  return MakeTransform(linear, -linear * Vector3(Centroid(cloud).data()));
}

/// Works where the target is centered and of size 1.
class Registrar
{
public:
  Registrar(Backend& backend, Measure source, Measure target, const RegistrationOptions& options,
    double size)
    : Device(backend)
    , Options(options)
    , Source(std::move(source))
    , Target(std::move(target))
    , TargetSearch(this->Target.Positions)
    , Flat(IsFlat(this->Source.Positions) && IsFlat(this->Target.Positions))
    , Size(size)
  {
  }

  History Run(Report& report) const
  {
    Context& host = this->Device.Host();
    const Model kind = this->Options.Motion.Kind;
    // Two drawings are first brought to one height.
    History history(Transform::Scaling(
      1, { 0, 0, this->Flat ? this->Target.Positions[0][2] - this->Source.Positions[0][2] : 0 }));
    const bool bends = kind == Model::Affine || kind == Model::Smooth;
    if (this->Options.Loss && (!this->Options.Search || PairsByIndex(this->Options)))
    {
      if (bends)
      {
        this->UnderLoss({ .Kind = Model::Rigid }, history, report);
      }
      this->UnderLoss(this->Options.Motion, history, report);
      return history;
    }

    const GlobalRegistration finder(this->Device, this->Source, this->Target,
      { .Flat = this->Flat,
        .Robust = this->Options.RejectOutliers,
        .Scales = kind != Model::Rigid });
    history = finder.Best(this->Options.Search);
    const Context::Stage stage(host, 0.3, 1);
    if (bends)
    {
      history = this->Deform(finder, history, report);
    }
    else
    {
      this->FitSurfaces(history);
    }
    if (this->Options.Loss)
    {
      this->UnderLoss(this->Options.Motion, history, report);
    }
    return history;
  }

  /// A point overlaps if it is as near to the target as that point's own neighbors are, or nearly.
  void ReportOverlap(const Deformation& fit, Report& report) const
  {
    const bool paired = PairsByIndex(this->Options);
    Measure probes = paired ? this->Source : Strided(this->Source, OverlapProbes);
    probes.Positions = fit.Apply(this->Device, probes.Positions);
    Validate(probes.Positions, "The moved input");
    const Points& target = this->Target.Positions;
    double inside = 0;
    double square = 0;
    for (std::size_t i = 0; i < probes.Size(); ++i)
    {
      const Neighbor partner = paired
        ? Neighbor{ static_cast<int>(i), SquaredDistance(probes.Positions[i], target[i], 3) }
        : this->TargetSearch.Closest(probes.Positions[i]);
      if (partner.SquaredDistance <= AlwaysNear ||
        partner.SquaredDistance <=
          std::min(this->TargetSearch.Nearest(target[partner.Index], OverlapNeighbors)
                     .back()
                     .SquaredDistance,
            NeverNear))
      {
        inside += probes.Weights[i];
        square += probes.Weights[i] * partner.SquaredDistance;
      }
    }
    const double overlap = inside / Mass(probes);
    report.Set("Overlap", overlap);
    report.Set("RmsResidual", inside > 0 ? this->Size * std::sqrt(square / inside) : NAN);
    if (overlap < PoorOverlap)
    {
      report.Warn(Text("The fit is poor: only ", std::lround(100 * overlap),
        "% of the input lies on the target. If more should, check the units, ",
        this->Options.Search ? "" : "set Start to Search, ", "or choose a freer Model."));
    }
  }

private:
  /// Returns the score.
  double FitSurfaces(History& history) const
  {
    const bool smooth = this->Options.Motion.Kind == Model::Smooth;
    const double scale = std::cbrt(std::abs(history.Last().AffinePart().Determinant()));
    const SurfelPair scans(this->Device.Host(), this->Source, this->Target,
      { .Scale = scale, .Sites = FineSites, .Flat = this->Flat });
    const Cloud whole(this->Device, this->Target);
    const Gicp fit{ .Device = this->Device,
      .Source = *scans.Source,
      .Target = *scans.Target,
      .Flat = this->Flat,
      .Robust = this->Options.RejectOutliers,
      .Precise = !smooth,
      .Whole = &this->Target.Positions,
      .WholeCloud = &whole };
    fit.Run(this->Options.Motion, { &history },
      { .Iterations = std::min(this->Options.MaximumIterations, smooth ? SmoothSteps : INT_MAX),
        .Tolerance = (smooth ? SmoothTolerance : FineTolerance) *
          std::min(scans.Target->Spacing, CoarsestSpacing),
        .MostSites = smooth ? SmoothSites : SIZE_MAX });
    history.Converged =
      history.Converged || (smooth && this->Options.MaximumIterations >= SmoothSteps);
    return fit.Scores({ &history }, ScoreSlack)[0];
  }

  /// Nearest points cannot follow a large deformation, and transport cannot leave out what does not
  /// overlap. So both are tried.
  History Deform(const GlobalRegistration& finder, History posed, Report& report) const
  {
    Context& host = this->Device.Host();
    const auto summary = [&](const Measure& cloud, int count)
    {
      return cloud.Size() <= static_cast<std::size_t>(count)
        ? cloud
        : EvenSamples(host, Strided(cloud, SummaryPoints), count, SummarySteps);
    };
    std::map<int, std::array<Measure, 2>> summaries;
    for (const int count : { CoarseStage.Samples, FineStage.Samples })
    {
      summaries[count] = { summary(this->Source, count), summary(this->Target, count) };
    }
    const auto transport = [&](const TransportStage& stage, History& history)
    {
      ModelOptions model = this->Options.Motion;
      model.Stiffness *= stage.Stiffer;
      const auto& [source, target] = summaries.at(stage.Samples);
      const LossFit fit{ .Device = this->Device,
        .Recipe = Sinkhorn({ .Blur = stage.Blur, .Tolerance = TransportMassError }),
        .Flat = this->Flat };
      return fit
        .Run(model, source, target, history,
          { .Iterations = TransportEvaluations, .Tolerance = TransportTolerance * stage.Blur })
        .Value;
    };

    // The pose that deforms least is the right one, which a rigid fit need not show.
    std::vector<History> rivals{ History(finder.Centered()), posed };
    const double costs[2] = { transport(RankingStage, rivals[0]),
      transport(RankingStage, rivals[1]) };
    History carried = rivals[costs[1] < PoseFavor * costs[0] ? 1 : 0];
    carried.Steps.resize(costs[1] < PoseFavor * costs[0] ? posed.Steps.size() : 1);
    host.Progress(0.1);
    transport(CoarseStage, carried);
    host.Progress(0.2);
    transport(FineStage, carried);
    host.Progress(0.6);

    if (this->Options.Motion.Kind == Model::Affine && this->Options.Search)
    {
      this->TryWhitened(posed);
    }
    const bool byTransport =
      this->FitSurfaces(carried) >= TransportFavor * this->FitSurfaces(posed);
    report.Set("Method", byTransport ? "Transport, then planes" : "Planes");
    return byTransport ? carried : posed;
  }

  /// Between whole clouds of unit covariance, an affine map is a rotation, which can be searched
  /// for.
  void TryWhitened(History& posed) const
  {
    const Transform from = Whitening(WithoutOutliers(this->Source));
    const Transform to = Whitening(WithoutOutliers(this->Target));
    const Measure x{ from(this->Source.Positions), this->Source.Weights };
    const Measure y{ to(this->Target.Positions), this->Target.Weights };
    const History turned = GlobalRegistration(
      this->Device, x, y, { .Flat = this->Flat, .Robust = this->Options.RejectOutliers })
                             .Best(true);
    History whitened(to.Inverse() * turned.Last().AffinePart() * from);
    if (WhitenedFavor * this->FitSurfaces(whitened) > this->FitSurfaces(posed))
    {
      posed = whitened;
    }
  }

  /// With no mass on what lies far beyond the rest from the other cloud.
  Measure Trimmed(const Measure& cloud, const Measure& placed, const Measure& other) const
  {
    const std::vector<double> gaps = Residuals(this->Device, placed, other, this->Options);
    const double spacing = PairsByIndex(this->Options)
      ? CoarsestSpacing
      : Surfels(Strided(other, StatisticsPoints), { .Flat = this->Flat }).Spacing;
    const double reach = std::max(
      TrimSpacings * spacing, TrimFactor * WeightedPercentile(gaps, cloud.Weights, TrimPercentile));
    Measure kept = cloud;
    for (std::size_t i = 0; i < gaps.size(); ++i)
    {
      kept.Weights[i] *= gaps[i] <= reach ? 1 : 0;
    }
    return kept;
  }

  void UnderLoss(const ModelOptions& model, History& history, Report& report) const
  {
    const LossFit fit{ .Device = this->Device,
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only called if there is a loss.
      .Recipe = *this->Options.Loss,
      .Options = this->Options.Comparing,
      .Flat = this->Flat,
      .Scale = this->Size };
    const bool paired = PairsByIndex(this->Options);
    // Only a pose that has been fitted can tell outliers.
    bool fitted = this->Options.Search && !paired;
    std::vector<double> before;
    for (int round = 0; round < TrimRounds; ++round, fitted = true)
    {
      Measure source = this->Source;
      Measure target = this->Target;
      if (fitted && this->Options.RejectOutliers)
      {
        const Measure placed{ history.Last().Apply(this->Device, source.Positions),
          source.Weights };
        source = this->Trimmed(source, placed, this->Target);
        target = paired ? target : this->Trimmed(target, target, placed);
      }
      std::vector<double> weights = source.Weights;
      weights.insert(weights.end(), target.Weights.begin(), target.Weights.end());
      if (weights == before)
      {
        break;
      }
      before = std::move(weights);
      this->Device.Host().Progress(1.0 * round / TrimRounds);
      const Report last =
        fit
          .Run(model, source, target, history,
            { .Iterations = this->Options.MaximumIterations, .Tolerance = LossTolerance })
          .Details;
      report = { { { "Loss", last.Get<double>("Loss") },
                   { "LengthUnit", last.Get<double>("LengthUnit") }, { "Method", "Loss" } },
        last.Warnings };
    }
  }

  Backend& Device;
  const RegistrationOptions& Options;
  const Measure Source;
  const Measure Target;
  const NeighborSearch TargetSearch;
  const bool Flat;
  const double Size;
};
}

Registration Register(Backend& backend, const Measure& source, const Measure& target,
  const RegistrationOptions& options)
{
  Validate(source, "Input");
  Validate(target, "Target");
  RequirePositive("MaximumIterations", options.MaximumIterations);
  if (options.Motion.Kind == Model::Smooth)
  {
    RequirePositive("Width", options.Motion.Width);
    RequirePositive("Stiffness", options.Motion.Stiffness);
  }
  if (options.Loss && !options.Loss->HasVelocity)
  {
    throw InvalidInput("This Loss has no gradient, so it cannot move the input. Choose another.");
  }
  const bool paired = PairsByIndex(options);
  if (paired && source.Size() != target.Size())
  {
    throw InvalidInput("Paired needs as many points in Input as in Target, but they have ",
      source.Size(), " and ", target.Size(), ".");
  }

  const Measure x = paired ? source : Subset(source, Support(source));
  const Measure y = paired ? target : Subset(target, Support(target));
  const Measure core = WithoutOutliers(Strided(y, StatisticsPoints));
  const std::vector<double> center = Centroid(core);
  const double size =
    Extent(core) > 0 ? Extent(core) : (Extent(y) > 0 ? Extent(y) : (Extent(x) > 0 ? Extent(x) : 1));
  const Transform frame =
    Transform::Scaling(1 / size, { -center[0] / size, -center[1] / size, -center[2] / size });
  RegistrationOptions inFrame = options;
  inFrame.Motion.Width /= options.Comparing.LengthsAre == Lengths::Absolute ? size : 1;
  inFrame.Comparing.Size = Extent(y) > 0 ? Extent(y) : size;

  Registration result{ { Deformation() }, {} };
  result.Details.Set("Method", "Planes");
  const Registrar registrar(
    backend, { frame(x.Positions), x.Weights }, { frame(y.Positions), y.Weights }, inFrame, size);
  const History history = registrar.Run(result.Details);
  registrar.ReportOverlap(history.Last(), result.Details);
  for (const Deformation& step : history.Steps)
  {
    result.Steps.push_back(step.Outside(frame));
  }
  result.Details.Set("Converged", history.Converged ? 1 : 0);
  result.Details.Set("Iterations", static_cast<int>(history.Steps.size()));
  result.Details.Set("Device", backend.Name());
  if (!history.Converged)
  {
    result.Details.Warn(
      "The registration was still moving at its last iteration. Raise MaximumIterations.");
  }
  return result;
}

const Deformation& Registration::AtFrame(int frame, double time) const
{
  const auto last = static_cast<double>(this->Steps.size() - 1);
  return this->Steps[static_cast<std::size_t>(
    std::min(last, std::max<double>(frame, std::ceil(time * time * last))))];
}

std::vector<double> Residuals(
  Backend& backend, const Measure& moved, const Measure& target, const RegistrationOptions& options)
{
  if (!PairsByIndex(options))
  {
    return ClosestDistances(backend, moved, target);
  }
  std::vector<double> gaps(moved.Size());
  for (std::size_t i = 0; i < gaps.size(); ++i)
  {
    gaps[i] = std::sqrt(SquaredDistance(moved.Positions[i], target.Positions[i], 3));
  }
  return gaps;
}
}
