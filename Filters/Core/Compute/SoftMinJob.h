// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Tiles.h"

namespace monge
{
/// With t_ij = exp((Heights_j - |x_i - y_j|^2 / 2) / Epsilon), the value is -Epsilon log sum_j t_ij
/// and the vector is the mean of y_j - x_i weighted by t_ij.
struct SoftMinJob : PairwiseJob
{
  const double* Heights = nullptr;
  double Epsilon = 1;
};
}
