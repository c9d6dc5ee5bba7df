// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Cpu/Signature.h"

#include "Base/Error.h"
#include "Base/Random.h"

#include <hwy/targets.h>

#include <bit>

namespace monge::cpu
{
std::string ArithmeticSignature()
{
  // A library's forms with and without fused products differ at about one argument in a thousand.
  constexpr int arguments = 20000;
  static const std::uint64_t library = []
  {
    Random random(1);
    std::uint64_t sum = 0;
    for (int k = 0; k < arguments; ++k)
    {
      const double x = 8 * random.Uniform();
      for (const double y : { std::exp(-x), std::log(x), std::pow(x, x), std::sin(x) })
      {
        sum += std::bit_cast<std::uint64_t>(y);
      }
    }
    return sum;
  }();
  return Text(hwy::SupportedTargets(), " ", library);
}
}
