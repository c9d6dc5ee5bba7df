// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Shapes/PairFitter.h"

namespace monge
{
/// The distinct good fits of one pair, best first. There is at least one.
using Hypotheses = std::vector<PairFit>;

/// Rotations closer than this, 35 degrees, count as one pose.
constexpr double SamePose = 0.61;

/// Sorts fits by cost, and keeps those that are an angle `apart`.
void KeepBest(Hypotheses& fits, double apart);

/// Searches each pair from many starts, and halves the field as it goes. The shapes lie along their
/// principal axes.
std::vector<Hypotheses> SearchPoses(
  const PairFitter& fitter, const std::vector<PairFit>& pairs, bool reflections);
}
