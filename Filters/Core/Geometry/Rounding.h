// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Measure.h"
#include "Base/Report.h"

namespace monge
{
class Communicator;

/// For positions that were stored as floats: warns if they lie so far from the origin that their
/// detail is lost.
void WarnOfSinglePrecision(
  Communicator* ranks, const Measure& measure, const std::string& role, Report& report);
}
