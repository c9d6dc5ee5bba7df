// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/TiledSoftMin.h"

#include <map>

namespace monge
{
/// Predicts the target's potentials from those of the last two sources. If the source keeps moving
/// the same way, as along a flow, they keep changing the same way.
class WarmStart
{
public:
  explicit WarmStart(Backend& backend)
    : Device(backend)
  {
  }

  /// Starts on a new source. It forgets everything if the prediction would be many blurs off.
  void Follow(const ResidentMeasure& source, double blur);

  /// The guess for some stand-ins of the target, which must outlive this, if there is one.
  std::optional<Potential> Predict(const Sites& sites) const;

  void Record(const Sites& sites, const Potential& solved);

private:
  using Potentials = std::map<const Sites*, Potential>;

  Backend& Device;
  SharedVector Position;
  Vector Move;             ///< The last change of Position.
  double Continuation = 0; ///< The new move as a multiple of the one before.
  Potentials Current;
  Potentials Last;
  Potentials BeforeLast;
};
}
