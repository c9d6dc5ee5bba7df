// SPDX-License-Identifier: BSD-3-Clause
#include "Parallel/ControllerCommunicator.h"

#include "Compute/Cpu/Signature.h"
#include "Parallel/Pooling.h"

#include "vtkMultiProcessController.h"

#include <vtksys/SystemInformation.hxx>

namespace monge
{
namespace
{
constexpr int MessageTag = 17460;

void Check(int status)
{
  if (status == 0)
  {
    throw std::runtime_error("The ranks could not exchange data.");
  }
}
}

ControllerCommunicator::ControllerCommunicator(vtkMultiProcessController* controller)
  : Communicator(controller->GetLocalProcessId(), controller->GetNumberOfProcesses())
  , Controller(controller)
{
  this->Run(
    [&]
    {
      vtksys::SystemInformation machine;
      machine.RunOSCheck();
      const auto [memory, names] = this->AllGather(machine.GetHostname());
      const std::string_view own = names[this->Rank];
      this->PlaceOnMachine = std::count(names.begin(), names.begin() + this->Rank, own);
      this->RanksOnMachine = std::count(names.begin(), names.end(), own);
      this->Memory = 1024 *
        MinOver(this,
          static_cast<double>(std::min(machine.GetHostMemoryAvailable() / this->RanksOnMachine,
            machine.GetProcMemoryAvailable())));

      // Makers differ in their approximate instructions, and matrix products follow the caches.
      machine.RunCPUCheck();
      const std::vector<std::size_t> kinds =
        OfEach(this, std::hash<std::string>()(machine.GetModelName() + cpu::ArithmeticSignature()));
      this->RoundAlike = std::ranges::count(kinds, kinds[0]) == this->Size;
    });
}

ControllerCommunicator::~ControllerCommunicator() = default;

void ControllerCommunicator::Gather(
  std::span<const char> mine, char* all, const std::vector<std::size_t>& sizes)
{
  std::vector<vtkIdType> lengths(sizes.begin(), sizes.end());
  std::vector<vtkIdType> offsets(sizes.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), offsets.begin(), vtkIdType{ 0 });
  Check(this->Controller->AllGatherV(
    mine.data(), all, lengths[this->Rank], lengths.data(), offsets.data()));
}

void ControllerCommunicator::Send(int rank, std::span<const char> bytes)
{
  Check(this->Controller->Send(bytes.data(), std::ssize(bytes), rank, MessageTag));
}

void ControllerCommunicator::Receive(int rank, std::span<char> bytes)
{
  Check(this->Controller->Receive(bytes.data(), std::ssize(bytes), rank, MessageTag));
}
}
