// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"

#include <utility>

namespace monge
{
enum class Device
{
  Automatic,
  Cpu,
  Cuda
};

/// Chooses the back ends of one computation, and moves it to the CPU if the GPU fails.
class DevicePicker
{
public:
  using Opener = std::function<std::unique_ptr<Backend>(Context&, const Card&)>;

  DevicePicker(Context& host, Device wanted, Card card = {}, Opener openGpu = MakeCudaBackend);

  /// Automatic takes a GPU if every rank has one, and it would save enough work. That is counted in
  /// the time that a CPU takes for a pair of points.
  std::unique_ptr<Backend> Pick(double pairs);

  /// Calls `work`, which gets its back ends from Pick. If a GPU that was chosen automatically
  /// fails, it calls `restart` with a warning, and `work` again with no GPU.
  void Run(
    const std::function<void()>& work, const std::function<void(const std::string&)>& restart);

  /// Why Automatic has passed over a GPU that is there, since this was last called.
  std::vector<std::string> TakeWarnings() { return std::exchange(this->Warnings, {}); }

private:
  std::vector<std::string> Warnings;
  Context& Host;
  Device Wanted;
  Card WantedCard;
  Opener OpenGpu;
};
}
