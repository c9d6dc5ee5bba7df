// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Hint.h"

class pqRepresentation;
class pqView;

namespace monge
{
/// Whether a hint is a <Chart>, <Table>, <Play> or <Scene> that has anything to show.
bool IsAction(const Hint& hint);

/// Does what its button says, from the view that the button is in.
void Act(const Hint& action, pqView* view);

/// Has a new chart of a port with a <Chart> hint plot that one column, in place of all.
void ChooseSeries(pqRepresentation* added);
}
