// SPDX-License-Identifier: BSD-3-Clause
#include "Models/PermutationTest.h"

#include "Base/Error.h"
#include "Base/Random.h"
#include "Models/Rows.h"

#include <numeric>
#include <set>

namespace monge
{
namespace
{
constexpr int MostPermutations = 1000000;
/// Permutations in one matrix product.
constexpr std::size_t Batch = 16;
/// A column that keeps under this share of its length says nothing that those before it do not.
constexpr double Collinear = 1e-8;
/// A permutation that only renames the groups ties with the data, up to rounding.
constexpr double Tie = 1e-9;
/// Of the total sum of squares: what rounding leaves at a vertex that does not vary.
constexpr double Rounding = 1e-13;

/// An orthonormal basis of the design, as rows, built one factor after the other.
class Design
{
public:
  explicit Design(std::vector<int> specimens)
    : Basis(0, std::ssize(specimens))
    , Specimens(std::move(specimens))
  {
    this->Add(Eigen::RowVectorXd::Ones(this->Basis.cols()));
  }

  void Add(const Factor& factor)
  {
    const Eigen::RowVectorXd values = Eigen::Map<const Eigen::RowVectorXd>(
      factor.Values.data(), std::ssize(factor.Values))(this->Specimens);
    if (!factor.IsGroups)
    {
      return this->Add(Eigen::RowVectorXd(values.array() - values[0]));
    }
    const std::set<double> codes(values.begin(), values.end());
    for (auto code = std::next(codes.begin()); code != codes.end(); ++code)
    {
      this->Add(Eigen::RowVectorXd((values.array() == *code).cast<double>()));
    }
  }

  SmallMatrix Basis;
  double LastLength = 1; ///< Of the last column, less what the others hold of it.
  const std::vector<int> Specimens;

private:
  void Add(Eigen::RowVectorXd column)
  {
    const double length = column.norm();
    for (int pass = 0; pass < 2; ++pass)
    {
      column -= (column * this->Basis.transpose()) * this->Basis;
    }
    if (column.norm() > Collinear * length)
    {
      this->LastLength = column.norm();
      this->Basis.conservativeResize(this->Basis.rows() + 1, Eigen::NoChange);
      this->Basis.bottomRows(1) = column / this->LastLength;
    }
  }
};

/// The sums of squares of some rows, by vertex.
template <class Rows>
Eigen::ArrayXd ByVertex(const Rows& rows)
{
  const Eigen::RowVectorXd squares = rows.colwise().squaredNorm();
  return squares.reshaped(3, squares.size() / 3).colwise().sum();
}

/// The effect's sum of squares over the residuals', for all vertices and for each.
struct Ratios
{
  double Overall;
  Eigen::ArrayXd Local;
};

std::vector<int> Shuffled(Eigen::Index count, Random random)
{
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t k = order.size(); k > 1; --k)
  {
    std::swap(
      order[k - 1], order[static_cast<std::size_t>(random.Uniform() * static_cast<double>(k))]);
  }
  return order;
}

double PValue(const std::vector<double>& sorted, double observed)
{
  const auto larger = sorted.end() - std::ranges::lower_bound(sorted, (1 - Tie) * observed);
  return static_cast<double>(larger + 1) / static_cast<double>(sorted.size() + 1);
}

std::vector<int> Complete(const Factor& effect, const std::vector<Factor>& covariates)
{
  std::vector<int> specimens;
  for (int s = 0; s < std::ssize(effect.Values); ++s)
  {
    const auto isKnown = [&](const Factor& factor) { return std::isfinite(factor.Values[s]); };
    if (isKnown(effect) && std::ranges::all_of(covariates, isKnown))
    {
      specimens.push_back(s);
    }
  }
  if (specimens.size() < 3)
  {
    throw InvalidInput("Effect: only ", specimens.size(), " whole specimens have a value of \"",
      effect.Name, "\"", covariates.empty() ? "" : " and of the Covariates", ". A test needs 3.");
  }
  return specimens;
}
}

