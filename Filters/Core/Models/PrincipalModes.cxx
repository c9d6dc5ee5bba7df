// SPDX-License-Identifier: BSD-3-Clause
#include "Models/PrincipalModes.h"

#include "Base/Random.h"
#include "Models/Rows.h"

#include <numeric>

namespace monge
{
namespace
{
/// A Gram matrix resolves its eigenvalues down to this share of the largest.
constexpr double RankFloor = 1e-12;
constexpr Eigen::Index LeaveOneOutUpTo = 100;
constexpr Eigen::Index Folds = 10;
/// The mean over so many random shapes is within about 1%.
constexpr std::size_t RandomShapes = 1000;

/// The eigenvectors of a Gram matrix whose eigenvalues count, the largest first.
Eigensystem Leading(const SmallMatrix& gram, double least)
{
  const Eigensystem all = Diagonalize(gram);
  const Eigen::Index rank =
    (all.Values.array() > std::max(least, RankFloor * all.Values.maxCoeff())).count();
  return { all.Values.tail(rank).reverse(), all.Vectors.rightCols(rank).rowwise().reverse() };
}

/// The sums, over a fold's shapes, of their distances from the first modes of the other shapes.
Eigen::VectorXd LeftOutDistances(const SmallMatrix& scores, Eigen::Index fold, Eigen::Index folds)
{
  std::vector<Eigen::Index> rows[2];
  for (Eigen::Index s = 0; s < scores.rows(); ++s)
  {
    rows[s % folds == fold ? 1 : 0].push_back(s);
  }
  const Eigen::RowVectorXd mean = scores(rows[0], Eigen::indexing::all).colwise().mean();
  const SmallMatrix kept = scores(rows[0], Eigen::indexing::all).rowwise() - mean;
  const SmallMatrix left = scores(rows[1], Eigen::indexing::all).rowwise() - mean;
  const SmallMatrix along = Product(left, Leading(InnerProduct(kept, kept), 0).Vectors);
  Eigen::VectorXd squares = left.rowwise().squaredNorm();
  Eigen::VectorXd sums(scores.cols());
  for (Eigen::Index k = 0; k < sums.size(); ++k)
  {
    if (k < along.cols())
    {
      squares -= along.col(k).cwiseAbs2();
    }
    sums[k] = squares.cwiseMax(0).cwiseSqrt().sum();
  }
  return sums;
}

/// The distances of one random shape from its nearest, as it takes on one mode after the other.
Eigen::VectorXd NearestDistances(
  const Eigen::MatrixXd& scores, const std::vector<double>& variances, Random random)
{
  Eigen::VectorXd squares = scores.rowwise().squaredNorm();
  Eigen::VectorXd distances(scores.cols());
  for (Eigen::Index k = 0; k < distances.size(); ++k)
  {
    // Box and Muller's normal deviate.
    const double radius = std::sqrt(-2 * variances[k] * std::log(random.Uniform()));
    const double score = radius * std::cos(2 * M_PI * random.Uniform());
    squares.array() += score * (score - 2 * scores.col(k).array());
    distances[k] = std::sqrt(std::max(squares.minCoeff(), 0.0));
  }
  return distances;
}

/// The mean of `count` vectors' sums over `divisor`, in an order that no thread changes.
std::vector<double> Summed(Context& context, std::size_t count, double divisor,
  const std::function<Eigen::VectorXd(std::size_t)>& term)
{
  std::vector<Eigen::VectorXd> terms(count);
  context.ParallelFor(count, 1, [&](std::size_t k, std::size_t /*end*/) { terms[k] = term(k); });
  const Eigen::VectorXd sum = std::accumulate(terms.begin() + 1, terms.end(), terms[0]) / divisor;
  return { sum.begin(), sum.end() };
}
}

PrincipalModes PrincipalModes::Of(
  const Points& deviations, const std::vector<double>& weights, double least)
{
  const auto rows = RowsOf(deviations);
  const auto freedom = static_cast<double>(rows.rows() - 1);
  SmallMatrix gram = SmallMatrix::Zero(rows.rows(), rows.rows());
  gram.selfadjointView<Eigen::Lower>().rankUpdate(
    rows * ByCoordinate(weights).cwiseSqrt().asDiagonal());
  auto [values, vectors] = Leading(gram, freedom * least * least);
  PrincipalModes found;
  for (Eigen::Index k = 0; k < values.size(); ++k)
  {
    const double extreme = vectors.col(k).maxCoeff() + vectors.col(k).minCoeff();
    vectors.col(k) *= std::copysign(1 / std::sqrt(values[k]), extreme);
    found.Variances.push_back(values[k] / freedom);
  }
  found.Modes = PointsOf(InnerProduct(vectors, rows));
  return found;
}

Points PrincipalModes::Scores(const Points& deviations, const std::vector<double>& weights) const
{
  return this->Variances.empty()
    ? Points(deviations.Size(), 1)
    : PointsOf(Product(
        RowsOf(deviations) * ByCoordinate(weights).asDiagonal(), RowsOf(this->Modes).transpose()));
}

ModelMeasures MeasureModel(
  Context& context, const Points& scores, const std::vector<double>& variances)
{
  ModelMeasures measures{ .Compactness = variances };
  if (variances.empty())
  {
    return measures;
  }
  std::partial_sum(variances.begin(), variances.end(), measures.Compactness.begin());
  std::ranges::for_each(
    measures.Compactness, [total = measures.Compactness.back()](double& sum) { sum /= total; });

  // Folds are dealt in the order of the first score, so that the order of the files is of no
  // account.
  std::vector<int> order(scores.Size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int s) { return scores[s][0]; });
  const SmallMatrix rows = RowsOf(Subset(scores, order));
  const Eigen::Index folds = rows.rows() <= LeaveOneOutUpTo ? rows.rows() : Folds;
  measures.Generalization = Summed(context, folds, static_cast<double>(rows.rows()),
    [&](std::size_t fold)
    { return LeftOutDistances(rows, static_cast<Eigen::Index>(fold), folds); });
  const Eigen::MatrixXd columns = rows;
  measures.Specificity = Summed(context, RandomShapes, RandomShapes,
    [&](std::size_t k) { return NearestDistances(columns, variances, Random(k)); });
  return measures;
}
}
