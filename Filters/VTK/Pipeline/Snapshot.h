// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Report.h"
#include "Pipeline/Call.h"
#include "Pipeline/TimeRequests.h"

namespace monge
{
/// A filter's inputs as it will read them, which last while the pipeline moves on in time.
struct Snapshot
{
  /// Reads each port at the plan's times, unless it has these readings already, and leaves it at
  /// the time that it had. Other ports are taken as they are. Returns any warnings.
  Report Take(vtkAlgorithm* filter, vtkInformationVector** inputs, const TimePlan& plan,
    bool playsInTime, vtkInformation* asked = nullptr);

  Call::Connections Inputs;
  std::vector<std::vector<double>> Times; ///< The plan's Reads.
  bool HasBorrowedTime = false;           ///< An input is at InputTime, and not at the pipeline's.
};
}
