// SPDX-License-Identifier: BSD-3-Clause
#include "Registration/PoseFinder.h"

#include "Parcel.h"
#include "Registration/PairVoting.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
constexpr int CoarseSites = 450;
constexpr int MiddleSites = 2000;
constexpr std::size_t VotedPoses = 24;

/// For a trail of affine steps.
void Carry(Trail& trail, Parcel& parcel)
{
  std::vector<Transform> steps(trail.Steps.size());
  std::transform(
    trail.Steps.begin(), trail.Steps.end(), steps.begin(), std::mem_fn(&Deformation::AffinePart));
  parcel(steps, trail.Converged);
  trail.Steps = std::vector<Deformation>(steps.begin(), steps.end());
}

Measure Scaled(const Measure& cloud, double scale)
{
  return { Transform::Scaling(scale)(cloud.Positions), cloud.Weights };
}
}

ScanPair::ScanPair(Context& context, const Measure& source, const Measure& target, double scale,
  int sites, bool flat, bool dropStrays)
{
  // The source may cover much more or less than the target, but both need cells of one width.
  double cells[2];
  context.ParallelFor(2, 1,
    [&](std::size_t k, std::size_t /*end*/)
    {
      cells[k] = k == 0
        ? Scan::CellFor(Scaled(Strided(source, std::size_t{ 8 } * sites), scale), sites)
        : Scan::CellFor(target, sites);
    });
  const double cell = std::max(std::sqrt(cells[0] * cells[1]), std::max(cells[0], cells[1]) / 1.5);
  context.ParallelFor(2, 1,
    [&](std::size_t k, std::size_t /*end*/)
    {
      (k == 0 ? this->Source : this->Target) = std::make_unique<Scan>(
        k == 0 ? source : target, k == 0 ? cell / scale : cell, flat, dropStrays);
    });
}

PoseFinder::PoseFinder(Context& context, const Measure& source, const Measure& target, bool flat,
  bool robust, bool scales)
  : Host(context)
  , Source(Strided(source, std::size_t{ 20 } * MiddleSites))
  , Target(Strided(target, std::size_t{ 20 } * MiddleSites))
  , Flat(flat)
  , Robust(robust)
  , Scales(scales)
{
  double sizes[2];
  Vector3 centers[2];
  context.ParallelFor(2, 1,
    [&](std::size_t k, std::size_t /*end*/)
    {
      const Measure core = WithoutStrays(k == 0 ? this->Source : this->Target);
      sizes[k] = Extent(core);
      centers[k] = Vector3(Centroid(core).data());
    });
  this->SizeRatio = scales && sizes[0] > 0 && sizes[1] > 0 ? sizes[1] / sizes[0] : 1;
  this->Centering =
    MakeTransform(this->SizeRatio * Matrix3::Identity(), centers[1] - this->SizeRatio * centers[0]);
}

std::vector<Transform> PoseFinder::Starts(bool search, const ScanPair& coarse) const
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
  const auto axesOf = [](const Scan& scan)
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
  constexpr int flatTurns = 24;
  for (int k = 0; this->Flat && k < flatTurns; ++k)
  {
    add(RotationOf(2 * M_PI * k / flatTurns * Vector3::UnitZ()));
  }
  for (const Matrix3& start : AxisStarts(false))
  {
    const Matrix3 rotation = to * start * from.transpose();
    if (!this->Flat || rotation(2, 2) > 0.999)
    {
      add(this->Flat ? RotationOf(std::atan2(rotation(1, 0), rotation(0, 0)) * Vector3::UnitZ())
                     : rotation);
    }
  }

  // With a partial overlap the clouds' sizes say little of the scale, which may well be 1.
  for (const double scale : this->Scales
      ? std::vector{ 1.0, this->SizeRatio, 0.85 * this->SizeRatio, this->SizeRatio / 0.85 }
      : std::vector{ 1.0 })
  {
    if (std::abs(std::log(scale / this->SizeRatio)) > 1)
    {
      continue;
    }
    const Scan scaled(Scaled(coarse.Source->Sites, scale), 1e-9, this->Flat, false);
    for (const Transform& pose : VotePoses(this->Host, scaled, *coarse.Target, VotedPoses))
    {
      const Matrix3 rotation = Linear(pose);
      if (!this->Flat || rotation(2, 2) > 0.9)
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

Trail PoseFinder::Best(bool search) const
{
  struct Heat
  {
    bool Coarse;
    int Steps;
    std::size_t Sites;
    double Slack;
    std::size_t Survivors;
  };
  const Heat heats[] = { { true, 4, 96, 0.6, 16 }, { true, 12, 256, 0.25, 6 },
    { false, 15, 700, 0.1, 1 } };
  const ScanPair coarse(
    this->Host, this->Source, this->Target, this->SizeRatio, CoarseSites, this->Flat, this->Robust);
  const ScanPair middle(
    this->Host, this->Source, this->Target, this->SizeRatio, MiddleSites, this->Flat, false);
  const Vector3 center(Centroid(coarse.Source->Sites).data());

  struct Runner
  {
    Trail Path;
    double Favor; ///< The guesses win a tie.
    double Score = 0;
  };
  std::vector<Runner> field;
  for (const Transform& start : this->Starts(search, coarse))
  {
    field.push_back({ Trail(start), field.empty() ? 1.03 : (field.size() == 1 ? 1.02 : 1) });
  }
  for (const Heat& heat : heats)
  {
    const ScanPair& scans = heat.Coarse ? coarse : middle;
    const SurfaceFit fit{ *scans.Source, *scans.Target, this->Flat, this->Robust, !heat.Coarse };
    this->Host.SharedFor(
      field.size(), 1,
      [&](std::size_t k, std::size_t /*end*/)
      {
        // The scale is freed only once a pose is near, or a wrong one would shrink until it fits.
        fit.Run({ this->Scales && &heat != heats ? Model::Similarity : Model::Rigid },
          field[k].Path, heat.Steps, 0.02 * scans.Target->Spacing, heat.Sites);
        field[k].Score =
          field[k].Favor * fit.Score(field[k].Path.Last(), heat.Slack, 2 * heat.Sites);
      },
      [&](std::size_t k, std::size_t /*end*/, Parcel& parcel)
      {
        Carry(field[k].Path, parcel);
        parcel(field[k].Score);
      });
    std::stable_sort(field.begin(), field.end(),
      [](const Runner& a, const Runner& b) { return a.Score > b.Score; });
    std::vector<Runner> kept;
    for (Runner& runner : field)
    {
      const bool isNew = std::none_of(kept.begin(), kept.end(),
        [&](const Runner& other)
        {
          return other.Favor >= runner.Favor &&
            AreAlike(runner.Path.Last().AffinePart(), other.Path.Last().AffinePart(), center, 0.05);
        });
      if (isNew && (kept.size() < heat.Survivors || runner.Favor > 1))
      {
        kept.push_back(std::move(runner));
      }
    }
    field = std::move(kept);
  }
  return std::move(field[0].Path);
}
}
