// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Core's types from a call's arguments.

#include "Session.h"

#include "Diffusion/Bundle.h"
#include "Losses/Comparison.h"

namespace monge::bridge
{
/// Throws InvalidInput, starting with its "name", unless it is valid.
Measure ReadMeasure(const Arguments& cloud, Results& out);
LossRecipe ReadLoss(const Arguments& loss);
ComparisonOptions ReadComparison(const Arguments& in);

/// Two clouds and a loss.
struct Problem
{
  explicit Problem(Call& call);

  /// For DevicePicker.
  double Work() const;

  LossRecipe Recipe;
  ComparisonOptions Options;
  Measure Source;
  Measure Target;
};

///@{
/// Python has checked the numbers of the fibers and of the links' ends.
Bundle ReadBundle(const Arguments& in);
void WriteBundle(Bundle bundle, Results& out);
///@}
}
