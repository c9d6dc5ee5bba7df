// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Parallel/Communicator.h"

#include "vtkSmartPointer.h"

class vtkMultiProcessController;

namespace monge
{
/// The processes of a controller. All of them must construct it together.
class ControllerCommunicator final : public Communicator
{
public:
  explicit ControllerCommunicator(vtkMultiProcessController* controller);
  ~ControllerCommunicator() override;

  int PlaceOnMachine = 0; ///< How many earlier ranks run on this machine.
  int RanksOnMachine = 0;

private:
  void Gather(
    std::span<const char> mine, char* all, const std::vector<std::size_t>& sizes) override;
  void Send(int rank, std::span<const char> bytes) override;
  void Receive(int rank, std::span<char> bytes) override;

  vtkSmartPointer<vtkMultiProcessController> Controller;
};
}
