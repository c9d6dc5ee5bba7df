// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Transport/Plan.h"

namespace monge
{
/// The numbers of at most `count` entries, rising, drawn by their mass. All, if there are no more.
std::vector<int> SampleLines(const std::vector<PlanEntry>& entries, int count);

/// Warns if a plan's entries hold less of the mass than the request has asked for.
void WarnOfThinning(const Plan& plan, std::optional<double> massShare, Report& report);
}
