// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Backend.h"

#include "Error.h"

namespace monge
{
Vector Backend::Zeros(std::size_t count)
{
  Vector zeros = this->Allocate(count);
  this->Run(step::Clear{ zeros.Data() }, count);
  return zeros;
}

Vector Backend::Copy(const Vector& x)
{
  Vector copy = this->Allocate(x.Size());
  this->Combine(copy, 1, x, 0, x);
  return copy;
}

void Backend::Combine(Vector& out, double a, const Vector& x, double b, const Vector& y)
{
  this->Run(step::Combine{ out.Data(), a, x.Data(), b, y.Data() }, out.Size());
}

std::unique_ptr<Backend> MakeBackend(Context& host, Device device, double pairs)
{
  constexpr double pairsWorthAGpu = 1e8;
  if (device == Device::Cuda)
  {
    return MakeCudaBackend(host);
  }
  if (device == Device::Automatic && pairs >= pairsWorthAGpu)
  {
    try
    {
      return MakeCudaBackend(host);
    }
    catch (const DeviceError&)
    {
      // Having no GPU is ordinary. The result records the device that was used.
    }
  }
  return MakeCpuBackend(host);
}
}
