// SPDX-License-Identifier: BSD-3-Clause
#include "Shapes/SoftMap.h"

#include <algorithm>

namespace monge
{
namespace
{
/// Marginals are soft: a cusp should go to a cusp even if the areas around the two differ.
constexpr float SquaredReach = 0.225F;
constexpr int BalancingSteps = 20;
/// Links under this share of a sample's strongest are dropped.
constexpr float Faint = 0.1F;

using Table = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic>;

/// A row for each sample, in a space where the cost is the squared distance.
Eigen::Matrix<float, Eigen::Dynamic, 12> Embed(const ShapeSamples& samples, const Matrix3& rotation)
{
  Eigen::Matrix<float, Eigen::Dynamic, 12> rows(samples.Sites.Size(), 12);
  for (Eigen::Index i = 0; i < rows.rows(); ++i)
  {
    const Eigen::Matrix3f v = samples.Vectors(i, rotation).cast<float>();
    const Eigen::Vector3f n = v.col(2);
    rows.row(i) << v.col(0).transpose(), v.col(1).transpose(), n.cwiseAbs2().transpose(),
      std::sqrt(2.0F) * Eigen::RowVector3f(n[0] * n[1], n[1] * n[2], n[2] * n[0]);
  }
  return rows;
}

/// Column j holds the costs to the second shape's sample j.
Table Costs(const ShapeSamples& first, const Matrix3& rotation, const ShapeSamples& second)
{
  const auto x = Embed(first, rotation);
  const auto y = Embed(second, Matrix3::Identity());
  Table costs = (x * (-2 * y).transpose()).array();
  costs.colwise() += x.rowwise().squaredNorm().array();
  costs.rowwise() += y.rowwise().squaredNorm().array().transpose();
  return costs;
}

Eigen::ArrayXf Weights(const ShapeSamples& samples)
{
  return Eigen::Map<const Eigen::ArrayXd>(
    samples.Sites.Weights.data(), static_cast<Eigen::Index>(samples.Sites.Size()))
    .cast<float>();
}

/// The potential at the columns that answers `f` at the rows.
Eigen::ArrayXf Answer(
  const Table& costs, const Eigen::ArrayXf& f, const Eigen::ArrayXf& weights, float eps)
{
  Eigen::ArrayXf g(costs.cols());
  for (Eigen::Index j = 0; j < costs.cols(); ++j)
  {
    const float top = (f - costs.col(j)).maxCoeff();
    g[j] = -top - eps * std::log((weights * ((f - costs.col(j) - top) / eps).max(-30).exp()).sum());
  }
  return g;
}
}

std::vector<Link> SoftMap(const PosedPair& fine, const PosedPair& coarse, const double* potential)
{
  const Eigen::ArrayXf a = Weights(fine.First);
  const Eigen::ArrayXf b = Weights(fine.Second);
  const auto eps = static_cast<float>(fine.SquaredBlur);
  const Eigen::ArrayXf weights = Weights(coarse.Second);
  Eigen::ArrayXf f = Answer(Costs(coarse.Second, coarse.Rotation.transpose(), fine.First),
    Eigen::Map<const Eigen::ArrayXd>(potential, weights.size()).cast<float>(), weights,
    static_cast<float>(coarse.SquaredBlur));

  // Every row and column gets an entry of 1, or the floor would make all its entries alike.
  Eigen::ArrayXf tops(b.size());
  Eigen::ArrayXf shortfalls = Eigen::ArrayXf::Constant(a.size(), -1e30F);
  Table plan = Costs(fine.First, fine.Rotation, fine.Second);
  for (Eigen::Index j = 0; j < plan.cols(); ++j)
  {
    tops[j] = (f - plan.col(j)).maxCoeff();
    plan.col(j) = f - plan.col(j) - tops[j];
    shortfalls = shortfalls.max(plan.col(j));
  }
  plan = ((plan.colwise() - shortfalls) / eps).max(-30).exp();
  f -= shortfalls;

  Eigen::VectorXf u = a;
  Eigen::VectorXf v;
  const float damping = SquaredReach / (SquaredReach + eps);
  const Eigen::ArrayXf rowTerms = a * (-f / (SquaredReach + eps)).min(20).max(-20).exp();
  const Eigen::ArrayXf columnTerms = b * (tops / (SquaredReach + eps)).min(20).max(-20).exp();
  for (int step = 0; step < BalancingSteps; ++step)
  {
    v = columnTerms * (-damping * (plan.matrix().transpose() * u).array().log()).exp();
    u = rowTerms * (-damping * (plan.matrix() * v).array().log()).exp();
  }
  plan = u.asDiagonal() * plan.matrix() * v.asDiagonal();

  Eigen::ArrayXf floors = Eigen::ArrayXf::Zero(a.size());
  for (Eigen::Index j = 0; j < plan.cols(); ++j)
  {
    floors = floors.max(Faint * plan.col(j));
  }
  std::vector<Link> links;
  std::vector<double> kept(a.size());
  for (int j = 0; j < plan.cols(); ++j)
  {
    const float strongest = plan.col(j).maxCoeff();
    for (int i = 0; i < plan.rows(); ++i)
    {
      if (plan(i, j) >= std::min(floors[i], strongest))
      {
        links.push_back({ i, j, plan(i, j), 0 });
        kept[i] += plan(i, j);
      }
    }
  }
  for (Link& link : links)
  {
    link.Weight *= std::sqrt(a[link.From] / b[link.To]) / kept[link.From];
  }
  return links;
}
}
