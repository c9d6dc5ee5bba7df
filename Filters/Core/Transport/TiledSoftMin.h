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
  double Unevenness() const { return std::log(this->Summary->High / this->Mass * this->Size()); }
  double LeastWeight() const { return this->Summary->Low; }
  double SquaredWeights() const { return this->Summary->Sum[1]; }

  /// The RMS diagonal of the tiles' boxes. See MeasureTiles.
  double TileDiameter() const { return std::sqrt(this->Summary->Sum[0] / this->Size()); }

  const Vector LogWeights;

private:
  Later<Totals> Summary;
};

using SharedSites = std::shared_ptr<const Sites>;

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

/// The soft-minimum between two clouds at the cost |x - y|^2 / 2, with Schmitzer's kernel
/// truncation: it visits only tile pairs that matter, and chooses them again when g has moved too
/// far. Under MPI each rank sums its own rows.
class TiledSoftMin final : public SitesSoftMin
{
public:
  enum class Use
  {
    Once,
    Repeatedly
  };

  /// `slopes` is a rough gradient of g.
  TiledSoftMin(Backend& backend, const Sites& rows, const Sites& columns,
    const SharedVector& slopes, const Regularization& regularization, Use use = Use::Repeatedly);

  void Reduce(const Vector& g, Vector& out, Vector* shifts) override
  {
    this->ReduceBeside({}, g, out, shifts);
  }

  /// For columns that are only part of a cloud, given the soft-minima over the rest. Rows to which
  /// they add nothing may be left as they are.
  void ReduceBeside(const Vector& rivals, const Vector& g, Vector& out, Vector* shifts);

private:
  void SelectPairs(const Pruner& selector, const Vector& rivals);
  bool HasTwoPrecisions() const
  {
    return this->Settings.Single && this->Settings.MostRounding < HUGE_VAL;
  }
  void PartByPrecision(const int* condition);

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

/// The c-transform of `g` at any rows: the potential that balances their mass.
Potential Extend(Backend& backend, const Sites& rows, const Sites& columns, const Potential& g,
  const Regularization& regularization);

/// The relative error that float terms leave in a typical row's sum.
double SingleRounding(const Sites& a, const Sites& b, double epsilon);

/// Resolves a Precision, given the error that can be borne.
void ChoosePrecision(Precision wanted, const Sites& a, const Sites& b, double bearable,
  Regularization& regularization);

/// The same where all rows must be alike.
bool UseSingle(Precision wanted, const Sites& a, const Sites& b, double epsilon, double bearable);
}