EffectTest TestEffect(Context& context, const Points& shapes, const std::vector<double>& weights,
  const Factor& effect, const std::vector<Factor>& covariates, int permutations)
{
  if (permutations < 1 || permutations > MostPermutations)
  {
    throw InvalidInput("NumberOfPermutations must be between 1 and ", MostPermutations, ", but is ",
      permutations, ".");
  }
  Design design(Complete(effect, covariates));
  std::ranges::for_each(covariates, [&](const Factor& factor) { design.Add(factor); });
  const SmallMatrix known = design.Basis;
  design.Add(effect);
  const Eigen::Index count = known.cols();
  const Eigen::Index freedom = design.Basis.rows() - known.rows();
  if (freedom == 0)
  {
    throw InvalidInput("Effect: \"", effect.Name, "\" is the same for all specimens",
      covariates.empty() ? "." : ", or follows from the Covariates.");
  }
  if (design.Basis.rows() == count)
  {
    throw InvalidInput("Effect: \"", effect.Name, "\"",
      covariates.empty() ? "" : " with the Covariates",
      " sets each specimen apart, which leaves no variation to test against.");
  }

  SmallMatrix residuals = RowsOf(Subset(shapes, design.Specimens));
  residuals.rowwise() -= Eigen::RowVectorXd(residuals.colwise().mean());
  const Eigen::ArrayXd total = ByVertex(residuals);
  residuals -= InnerProduct(known, Product(known, residuals));
  const Eigen::Map<const Eigen::ArrayXd> w(weights.data(), std::ssize(weights));
  const double floor = Rounding * (w * total).sum() + 1e-300;
  const Eigen::ArrayXd unexplained = ByVertex(residuals);
  // No permutation changes the residuals' mean, so the constant is left out.
  const SmallMatrix terms = design.Basis.bottomRows(design.Basis.rows() - 1);
  const auto ratiosOf = [&](const auto& parts) -> Ratios
  {
    const Eigen::ArrayXd explained = ByVertex(parts.bottomRows(freedom));
    const Eigen::ArrayXd left = (unexplained - ByVertex(parts)).max(floor);
    return { (w * explained).sum() / (w * left).sum(), explained / left };
  };

  std::vector<double> overall(permutations);
  std::vector<double> largest(permutations);
  context.ParallelFor(permutations, Batch,
    [&](std::size_t begin, std::size_t end)
    {
      const auto rowOf = [&](std::size_t p)
      { return static_cast<Eigen::Index>(p - begin) * terms.rows(); };
      SmallMatrix shuffled(rowOf(end), count);
      for (std::size_t p = begin; p < end; ++p)
      {
        shuffled.middleRows(rowOf(p), terms.rows()) =
          terms(Eigen::indexing::all, Shuffled(count, Random(p)));
      }
      const SmallMatrix parts = Product(shuffled, residuals);
      for (std::size_t p = begin; p < end; ++p)
      {
        const Ratios ratios = ratiosOf(parts.middleRows(rowOf(p), terms.rows()));
        overall[p] = ratios.Overall;
        largest[p] = ratios.Local.maxCoeff();
      }
    });
  std::ranges::sort(overall);
  std::ranges::sort(largest);

  const SmallMatrix parts = Product(terms, residuals);
  const SmallMatrix own = parts.bottomRows(freedom);
  const Ratios observed = ratiosOf(parts);
  const Eigen::ArrayXd shares = ByVertex(own) / total.max(floor);
  EffectTest test{ .Specimens = static_cast<int>(count),
    .Freedom = static_cast<int>(freedom),
    .RSquared = (w * ByVertex(own)).sum() / std::max((w * total).sum(), floor),
    .F = observed.Overall * static_cast<double>(count - design.Basis.rows()) /
      static_cast<double>(freedom),
    .P = PValue(overall, observed.Overall),
    .LocalRSquared = { shares.begin(), shares.end() } };
  for (const double ratio : observed.Local)
  {
    test.LocalP.push_back(PValue(largest, ratio));
  }
  const SmallMatrix contrast = freedom == 1
    ? SmallMatrix::Constant(1, 1, 1 / design.LastLength)
    : SmallMatrix(2 / std::sqrt(static_cast<double>(count)) *
        Diagonalize(Product(own * ByCoordinate(weights).asDiagonal(), own.transpose()))
          .Vectors.rightCols(1));
  test.Change.Values = PointsOf(InnerProduct(contrast, own)).Values;
  return test;
}
}
