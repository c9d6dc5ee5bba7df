// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Backend.h"
#include "Error.h"

namespace monge
{
std::unique_ptr<Backend> MakeCudaBackend(Context& /*host*/)
{
  throw DeviceError("Device is CUDA, but MongeKit was built without the CUDA Toolkit. "
                    "Set Device to Automatic or CPU.");
}
}
