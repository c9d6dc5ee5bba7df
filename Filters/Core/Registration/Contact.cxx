// SPDX-License-Identifier: BSD-3-Clause
#include "Registration/Contact.h"

#include "Base/Statistics.h"

#include <Eigen/Eigenvalues>

namespace monge
{
namespace
{
// Lengths are in sizes of the smaller scan.

/// Scanners bend what they see by about this much, however little noise they have.
constexpr double Distortion = 1.5e-3;
/// A site that is farther from the other scan may be on another wall, and says nothing.
constexpr double Band = 0.04;
/// In spacings: a site lies beside a surface if its partner is this far along it, and a thick site
/// whose neighbors reach this far is a stray.
constexpr double RimSpacings = 2;
constexpr double StrayRadius = 3;
/// Thicker sites have no surface.
constexpr double ThickSite = 0.3;
/// In units of the noise: a neighborhood's mean gap past this is no chance.
constexpr double PartingNoise = 1.2;
/// A pose is sound from this agreement on, if so many sites and such a share agree. A scan of a
/// closed mesh has nowhere else to lie, so more of it must.
constexpr double SoundAgreement = 0.8;
constexpr double SoundSites = 40;
constexpr double SoundShare = 0.07;
constexpr double SoundShareOnClosed = 0.4;
/// In the merit, the agreement counts to this power.
constexpr int Severity = 6;
/// A site tells two poses apart if its gaps differ by a factor, so much noise, and a length.
constexpr double TellingFactor = 3;
constexpr double TellingNoise = 4;
constexpr double TellingGap = 2e-4;
/// A site that hovers higher over an open scan may be on the far wall, which that has not seen.
constexpr double FeatureHeight = 0.1;
/// Standard deviations of the sign test, and sites on top of those.
constexpr double Significance = 3.5;
constexpr double TellingSites = 3;
/// In spacings: points this near are one.
constexpr double Coincidence = 0.02;
/// A motion is free if under this share of its mean square is across the surface, plus so many
/// standard errors of that share.
constexpr double FreeShare = 3e-4;
constexpr double FreeErrors = 3;
/// Of free motions, one with a smaller share of turning is a shift.
constexpr double LeastTurn = 0.1;

using Twist = Eigen::Matrix<double, 6, 6>;

Eigen::Matrix<double, 3, 6> TwistJacobian(const Vector3& arm)
{
  return (Eigen::Matrix<double, 3, 6>() << -Skew(arm), Matrix3::Identity()).finished();
}
}

Contact::Side Contact::Look(
  const PartnerSearch& from, const PartnerSearch& to, const Transform& pose, double magnifier) const
{
  const Surfels& sites = from.Sites;
  const std::size_t count = sites.Size();
  Side side{ to(pose(sites.Sites.Positions)), std::vector<double>(count),
    std::vector<State>(count) };
  const Matrix3 linear = Linear(pose);
  const bool solid = to.Kind() == CloudKind::Solid;
  std::vector<Vector3> gaps(count);
  std::vector<bool> near(count);
  for (std::size_t i = 0; i < count; ++i)
  {
    const Partner& partner = side.Partners[i];
    const Vector3 direction = Carried(sites.Kind, At(sites.Sites.Normals, i), linear.data());
    gaps[i] = magnifier * to.AcrossBoth(partner, sites.Kind, direction) * partner.Offset;
    side.Gaps[i] = gaps[i].norm();
    const double band =
      std::max(Band * this->Unit, to.OnFaces ? 0 : magnifier * to.Sites.Radii[partner.Site]);
    const double thickness =
      sites.Kind == CloudKind::Solid ? 0 : std::max(sites.Thickness[i], partner.Thickness);
    // A stray point of the other scan may hide its rim.
    const double along = (magnifier * partner.Offset - gaps[i]).norm();
    const bool beside = !to.OnFaces && side.Gaps[i] > Distortion * this->Unit &&
      (along > std::max(side.Gaps[i], magnifier * RimSpacings * to.Sites.Spacing) ||
        (partner.Thickness > ThickSite &&
          to.Sites.Radii[partner.Site] > StrayRadius * to.Sites.Spacing));
    // A solid has no rim to tell by, so it is found only if it is whole.
    side.States[i] = solid        ? State::Agrees
      : partner.PastRim || beside ? State::Outside
      : side.Gaps[i] > band       ? State::Far
      : thickness > ThickSite     ? State::Uncertain
                                  : State::Agrees;
    near[i] = side.States[i] == State::Agrees;
  }
  const std::vector<Vector3> means = LocalMeans(sites, gaps, near);
  std::vector<double> scatter(count);
  for (std::size_t i = 0; i < count; ++i)
  {
    scatter[i] = (gaps[i] - means[i]).squaredNorm();
  }
  const std::vector<double> noise = LocalMeans(sites, scatter, near);
  for (std::size_t i = 0; i < count; ++i)
  {
    if (near[i] && means[i].norm() > Distortion * this->Unit + PartingNoise * std::sqrt(noise[i]))
    {
      side.States[i] = State::Parts;
    }
  }
  return side;
}

Contact::Contact(const PartnerSearch& source, const PartnerSearch& target, const Transform& pose)
  : Scans{ &source, &target }
  , Pose(pose)
  , Judges(target.OnFaces && !source.Of.Faces ? 1 : 2)
{
  const double scale = ScaleOf(pose);
  this->Unit = std::min(scale * Extent(source.Sites.Sites), Extent(target.Sites.Sites));
  this->Sides[0] = this->Look(source, target, pose, 1);
  this->Sides[1] = this->Look(target, source, pose.Inverse(), scale);

  double agreeing[2] = {};
  double parting = 0;
  double square = 0;
  for (int s = 0; s < this->Judges; ++s)
  {
    const Side& side = this->Sides[s];
    double judged = 1e-300;
    for (std::size_t i = 0; i < side.States.size(); ++i)
    {
      const State state = side.States[i];
      agreeing[s] += state == State::Agrees ? 1 : 0;
      square += state == State::Agrees ? Square(side.Gaps[i]) : 0;
      const Surfels& sites = this->Scans[s]->Sites;
      const bool stray = sites.Kind != CloudKind::Solid && sites.Thickness[i] > ThickSite;
      judged += state == State::Agrees || (state != State::Uncertain && !stray) ? 1 : 0;
      // A wall that only one scan has seen may stand on one that both have.
      const bool explained = this->Judges == 2 && target.Kind() != CloudKind::Solid &&
        this->Sides[1 - s].States[side.Partners[i].Site] == State::Agrees &&
        side.Gaps[i] > TellingFactor * this->Sides[1 - s].Gaps[side.Partners[i].Site];
      parting += state == State::Parts && !explained ? 1 : 0;
    }
    this->Shared = std::max(this->Shared, agreeing[s] / judged);
  }
  const double total = agreeing[0] + agreeing[1];
  this->Agreeing = this->Judges == 1 ? total : std::min(agreeing[0], agreeing[1]);
  this->Agreement = total > 0 ? total / (total + parting) : 0;
  this->Noise = total > 0 ? std::sqrt(square / total) : 0;
  const auto coincides = [&](const Partner& partner)
  { return !target.Of.Faces && partner.Offset.norm() < Coincidence * target.Sites.Spacing; };
  this->Coinciding =
    static_cast<double>(std::ranges::count_if(this->Sides[0].Partners, coincides)) /
    static_cast<double>(source.Sites.Size());
}

bool Contact::IsSound() const
{
  const auto fewest =
    static_cast<double>(std::min(this->Scans[0]->Sites.Size(), this->Scans[1]->Sites.Size()));
  const bool closed = this->Scans[0]->Of.Closed || this->Scans[1]->Of.Closed;
  return this->Agreement >= SoundAgreement &&
    this->Shared >= (closed ? SoundShareOnClosed : SoundShare) &&
    (this->Agreeing >= SoundSites || (this->Coinciding > 0.5 && this->Agreeing >= fewest / 2));
}

double Contact::Merit() const
{
  return (this->Shared + this->Coinciding) * std::pow(this->Agreement, Severity);
}

bool Contact::Refutes(const Contact& other) const
{
  const double noise = std::min(this->Noise, other.Noise);
  const auto tells = [&](const Side& good, const Side& bad, std::size_t i, double reach)
  {
    return (good.States[i] == State::Agrees || good.States[i] == State::Uncertain) &&
      bad.States[i] != State::Outside && bad.Gaps[i] < reach &&
      bad.Gaps[i] > TellingFactor * good.Gaps[i] + TellingNoise * noise + TellingGap * this->Unit;
  };
  bool refutes = this->Coinciding > 2 * other.Coinciding + SoundShare;
  for (int s = 0; s < this->Judges; ++s)
  {
    const double reach = this->Scans[1 - s]->Of.Closed ? HUGE_VAL : FeatureHeight * this->Unit;
    double wins = 0;
    double losses = 0;
    for (std::size_t i = 0; i < this->Sides[s].Gaps.size(); ++i)
    {
      wins += tells(this->Sides[s], other.Sides[s], i, reach) ? 1 : 0;
      losses += tells(other.Sides[s], this->Sides[s], i, reach) ? 1 : 0;
    }
    const double chance = Significance * std::sqrt(wins + losses) + TellingSites;
    if (losses - wins > chance)
    {
      return false;
    }
    refutes = refutes || wins - losses > chance;
  }
  return refutes;
}

std::vector<int> Contact::Unexplained(int side) const
{
  std::vector<int> sites;
  const std::vector<State>& states = this->Sides[side].States;
  for (int i = 0; i < std::ssize(states); ++i)
  {
    if ((states[i] == State::Parts || states[i] == State::Far) &&
      this->Scans[side]->Sites.Thickness[i] <= ThickSite)
    {
      sites.push_back(i);
    }
  }
  return sites;
}

Verdict Contact::Judge() const
{
  return { this->IsSound(), this->Agreement, this->Shared, this->Leaves() };
}

Freedom Contact::Leaves() const
{
  const Surfels& sites = this->Scans[0]->Sites;
  const Side& side = this->Sides[0];
  const CloudKind kind = this->Scans[1]->Kind();
  const Points moved = this->Pose(sites.Sites.Positions);
  const Vector3 center(Centroid({ moved, sites.Sites.Weights }).data());
  const Matrix3 linear = Linear(this->Pose);
  // The two scans' normals have errors of their own, so their product has no bias, as a square has.
  Twist held = Twist::Zero();
  Twist met = Twist::Zero();
  Twist all = Twist::Zero();
  double count = 0;
  double doubt = 0;
  for (std::size_t i = 0; i < sites.Size(); ++i)
  {
    const Eigen::Matrix<double, 3, 6> jacobian = TwistJacobian(At(moved, i) - center);
    const Twist square = jacobian.transpose().lazyProduct(jacobian);
    all += square / static_cast<double>(sites.Size());
    if (side.States[i] == State::Agrees)
    {
      const Vector3 own = Carried(sites.Kind, At(sites.Sites.Normals, i), linear.data());
      const Matrix3 product = Across(kind, side.Partners[i].Direction) * Across(sites.Kind, own);
      held += jacobian.transpose().lazyProduct(product * jacobian);
      met += square;
      doubt += kind == CloudKind::Solid
        ? 0
        : Square(std::max(sites.Thickness[i], side.Partners[i].Thickness));
      ++count;
    }
  }
  if (count == 0)
  {
    return {};
  }
  held = (held + held.transpose()).eval() / (2 * count);
  met = met / count + 1e-12 * Twist::Identity();
  // A drawing turns about z, and shifts along x and y.
  const std::vector<int> axes =
    this->Scans[0]->Of.Flat ? std::vector{ 2, 3, 4 } : std::vector{ 0, 1, 2, 3, 4, 5 };
  const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> solver(
    held(axes, axes), met(axes, axes));
  Eigen::MatrixXd motions = Eigen::MatrixXd::Zero(6, std::ssize(axes));
  motions(axes, Eigen::indexing::all) = solver.eigenvectors();
  const Eigen::VectorXd& shares = solver.eigenvalues();
  const double least = FreeShare + FreeErrors * std::sqrt(doubt) / count / 4;
  const Eigen::Index loose = (shares.array() < least).count();

  Freedom freedom{ .Weakest = shares[0] };
  for (Eigen::Index k = loose; k < shares.size(); ++k)
  {
    freedom.Uncertainty += motions.col(k).dot(all * motions.col(k)) / shares[k];
  }
  freedom.Uncertainty = this->Noise * std::sqrt(freedom.Uncertainty / count);
  if (loose > 0)
  {
    // Any mix of free motions is free. These mixes turn the most, or not at all.
    const Eigen::MatrixXd turns = motions.topLeftCorner(3, loose);
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> mixes(turns.transpose() * turns);
    for (Eigen::Index k = 0; k < loose; ++k)
    {
      const Eigen::VectorXd twist = motions.leftCols(loose) * mixes.eigenvectors().col(k);
      const bool turning = twist.head(3).norm() * this->Unit > LeastTurn;
      freedom.Motions.push_back({ turning, twist.segment<3>(turning ? 0 : 3).normalized() });
    }
  }
  return freedom;
}
}
