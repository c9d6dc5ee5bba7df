// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Report.h"

namespace monge
{
/// The threads that one of so many ranks on this machine takes by default: its share of the cores,
/// but no more than it is bound to. Warns, once in a process, if binding has left cores idle.
int ThreadsOfARank(int ranksOnMachine, Report& report);
}
