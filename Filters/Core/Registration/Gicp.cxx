// SPDX-License-Identifier: BSD-3-Clause
#include "Registration/Gicp.h"

#include "Base/Statistics.h"

#include "Registration/TransformModel.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
/// The variance that is added across the planes, over that along them. More widens the basin.
constexpr double PreciseSoftness = 0.004;
constexpr double RoughSoftness = 0.02;
/// In the target's spacings: a site this near has a true partner, and is never an outlier.
constexpr double NearSpacings = 2;
/// Robust scales are taken where this share of the sites lie, so that the overlap may be that
/// small.
constexpr double InlierShare = 0.35;
/// Before the first step, the stride to come is the gap of this share of the sites.
constexpr double FirstStrideShare = 0.8;
/// Factors on squared lengths. Weights end at four times the inliers' gap or the last step, and the
/// pull along the surface at twice the gap.
constexpr double OutlierFactor = 16;
constexpr double RimFactor = 4;
/// The share of that pull that a site past the rim loses. The rest keeps its metric definite.
constexpr double RimCut = 0.999;
/// A squared length that counts as none, for clouds that coincide.
constexpr double LeastSquare = 1e-24;

std::vector<int> EveryFew(std::size_t size, std::size_t most)
{
  std::vector<int> ids(std::min(size, most));
  for (std::size_t k = 0; k < ids.size(); ++k)
  {
    ids[k] = static_cast<int>(k * size / ids.size());
  }
  return ids;
}

/// A covariance of the source, turned with it.
Matrix3 TurnedCovariance(const Surfels& scan, int i, const double* jacobian)
{
  const Eigen::Map<const Matrix3> j(jacobian);
  const Vector3 n = At(scan.Sites.Normals, i);
  const Vector3 normal = (n[0] * j.col(1).cross(j.col(2)) + n[1] * j.col(2).cross(j.col(0)) +
    n[2] * j.col(0).cross(j.col(1)))
                           .normalized();
  return Matrix3::Identity() - (1 - scan.Thickness[i]) * normal * normal.transpose();
}

/// Some of the source's sites, as one history has moved them.
struct Placement
{
  History* Path;
  Measure Moved;
  Points Jacobians;
  double Last = HUGE_VAL; ///< The length of its last step.
};

std::vector<Placement> Place(
  const Gicp& fit, const std::vector<History*>& histories, const std::vector<int>& ids)
{
  const Measure sites = Normalized(Subset(fit.Source.Sites, ids));
  std::vector<Placement> placements;
  for (History* history : histories)
  {
    Placement& placement = placements.emplace_back(Placement{ history });
    placement.Moved = { history->Last().Apply(fit.Device, sites.Positions, &placement.Jacobians),
      sites.Weights };
  }
  return placements;
}

/// The points of all, one placement after the other.
Points Joined(const std::vector<Placement>& placements)
{
  Points all;
  for (const Placement& placement : placements)
  {
    all.Values.insert(all.Values.end(), placement.Moved.Positions.Values.begin(),
      placement.Moved.Positions.Values.end());
  }
  return all;
}

/// A fit that has run away has no nearest point, and gets any.
Neighbors NearestTo(Points points, const Cloud& cloud)
{
  std::ranges::replace_if(
    points.Values, [](double x) { return !IsUsable(&x, 1); }, 0);
  Backend& device = cloud.Device;
  return FindNearest(device, Cloud(device, Uniform(device, device.Share(points.Values), 3)), cloud);
}

/// Where each of a placement's sites should go, and the site of the target that gives the plane
/// there.
struct Partners
{
  const double* Positions;
  const int* Sites;
};

void Step(const Gicp& fit, const ModelOptions& model, const std::vector<int>& ids,
  const Partners& partners, Placement& placement)
{
  auto& [history, moved, jacobians, last] = placement;
  const std::size_t count = ids.size();
  Points goals(count, 3);
  Points metrics(count, 9);
  std::vector<double> gaps(count);
  std::vector<double> misfits(count);
  const double softness = fit.Precise ? PreciseSoftness : RoughSoftness;
  const double nearSquare = std::pow(NearSpacings * fit.Target.Spacing, 2);
  fit.Device.Host().ParallelFor(count, 1024,
    [&](std::size_t begin, std::size_t end)
    {
      for (std::size_t k = begin; k < end; ++k)
      {
        const int site = partners.Sites[k];
        At(goals, k) = Vector3(partners.Positions + 3 * k) - At(placement.Moved.Positions, k);

        // The thinness is taken out, so that a site on a plane has a metric of about 1 across
        // it.
        Eigen::Map<Matrix3> metric(metrics[k]);
        metric = softness *
          (fit.Target.Covariance(site) +
            TurnedCovariance(fit.Source, ids[k], placement.Jacobians[k]) +
            softness * Matrix3::Identity())
            .inverse();
        gaps[k] = At(goals, k).squaredNorm();
        misfits[k] = At(goals, k).dot(metric * At(goals, k));
      }
    });
  // Tukey's weights on the distance, and Cauchy's on the misfit, at scales that a third of the
  // sites meet. They tighten only as the steps shrink, so that the sites that pull most are not
  // lost.
  const double stride = std::isfinite(last) ? last * last : Quantile(gaps, FirstStrideShare);
  const double reach =
    std::max({ OutlierFactor * Quantile(gaps, InlierShare), nearSquare, OutlierFactor * stride });
  const double scale = OutlierFactor * Quantile(misfits, InlierShare) + stride + LeastSquare;
  const double rim = RimFactor * Quantile(gaps, InlierShare) + OutlierFactor * stride + LeastSquare;
  double total = 1e-300;
  for (std::size_t k = 0; k < count; ++k)
  {
    const double trust =
      fit.Robust ? std::pow(std::max(1 - gaps[k] / reach, 0.0), 2) / (1 + misfits[k] / scale) : 1;
    Eigen::Map<Matrix3> metric(metrics[k]);
    if (fit.Precise && fit.Robust)
    {
      // Sites past the target's rim all pull one way along it, so only near ones may pull so.
      metric.diagonal().array() -=
        softness / (2 + softness) * RimCut * (1 - std::pow(std::max(1 - gaps[k] / rim, 0.0), 2));
    }
    metric *= trust * moved.Weights[k];
    total += metric.trace();
  }

  const auto motion = MakeModel(model, moved, fit.Flat);
  TransformModel::Parameters p = motion->Solve(goals, metrics, total);
  const Layer layer = motion->InvertibleLayer(fit.Device, p);
  history->Steps.push_back(history->Last().Then(layer));
  moved.Positions = layer.Apply(fit.Device, moved.Positions, &jacobians);
  last = p.norm();
}

