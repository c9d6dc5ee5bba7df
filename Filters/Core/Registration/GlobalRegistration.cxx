// SPDX-License-Identifier: BSD-3-Clause
#include "Registration/GlobalRegistration.h"

#include "Registration/PointPairFeatures.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
/// Sites for the votes and the first fits, whose cost is quadratic in them; and for the last
/// choice.
constexpr int CoarseSites = 450;
constexpr int MiddleSites = 2000;
/// The points that are read for each site: to make it, and to size its cell.
constexpr std::size_t PointsPerSite = 20;
constexpr std::size_t SizingPointsPerSite = 8;
/// The common cell is at most this many times finer than either cloud asks, which bounds the sites.
constexpr double MostRefinement = 1.5;
/// Starts from the votes at each scale, and turns of a drawing: 15 degrees apart, well within a
/// basin.
constexpr std::size_t VotedPoses = 24;
constexpr int FlatTurns = 24;
/// Cosines of the tilt up to which a start keeps a drawing's z up. A vote is only as good as its
/// bins.
constexpr double UprightAxes = 0.999;
constexpr double UprightVote = 0.9;
/// Votes survive a scale that is about 8% off, so the scales tried are this factor apart.
constexpr double ScaleStep = 0.85;
/// Factors on the scores of the pose as given and of the centered one, which win a tie.
constexpr double GivenFavor = 1.03;
constexpr double CenteredFavor = 1.02;
/// In spacings: a step that counts as none, when poses are only ranked.
constexpr double RankingTolerance = 0.02;
/// In radians: candidates this alike have fallen into one basin.
constexpr double SameBasin = 0.05;

/// Successive halving: each stage fits longer, on more sites, and scores more strictly.
struct Stage
{
  bool Coarse;
  /// The scale is freed only once a pose is near, or a wrong one would shrink until it fits.
  bool MayScale;
  int Steps;
  std::size_t Sites;
  double Slack; ///< In spacings, across the surface.
  std::size_t Survivors;
};
constexpr Stage Stages[] = {
  { .Coarse = true, .MayScale = false, .Steps = 4, .Sites = 96, .Slack = 0.6, .Survivors = 16 },
  { .Coarse = true, .MayScale = true, .Steps = 12, .Sites = 256, .Slack = 0.25, .Survivors = 6 },
  { .Coarse = false, .MayScale = true, .Steps = 15, .Sites = 700, .Slack = 0.1, .Survivors = 1 }
};

Measure Scaled(const Measure& cloud, double scale)
{
  return { Transform::Scaling(scale)(cloud.Positions), cloud.Weights };
}
}

SurfelPair::SurfelPair(
  Context& context, const Measure& source, const Measure& target, const Options& options)
{
  const double scale = options.Scale;
  const int sites = options.Sites;
  // The source may cover much more or less than the target, but both need cells of one width.
  double cells[2];
  context.ParallelFor(2, 1,
    [&](std::size_t k, std::size_t /*end*/)
    {
      cells[k] = k == 0
        ? Surfels::CellFor(Scaled(Strided(source, SizingPointsPerSite * sites), scale), sites)
        : Surfels::CellFor(target, sites);
    });
  const double cell =
    std::max(std::sqrt(cells[0] * cells[1]), std::max(cells[0], cells[1]) / MostRefinement);
  context.ParallelFor(2, 1,
    [&](std::size_t k, std::size_t /*end*/)
    {
      (k == 0 ? this->Source : this->Target) = std::make_unique<Surfels>(k == 0 ? source : target,
        SurfelOptions{ .Cell = k == 0 ? cell / scale : cell,
          .Flat = options.Flat,
          .DropOutliers = options.DropOutliers });
    });
}

GlobalRegistration::GlobalRegistration(
  Backend& backend, const Measure& source, const Measure& target, const PoseOptions& options)
  : Device(backend)
  , Host(backend.Host())
  , Source(Strided(source, PointsPerSite * MiddleSites))
  , Target(Strided(target, PointsPerSite * MiddleSites))
  , Flat(options.Flat)
  , Robust(options.Robust)
  , Scales(options.Scales)
{
  double sizes[2];
  Vector3 centers[2];
  this->Host.ParallelFor(2, 1,
    [&](std::size_t k, std::size_t /*end*/)
    {
      const Measure core = WithoutOutliers(k == 0 ? this->Source : this->Target);
      sizes[k] = Extent(core);
      centers[k] = Vector3(Centroid(core).data());
    });
  this->SizeRatio = options.Scales && sizes[0] > 0 && sizes[1] > 0 ? sizes[1] / sizes[0] : 1;
  this->Centering =
    MakeTransform(this->SizeRatio * Matrix3::Identity(), centers[1] - this->SizeRatio * centers[0]);
}

