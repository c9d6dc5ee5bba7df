// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Formats/ShapeTables.h"
#include "Models/FittedSpecimen.h"

namespace monge
{
/// Reports WorstFitScore, WorstWrongSide and Converged. Warns of broken specimens and of poor fits.
void ReportFits(const std::vector<FittedSpecimen>& fits, const Names& names, Report& report);
}
