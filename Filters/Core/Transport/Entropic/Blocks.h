// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Steps/Blocks.h"
#include "Transport/Entropic/Coupling.h"

namespace monge
{
/// A cloud cut into cubes of various sizes, in each of which a few sites stand for the points.
///
/// A cube's points are cut in two at their mean, along each direction in which they extend. The
/// sites are the parts' centroids, spread out until they have the covariance of the points; on an
/// even cloud that is Gauss's rule. Plain centroids lose variance, which costs an error of second
/// order in the width. Clouds share their grid, so the errors of close clouds also cancel.
///
/// Of points that are Spread, each rank has the blocks of its own, and all the stand-ins.
class Blocks
{
public:
  /// Cubes of one width, or wider where there is hardly any mass. If they would save little, the
  /// points stand for themselves. All weights must be positive.
  Blocks(Backend& backend, SharedSites points, double width);

  /// With each block b split `times[b]` times into its octants, or once if that is null.
  Blocks Split(Backend& backend, const int* times = nullptr) const;

  const SharedSites& StandIns() const
  {
    return this->IsExact() && this->Source->IsSpread() ? this->Source->Gathered() : this->Proxies;
  }

  /// Whether those are some sites. It gathers nothing.
  bool AreStandIns(const Sites& sites) const { return this->Proxies->AreAll(sites); }

  /// The stand-ins are the points, and there are no blocks.
  bool IsExact() const { return this->Proxies == this->Source; }

  /// Some block's stand-ins are not its points.
  bool CanSplit() const { return this->Inexact > 0; }

  op::BlockedCloud Members() const
  {
    return { this->Source->View(), this->Source->Weights.Data(), this->Order.Data() };
  }

  /// The stand-ins of each block, numbered as their tree does.
  op::Groups StandInsByBlock() const
  {
    return { this->Places.Data() + this->FirstStandIn, this->Starts.Data() };
  }

  Buffer<op::Block> List;

private:
  Blocks() = default;

  /// See DivideBlocks.
  Blocks Divided(Backend& backend, const int* times, double light, bool isChecked) const;
  void MakeStandIns(Backend& backend);

  Buffer<int> Order;
  Buffer<int> Starts;
  Buffer<int> Places;
  std::int64_t FirstStandIn = 0; ///< Of this rank's.
  int Inexact = 0;

  SharedSites Source;
  SharedSites Proxies;
};
}
