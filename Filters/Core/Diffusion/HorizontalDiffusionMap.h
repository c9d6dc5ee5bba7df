// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Diffusion/BaseMaps.h"

namespace monge
{
struct HorizontalOptions
{
  DiffusionOptions Diffusion;
  bool DoublyStochastic = false;
  BaseMethod Base = BaseMethod::Frobenius;
  int Eigenvectors = 32; ///< Of the Spectral base map.
};

struct HorizontalEmbedding
{
  Embedding Total; ///< Of every point.
  Embedding Base;  ///< Of every fiber.
};

/// The horizontal diffusion map (Gao) of a bundle, from its BundleKernel. That is left with
/// its doubly stochastic scaling, if it was given one.
HorizontalEmbedding HorizontalDiffusionMap(
  Backend& backend, Kernel& kernel, const Bundle& bundle, const HorizontalOptions& options);
}
