// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A small run of each algorithm that uses a back end, for tests that compare ways of running them.

#include "Compute/Backend.h"

namespace monge::testing
{
struct Work
{
  const char* Name;
  /// Its results in a row. `effort`, from 1, makes it larger.
  std::vector<double> (*Run)(Backend&, int effort);
  double Tolerance; ///< On their relative difference between back ends.
};

const std::vector<Work>& Works();
}