/// See Gicp::Scores.
double ScoreOf(const Gicp& fit, const std::vector<int>& ids, const Placement& placement,
  const int* sites, double slack)
{
  const Points& moved = placement.Moved.Positions;
  const double spacing = fit.Target.Spacing;
  std::vector<double> covered(fit.Target.Sites.Size());
  double total = 0;
  for (std::size_t k = 0; k < ids.size(); ++k)
  {
    const int site = sites[k];
    const Vector3 gap = At(fit.Target.Sites.Positions, site) - At(moved, k);
    const Matrix3 across = Matrix3::Identity() - fit.Target.Covariance(site);
    const double tilt =
      (fit.Target.Covariance(site) - TurnedCovariance(fit.Source, ids[k], placement.Jacobians[k]))
        .squaredNorm();
    const double match = std::exp(
      -(gap.squaredNorm() / 2 + gap.dot(across * gap) / (slack * slack)) / (spacing * spacing) -
      tilt);
    covered[site] = std::max(covered[site], match);
    total += match;
  }

  // A source that has shrunk onto a patch lies on the target, but covers little of it.
  const double cover = std::accumulate(covered.begin(), covered.end(), 0.0);
  return std::sqrt(total / static_cast<double>(ids.size()) * cover /
    static_cast<double>(std::min(ids.size(), covered.size())));
}
}

void Gicp::Run(
  const ModelOptions& model, const std::vector<History*>& histories, const FitLimits& limits) const
{
  const std::vector<int> ids = EveryFew(this->Source.Sites.Size(), limits.MostSites);
  const Cloud target(this->Device, this->Target.Sites);
  std::vector<Placement> open = Place(*this, histories, ids);
  std::ranges::for_each(histories, [](History* history) { history->Converged = false; });
  for (int step = 0; step < limits.Iterations && !open.empty(); ++step)
  {
    const Points moved = Joined(open);
    const Neighbors sites = NearestTo(moved, target);
    Points partners = Subset(this->Target.Sites.Positions, sites.Indices);

    // From afar, a site is as good as the nearest of all points, and far quicker to find.
    std::vector<int> near;
    for (int k = 0; this->Whole != nullptr && k < static_cast<int>(moved.Size()); ++k)
    {
      if (sites.SquaredDistances[k] < Square(NearSpacings * this->Target.Spacing))
      {
        near.push_back(k);
      }
    }
    const std::vector<int> points =
      near.empty() ? near : NearestTo(Subset(moved, near), *this->WholeCloud).Indices;
    for (std::size_t k = 0; k < near.size(); ++k)
    {
      At(partners, near[k]) = At(*this->Whole, points[k]);
    }

    this->Device.Host().ParallelFor(open.size(), 1,
      [&](std::size_t k, std::size_t /*end*/)
      {
        Step(
          *this, model, ids, { partners[k * ids.size()], &sites.Indices[k * ids.size()] }, open[k]);
        open[k].Path->Converged = open[k].Last < limits.Tolerance;
      });
    std::erase_if(open, [](const Placement& placement) { return placement.Path->Converged; });
  }
}

std::vector<double> Gicp::Scores(
  const std::vector<History*>& histories, double slack, std::size_t most) const
{
  const std::vector<int> ids = EveryFew(this->Source.Sites.Size(), most);
  const std::vector<Placement> placements = Place(*this, histories, ids);
  const Neighbors sites = NearestTo(Joined(placements), Cloud(this->Device, this->Target.Sites));
  std::vector<double> scores(placements.size());
  this->Device.Host().ParallelFor(scores.size(), 1,
    [&](std::size_t k, std::size_t /*end*/)
    { scores[k] = ScoreOf(*this, ids, placements[k], &sites.Indices[k * ids.size()], slack); });
  return scores;
}
}
