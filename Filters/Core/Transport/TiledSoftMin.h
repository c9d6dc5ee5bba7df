// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Precision.h"
#include "Spatial/Cloud.h"
#include "Spatial/Pruner.h"
#include "Transport/SoftMinOperator.h"

#include <optional>

namespace monge
{
/// One side of an entropic transport problem. As columns, its weights must all be positive.
class Sites : public Cloud
{
public:
  Sites(Backend& backend, const ResidentMeasure& measure);
  Sites(Backend& backend, const Measure& measure);

  Marginal AsMarginal() const { return { this->Weights.Data(), this->Weights.Size(), this->Mass }; }

  /// The logarithm of the largest weight over the mean one.
  double Unevenness() const { return std::log(this->Summary->High / this->Mass * this->Total); }
  double LeastWeight() const { return this->Summary->Low; }
  double SquaredWeights() const { return this->Summary->Sum[1]; }

  /// The RMS diagonal of the tiles' boxes. See MeasureTiles.
  double TileDiameter() const { return std::sqrt(this->Summary->Sum[0] / this->Total); }

  /// Of sites that are Spread: a copy of all on each rank, made at the first call. Its measure has
  /// the ranks' points in the orders of their trees.
  const std::shared_ptr<const Sites>& Gathered() const;

  /// Whether other sites are these, or that copy.
  bool AreAll(const Sites& other) const { return &other == this || &other == this->Copy.get(); }

  const Vector LogWeights;

private:
  Later<Totals> Summary;
  mutable std::shared_ptr<const Sites> Copy;
};

using SharedSites = std::shared_ptr<const Sites>;

/// Sites that each rank holds Whole, even if the measure is Spread. Throws InvalidInput if a solve
/// on them would not fit.
SharedSites WholeSites(Backend& backend, const ResidentMeasure& measure);

/// Values for those sites, by axis and in their tree's order, from each rank's in its measure's.
Vector GatherValues(const Sites& whole, const PointsView& own);

/// The sites that have mass, given those of the whole measure.
SharedSites WithMass(Backend& backend, const SharedSites& all, const ResidentMeasure& measure);

/// A dual potential at some sites.
struct Potential
{
  Vector Values;

  /// The gradient: Damping times the way from a site's partners to the site. It may be stale or
  /// empty, unless Extend has just made it.
  SharedVector Slopes;
};

/// A potential with eps times the logarithms of its sites' weights added.
Vector HeightsOf(const Sites& sites, const Vector& potential, double epsilon);

inline Potential Copy(Backend& backend, const Potential& potential)
{
  return { backend.Copy(potential.Values), potential.Slopes };
}

/// A soft-minimum between two Sites, which has a gradient at its rows.
class SitesSoftMin : public SoftMinOperator
{
public:
  /// The sites must outlive it.
  SitesSoftMin(Backend& backend, const Sites& rows, const Sites& columns,
    const Regularization& regularization);

  void Apply(const Vector& g, Vector& out) final { this->Reduce(g, out, nullptr); }

  /// Damping times Apply, with its gradient.
  Potential ApplyWithSlopes(const Vector& g);

  /// `shifts`, if given, receives each row's mean way to its partners.
  virtual void Reduce(const Vector& g, Vector& out, Vector* shifts) = 0;

protected:
  Backend& Device;
  const Sites& Rows;
  const Sites& Columns;
  Regularization Settings;
};

/// One that sums over pairs of points.
class PairSoftMin : public SitesSoftMin
{
public:
  using SitesSoftMin::SitesSoftMin;

  enum class Use
  {
    Once,
    Repeatedly
  };

  void Reduce(const Vector& g, Vector& out, Vector* shifts) final
  {
    this->ReduceBeside({}, g, out, shifts);
  }

  /// For columns that are only part of a cloud, given the soft-minima over the rest. Rows to which
  /// they add nothing may be left as they are.
  virtual void ReduceBeside(const Vector& rivals, const Vector& g, Vector& out, Vector* shifts) = 0;
};

/// The soft-minimum between two clouds at the cost |x - y|^2 / 2, with Schmitzer's kernel
/// truncation: it visits only tile pairs that matter, and chooses them again when g has moved too
/// far. Ranks share out its rows if both clouds are Whole, and else each takes the points that it
/// has.
class TiledSoftMin final : public PairSoftMin
{
public:
  /// `slopes` is a rough gradient of g.
  TiledSoftMin(Backend& backend, const Sites& rows, const Sites& columns,
    const SharedVector& slopes, const Regularization& regularization, Use use = Use::Repeatedly);

  void ReduceBeside(const Vector& rivals, const Vector& g, Vector& out, Vector* shifts) override;

private:
  void SelectPairs(const Pruner& selector, const Vector& rivals);
  bool HasTwoPrecisions() const
  {
    return this->Settings.Single && this->Settings.MostRounding < HUGE_VAL;
  }
  void PartByPrecision(const int* condition);

  Holding Held;
  double Margin; ///< In units of Epsilon: how far the heights may spread before pairs are stale.
  std::optional<Pruner> Selector;
  TilePairs Pairs;
  Buffer<RowTile>
    NarrowTiles; ///< With two precisions: the tiles that float can sum, and the others.
  Buffer<RowTile> WideTiles;
  Buffer<int> Leaves[2];
  Vector Heights;
  Vector HeightsWhenSelected;
  Vector RivalsWhenSelected;
};

/// The relative error that float terms leave in a typical row's sum.
double SingleRounding(const Sites& a, const Sites& b, double epsilon);

/// Resolves a Precision, given the error that can be borne.
void ChoosePrecision(Precision wanted, const Sites& a, const Sites& b, double bearable,
  Regularization& regularization);

/// The same where all rows must be alike.
bool UseSingle(Precision wanted, const Sites& a, const Sites& b, double epsilon, double bearable);
}
