// SPDX-License-Identifier: BSD-3-Clause
#include "Inputs.h"

#include "Diffusion/BundleKernel.h"
#include "Diffusion/GaussianKernel.h"
#include "Diffusion/HorizontalDiffusionMap.h"

namespace monge::bridge
{
namespace
{
DiffusionOptions ReadDiffusion(const Arguments& in)
{
  const DiffusionOptions options{ .Coordinates = in.Whole("number_of_coordinates"),
    .Time = in.Real("diffusion_time"),
    .Alpha = in.Real("alpha"),
    .Tolerance = in.Real("tolerance") };
  options.Check();
  return options;
}

void WriteEmbedding(const std::string& name, Embedding map, const Report& choices, Results& out)
{
  out.Set(name + ".diffusion_coordinates", std::move(map.Coordinates));
  out.Set(name + ".component", std::move(map.Component));
  out.Set(name + ".eigenvalues", std::move(map.Eigenvalues));
  out.Set(name + ".residuals", std::move(map.Residuals));
  out.Set(name + ".vector_error_bounds", std::move(map.Bounds));
  Report details = choices;
  details.Merge(map.Details);
  out.SetReport(name + ".details", details);
}
}

void EmbedCloud(Call& call)
{
  const Arguments& in = call.In;
  const DiffusionOptions options = ReadDiffusion(in);
  const GaussianOptions gaussian{ .Bandwidth = in.UnlessZero("base_bandwidth"),
    .Neighbors = in.CountUnlessZero("base_neighbors") };
  Report choices;
  const Kernel kernel = in.Has("distances")
    ? DistanceKernel(call.Host, in.Matrix("distances"), gaussian, choices)
    : CloudKernel(call.Host, ReadMeasure(in.Under("input"), call.Out).Positions, gaussian, choices);
  WriteEmbedding("total", DiffusionMap(*call.Picker.Pick(kernel.Work()), kernel, options, "Input"),
    choices, call.Out);
}

void EmbedBundle(Call& call)
{
  const Arguments& in = call.In;
  const HorizontalOptions options{ .Diffusion = ReadDiffusion(in),
    .DoublyStochastic = in.Whole<bool>("doubly_stochastic"),
    .Base = in.Whole<BaseMethod>("base_method"),
    .Eigenvectors = in.Whole("number_of_eigenvectors") };
  const Bundle bundle = ReadBundle(in.Under("bundle"));
  Report choices;
  Kernel kernel = BundleKernel(call.Host, bundle,
    { .Coupled = in.Whole<bool>("kernel"),
      .BaseBandwidth = in.UnlessZero("base_bandwidth"),
      .FiberBandwidth = in.UnlessZero("fiber_bandwidth") },
    choices);
  auto [total, base] =
    HorizontalDiffusionMap(*call.Picker.Pick(kernel.Work()), kernel, bundle, options);
  WriteEmbedding("total", std::move(total), choices, call.Out);
  WriteEmbedding("base", std::move(base), {}, call.Out);
}

void FiberBundle(Call& call)
{
  WriteBundle(BuildBundle(call.Host, call.In.Matrix("base_coordinates"),
                call.In.Matrix("fiber_coordinates"), call.In.Whole("base_neighbors")),
    call.Out);
}
}
