// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"

namespace monge::testing
{
/// What the CUDA back end would issue, and how long the CPU takes over the same calls.
struct Tally
{
  double Launches = 0;
  double Waits = 0;
  double Bytes = 0;                       ///< Both ways.
  double Seconds = 0;                     ///< In jobs, copies and allocations.
  double FewestPairwiseBlocks = HUGE_VAL; ///< Of a launch of a soft-minimum or a kernel sum.
};

/// Runs each job on the CPU, and also gives it to the GPU back end over a runtime that only counts.
/// It tells algorithms that its memory is a card's, so they take a card's path.
///
/// A search for nearest points that outlasts its launches waits again, which this cannot see. CUB's
/// launches are taken to be 2 for a scan, and 2 and one a byte for a sort that one block cannot
/// hold.
std::unique_ptr<Backend> MakeCountingBackend(Context& host, Tally& tally);

/// The GPU back end over that runtime alone, which computes nothing.
std::unique_ptr<Backend> MakeDryBackend(Context& host, Tally& tally);
}
