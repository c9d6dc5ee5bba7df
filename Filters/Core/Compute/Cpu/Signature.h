// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

namespace monge::cpu
{
/// It differs between processes whose SIMD targets or mathematical libraries give different bits.
std::string ArithmeticSignature();
}
