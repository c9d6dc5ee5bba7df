// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Shapes/PairFitter.h"

namespace monge
{
/// The distinct good fits of one pair, best first. There is at least one.
using Hypotheses = std::vector<PairFit>;

/// Rotations closer than this, 35 degrees, count as one pose.
constexpr double SamePose = 0.61;

/// Searches each pair from many starts, and halves the field as it goes. The shapes lie along their
/// principal axes.
std::vector<Hypotheses> SearchPoses(
  const PairFitter& fitter, const std::vector<PairFit>& pairs, bool reflections);

/// One rotation for each shape, such that Rotation is about poses[Second]' poses[First] in the
/// pairs, which must connect the shapes.
///
/// Groups are joined nearest first. All pairs between two groups vote on how, with all their
/// hypotheses, so a pair that prefers a flipped pose by a little is overruled. Each shape then gets
/// a vote of all its pairs.
std::vector<Matrix3> SynchronizePoses(int count, const std::vector<Hypotheses>& pairs);

/// Moves the poses that are not fixed towards the mean of what their pairs say.
void AveragePoses(
  std::vector<Matrix3>& poses, const std::vector<PairFit>& fits, const std::vector<bool>& fixed);

/// For each shape, the share of its pairs that would fit about as well, or better, in another pose.
std::vector<double> PoseDoubts(
  const std::vector<Matrix3>& poses, const std::vector<Hypotheses>& pairs);
}