std::vector<Transform> GlobalRegistration::Starts(bool search, const SurfelPair& coarse) const
{
  std::vector<Transform> starts{
    Transform::Scaling(
      1, { 0, 0, this->Flat ? this->Target.Positions[0][2] - this->Source.Positions[0][2] : 0 }),
    this->Centered()
  };
  if (!search)
  {
    return starts;
  }
  const auto axesOf = [](const Surfels& scan)
  {
    const Matrix3 axes = PrincipalAxes(Covariance(scan.Sites)).Directions;
    return Matrix3(axes * axes.determinant());
  };
  const Matrix3 from = axesOf(*coarse.Source);
  const Matrix3 to = axesOf(*coarse.Target);
  const Vector3 centers[2] = { Vector3(Centroid(coarse.Source->Sites).data()),
    Vector3(Centroid(coarse.Target->Sites).data()) };
  const auto add = [&](const Matrix3& rotation)
  {
    starts.push_back(MakeTransform(
      this->SizeRatio * rotation, centers[1] - this->SizeRatio * rotation * centers[0]));
  };
  for (int k = 0; this->Flat && k < FlatTurns; ++k)
  {
    add(RotationOf(2 * M_PI * k / FlatTurns * Vector3::UnitZ()));
  }
  for (const Matrix3& start : AxisStarts(false))
  {
    const Matrix3 rotation = to * start * from.transpose();
    if (!this->Flat || rotation(2, 2) > UprightAxes)
    {
      add(this->Flat ? RotationOf(std::atan2(rotation(1, 0), rotation(0, 0)) * Vector3::UnitZ())
                     : rotation);
    }
  }

  // With a partial overlap the clouds' sizes say little of the scale, which may well be 1.
  for (const double scale : this->Scales
      ? std::vector{ 1.0, this->SizeRatio, ScaleStep * this->SizeRatio,
          this->SizeRatio / ScaleStep }
      : std::vector{ 1.0 })
  {
    if (std::abs(std::log(scale / this->SizeRatio)) > 1)
    {
      continue;
    }
    const Surfels scaled(Scaled(coarse.Source->Sites, scale), { .Flat = this->Flat });
    for (const Transform& pose :
      VoteByPointPairFeatures(this->Host, scaled, *coarse.Target, VotedPoses))
    {
      const Matrix3 rotation = Linear(pose);
      if (!this->Flat || rotation(2, 2) > UprightVote)
      {
        // A drawing's normals are in its plane, so its turns about them are whole or half.
        const Matrix3 upright =
          RotationOf(std::atan2(rotation(1, 0) - rotation(0, 1), rotation(0, 0) + rotation(1, 1)) *
            Vector3::UnitZ());
        const Vector3 center = scale * centers[0];
        Vector3 shift = rotation * center + Shift(pose) - upright * center;
        shift[2] = centers[1][2] - center[2];
        starts.push_back(
          (this->Flat ? MakeTransform(upright, shift) : pose) * Transform::Scaling(scale));
      }
    }
  }
  return starts;
}

History GlobalRegistration::Best(bool search) const
{
  const SurfelPair coarse(this->Host, this->Source, this->Target,
    { .Scale = this->SizeRatio,
      .Sites = CoarseSites,
      .Flat = this->Flat,
      .DropOutliers = this->Robust });
  const SurfelPair middle(this->Host, this->Source, this->Target,
    { .Scale = this->SizeRatio, .Sites = MiddleSites, .Flat = this->Flat });
  const Vector3 center(Centroid(coarse.Source->Sites).data());

  struct Candidate
  {
    History Path;
    double Favor;
    double Score = 0;
  };
  std::vector<Candidate> candidates;
  for (const Transform& start : this->Starts(search, coarse))
  {
    candidates.push_back({ History(start),
      candidates.empty() ? GivenFavor : (candidates.size() == 1 ? CenteredFavor : 1) });
  }
  for (const Stage& stage : Stages)
  {
    const SurfelPair& scans = stage.Coarse ? coarse : middle;
    const Gicp fit{ .Device = this->Device,
      .Source = *scans.Source,
      .Target = *scans.Target,
      .Flat = this->Flat,
      .Robust = this->Robust,
      .Precise = !stage.Coarse };
    std::vector<History*> paths(candidates.size());
    std::ranges::transform(
      candidates, paths.begin(), [](Candidate& candidate) { return &candidate.Path; });
    fit.Run({ .Kind = this->Scales && stage.MayScale ? Model::Similarity : Model::Rigid }, paths,
      { .Iterations = stage.Steps,
        .Tolerance = RankingTolerance * scans.Target->Spacing,
        .MostSites = stage.Sites });
    const std::vector<double> scores = fit.Scores(paths, stage.Slack, 2 * stage.Sites);
    for (std::size_t k = 0; k < candidates.size(); ++k)
    {
      candidates[k].Score = candidates[k].Favor * scores[k];
    }
    std::stable_sort(candidates.begin(), candidates.end(),
      [](const Candidate& a, const Candidate& b) { return a.Score > b.Score; });
    std::vector<Candidate> kept;
    for (Candidate& candidate : candidates)
    {
      const bool isNew = std::none_of(kept.begin(), kept.end(),
        [&](const Candidate& other)
        {
          return other.Favor >= candidate.Favor &&
            AreAlike(candidate.Path.Last().AffinePart(), other.Path.Last().AffinePart(), center,
              SameBasin);
        });
      if (isNew && (kept.size() < stage.Survivors || candidate.Favor > 1))
      {
        kept.push_back(std::move(candidate));
      }
    }
    candidates = std::move(kept);
  }
  return std::move(candidates[0].Path);
}
}
