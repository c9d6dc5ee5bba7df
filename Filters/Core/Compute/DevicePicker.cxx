// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/DevicePicker.h"

#include "Base/Error.h"
#include "Parallel/Communicator.h"

#include <algorithm>

namespace monge
{
DevicePicker::DevicePicker(Context& host, Device wanted, Card card, Opener openGpu)
  : Host(host)
  , Wanted(wanted)
  , WantedCard(card)
  , OpenGpu(std::move(openGpu))
{
}

std::unique_ptr<Backend> DevicePicker::Pick(double pairs)
{
  // A CPU sums this many in the time that opening a GPU takes.
  constexpr double pairsWorthAGpu = 1e8;
  if (this->Wanted == Device::Cpu || (this->Wanted == Device::Automatic && pairs < pairsWorthAGpu))
  {
    return MakeCpuBackend(this->Host);
  }
  std::unique_ptr<Backend> gpu;
  try
  {
    gpu = this->OpenGpu(this->Host, this->WantedCard);
  }
  catch (const NoDevice& error)
  {
    // Otherwise having no GPU is ordinary. The result records the device that was used.
    if (this->Wanted == Device::Cuda)
    {
      throw DeviceError(
        Text("Device is CUDA, but ", error.what(), ". Set Device to Automatic or CPU."));
    }
    if (dynamic_cast<const OldDriver*>(&error) != nullptr)
    {
      this->Warnings = { Text("The GPU is not used, since ", error.what(),
        ". Update the driver, or set Device to CPU.") };
    }
  }
  if (Communicator* communicator = this->Host.Everyone())
  {
    // A GPU and a CPU round differently, and would take different branches.
    const Communicator::Gathered names = communicator->AllGather(gpu ? gpu->Name() : "");
    if (std::count(names.Parts.begin(), names.Parts.end(), "") > 0)
    {
      gpu = nullptr;
    }
  }
  return gpu ? std::move(gpu) : MakeCpuBackend(this->Host);
}

void DevicePicker::Run(
  const std::function<void()>& work, const std::function<void(const std::string&)>& restart)
{
  try
  {
    return this->Host.Together(work);
  }
  catch (const DeviceError& error)
  {
    if (this->Wanted != Device::Automatic)
    {
      throw;
    }
    this->Wanted = Device::Cpu;
    restart(Text(error.what(), " The work is done on the CPU instead."));
  }
  this->Host.Together(work);
}
}
