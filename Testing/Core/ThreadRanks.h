// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Ranks that are threads.

#include "Base/Measure.h"
#include "Parallel/Communicator.h"
#include "Parallel/Context.h"

namespace monge::testing
{
/// Calls f(rank, context) on each rank, and returns what each threw.
std::vector<std::string> OnRanks(int ranks, const std::function<void(int, Context&)>& f);

/// The same with the data Spread. It fails the test if a rank throws.
void OnSpreadRanks(int ranks, const std::function<void(int, Context&)>& f);

enum class Dealing
{
  AtRandom,
  InSlabs,
  Unevenly ///< Nearly all to the last rank, and none to those between it and the first.
};

/// The numbers of a rank's points, which rise.
std::vector<int> Dealt(const Points& points, Dealing dealing, int rank, int ranks);

/// Writes a rank's rows at their places among all.
void PutRows(
  const std::vector<double>& own, const std::vector<int>& rows, std::vector<double>& all);
}
