// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Convert/DataView.h"
#include "Pipeline/Ports.h"

#include "vtkDataObject.h"
#include "vtkSmartPointer.h"

#include <optional>
#include <vector>

namespace monge
{
/// One execution of a filter.
struct Call
{
  using Connections = std::vector<std::vector<vtkSmartPointer<vtkDataObject>>>;

  Connections Inputs;                  ///< By port, then by connection.
  std::vector<vtkDataObject*> Outputs; ///< Empty, and of the types that NewOutput gave.
  std::vector<double> Times;           ///< The filter's own time steps, if it makes any.
  int Step = 0;                        ///< The one asked for.
  bool SkipInvalid = false;
  std::vector<std::vector<double>> InputTimes; ///< The Reads of the filter's TimePlan.
  std::optional<double> Now;                   ///< The time asked for.
  Communicator* Ranks = nullptr; ///< Those that have the other pieces, unless the inputs are whole.

  ViewOptions View(std::string role) const
  {
    return { .Role = std::move(role), .SkipInvalid = this->SkipInvalid, .Ranks = this->Ranks };
  }

  /// Null if an optional port is not connected.
  vtkDataObject* Input(int port = 0) const
  {
    return this->Inputs[port].empty() ? nullptr : this->Inputs[port][0].Get();
  }

  template <class T>
  T* Output(int port) const
  {
    return T::SafeDownCast(this->Outputs[port]);
  }
};
}
