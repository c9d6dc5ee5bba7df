// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/SortJob.h"
#include "Parallel/Context.h"

namespace monge::cpu
{
void Scan(Context& host, const ScanJob& job);
int RadixSort(Context& host, const SortJob& job);
}
