// SPDX-License-Identifier: BSD-3-Clause
#include "Inputs.h"

#include "Geometry/Rounding.h"
#include "Losses/ClosestPoint.h"
#include "Losses/ExactTransport.h"
#include "Losses/FixedSinkhorn.h"
#include "Losses/GaussianMixture.h"
#include "Losses/KernelNorm.h"
#include "Losses/Paired.h"
#include "Losses/Sinkhorn.h"
#include "Losses/SurfaceDistance.h"
#include "Losses/Varifold.h"

namespace monge::bridge
{
namespace
{
LossRecipe ReadSinkhorn(const Arguments& loss)
{
  const SinkhornOptions options{ .Blur = loss.Real("blur"),
    .Reach = loss.UnlessZero("reach"),
    .Tolerance = loss.Real("tolerance"),
    .MaximumIterations = loss.Whole("maximum_iterations") };
  return loss.Whole<bool>("schedule")
    ? FixedSinkhorn(
        options, { .Iterations = loss.Whole("iterations"), .StartScale = loss.Real("start_scale") })
    : Sinkhorn(options);
}

template <Profile Shape>
LossRecipe ReadKernel(const Arguments& loss)
{
  return KernelNorm({ .Shape = Shape,
                      .Scale = loss.Real("scale"),
                      .Smoothing = loss.UnlessZero("smoothing").value_or(0) },
    loss.Real("tolerance"));
}

using In = const Arguments&;
const std::map<std::string, LossRecipe (*)(In)> Recipes{
  { "Automatic", [](In) { return LossRecipe(); } },
  { "Sinkhorn", ReadSinkhorn },
  { "ExactTransport", [](In) { return ExactTransport(); } },
  { "Paired", [](In) { return Paired(); } },
  { "ClosestPoint", [](In) { return ClosestPoint(); } },
  { "Chamfer", [](In) { return Chamfer(); } },
  { "Hausdorff", [](In loss) { return Hausdorff(loss.Real("percentile")); } },
  { "GaussianMixture",
    [](In loss) { return GaussianMixture(loss.Real("scale"), loss.Real("tolerance")); } },
  { "GaussianKernel", ReadKernel<Profile::Gaussian> },
  { "ExponentialKernel", ReadKernel<Profile::Exponential> },
  { "Energy", ReadKernel<Profile::Energy> },
  { "Surface", [](In) { return SurfaceLoss(); } },
  { "Varifold",
    [](In loss) { return Varifold(loss.Real("scale"), loss.Whole<bool>("oriented")); } },
};
}

Measure ReadMeasure(const Arguments& cloud, Results& out)
{
  Measure measure;
  measure.Positions = cloud.Matrix("points");
  measure.Weights = cloud.Reals("weights");
  measure.Normals = cloud.Matrix("normals");
  if (!cloud.Has("weights"))
  {
    measure.Weights.assign(measure.Positions.Size(), 1);
  }
  const std::vector<int> corners = cloud.Integers("faces");
  for (std::size_t k = 0; k + 2 < corners.size(); k += 3)
  {
    measure.Faces.push_back({ corners[k], corners[k + 1], corners[k + 2] });
  }
  Validate(measure, cloud.String("name"));
  if (cloud.UnlessZero("single"))
  {
    Report doubts;
    WarnOfSinglePrecision(nullptr, measure, cloud.String("name"), doubts);
    out.Warn(doubts.Warnings);
  }
  return measure;
}

LossRecipe ReadLoss(const Arguments& loss)
{
  return Recipes.at(loss.String("name"))(loss);
}

ComparisonOptions ReadComparison(const Arguments& in)
{
  return { .LengthsAre = in.Whole<Lengths>("lengths"),
    .PairTerms = in.Whole<Precision>("precision"),
    .NormalizeWeights = in.Whole<bool>("normalize_weights") };
}

Problem::Problem(Call& call)
  : Recipe(ReadLoss(call.In.Under("loss")))
  , Options(ReadComparison(call.In))
  , Source(ReadMeasure(call.In.Under("input"), call.Out))
  , Target(ReadMeasure(call.In.Under("target"), call.Out))
{
}

double Problem::Work() const
{
  return this->Recipe.Cost.Work(this->Source.Size(), this->Target.Size(), this->Source.Dimension());
}

Bundle ReadBundle(const Arguments& in)
{
  Bundle bundle;
  bundle.FiberOf = in.Integers("fiber_id");
  bundle.FiberCoordinates = in.Matrix("fiber_coordinates");
  const std::vector<int> ends = in.Integers("links");
  const std::vector<double> weights = in.Reals("weight");
  const std::vector<double> distances = in.Reals("base_distance");
  for (std::size_t k = 0; k < weights.size(); ++k)
  {
    bundle.Links.push_back({ ends[2 * k], ends[2 * k + 1], weights[k], distances[k] });
  }
  bundle.Check();
  bundle.FiberCount = std::ranges::max(bundle.FiberOf) + 1;
  return bundle;
}

void WriteBundle(Bundle bundle, Results& out)
{
  std::vector<int> ends;
  for (const Link& link : bundle.Links)
  {
    ends.insert(ends.end(), { link.From, link.To });
  }
  out.Set("bundle.fiber_id", std::move(bundle.FiberOf));
  out.Set("bundle.fiber_coordinates", std::move(bundle.FiberCoordinates));
  out.Set("bundle.links", std::move(ends), 2);
  out.Set("bundle.weight", Each(bundle.Links, &Link::Weight));
  out.Set("bundle.base_distance", Each(bundle.Links, &Link::BaseDistance));
}
}
