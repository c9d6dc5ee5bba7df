// SPDX-License-Identifier: BSD-3-Clause
#include "Diffusion/HorizontalDiffusionMap.h"

#include "Diffusion/DoublyStochastic.h"

namespace monge
{
HorizontalEmbedding HorizontalDiffusionMap(
  Backend& backend, Kernel& kernel, const Bundle& bundle, const HorizontalOptions& options)
{
  Report scaling;
  if (options.DoublyStochastic &&
    !MakeDoublyStochastic(backend, kernel, options.Diffusion.Tolerance, scaling))
  {
    scaling.Set("Converged", 0);
  }
  HorizontalEmbedding maps;
  maps.Total = DiffusionMap(backend, kernel, options.Diffusion, "The bundle");
  maps.Base =
    EmbedBase(backend, kernel, bundle, options.Base, options.Diffusion, options.Eigenvectors).Map;
  maps.Total.Details.Merge(scaling);
  maps.Base.Details.Merge({ .Values = scaling.Values });
  return maps;
}
}
