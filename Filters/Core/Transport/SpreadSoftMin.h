// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/TiledSoftMin.h"

namespace monge
{
/// The soft-minimum over tile pairs, however the ranks hold the columns. If they are Spread, so are
/// the rows, and the side that has fewer points is gathered.
std::unique_ptr<PairSoftMin> OverPairs(Backend& backend, const Sites& rows, const Sites& columns,
  const SharedVector& slopes, const Regularization& regularization, PairSoftMin::Use use);

/// The c-transform of `g` at any rows: the potential that balances their mass.
Potential Extend(Backend& backend, const Sites& rows, const Sites& columns, const Potential& g,
  const Regularization& regularization);
}
