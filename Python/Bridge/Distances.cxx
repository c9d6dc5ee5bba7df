// SPDX-License-Identifier: BSD-3-Clause
#include "Inputs.h"

#include "Losses/DistanceStatistics.h"
#include "Losses/SurfaceDistance.h"

namespace monge::bridge
{
namespace
{
/// A loss that keeps its target, and starts from its last solution.
struct BoundLoss
{
  std::unique_ptr<Backend> Device;
  std::unique_ptr<Comparison> Objective;
};
}

void Distance(Call& call)
{
  const Problem problem(call);
  const LossRecipe& recipe = problem.Recipe;
  const auto device = call.Picker.Pick(problem.Work());
  Evaluation result = Comparison(*device, recipe, problem.Source, problem.Target, problem.Options)
                        .Evaluate(problem.Source.Positions);
  if (call.In.Has("distance_percentile"))
  {
    std::vector<double> distances = ReportDistanceStatistics(
      *device, problem.Source, problem.Target, call.In.Real("distance_percentile"), result.Details);
    if (!recipe.UsesSurfaces && !recipe.PairsByIndex)
    {
      WarnOfIgnoredFaces(*device, problem.Source, problem.Target, distances, result.Details);
    }
    call.Out.Set("distance", std::move(distances));
  }
  if (recipe.HasVelocity)
  {
    call.Out.Set("velocity", std::move(result.Velocity));
  }
  call.Out.SetReport("details", result.Details);
}

void Evaluate(Call& call)
{
  Problem problem(call);
  // A call that fails leaves nothing to start from.
  const std::any last = std::exchange(call.Resident, {});
  std::shared_ptr<BoundLoss> bound;
  if (last.has_value() && call.In.Whole<bool>("continues"))
  {
    bound = std::any_cast<std::shared_ptr<BoundLoss>>(last);
  }
  else
  {
    problem.Options.StaysInPlane = false;
    bound = std::make_shared<BoundLoss>();
    bound->Device = call.Picker.Pick(problem.Work());
    bound->Objective = std::make_unique<Comparison>(
      *bound->Device, problem.Recipe, problem.Source, problem.Target, problem.Options);
  }
  Evaluation result = bound->Objective->Evaluate(problem.Source.Positions);
  if (problem.Recipe.HasVelocity)
  {
    // A velocity is a length, whatever the power of the loss.
    const double factor =
      -std::pow(result.Details.Get<double>("LengthUnit"), problem.Recipe.LengthPower - 2);
    const std::vector<double> weights = bound->Objective->SourceWeights();
    Points& gradient = result.Velocity;
    for (std::size_t k = 0; k < gradient.Values.size(); ++k)
    {
      gradient.Values[k] *= factor * weights[k / gradient.Dimension];
    }
    call.Out.Set("gradient", std::move(gradient));
  }
  call.Out.SetReport("details", result.Details);
  call.Resident = bound;
}

void Deviation(Call& call)
{
  const Measure points = ReadMeasure(call.In.Under("input"), call.Out);
  Measure surface = ReadMeasure(call.In.Under("target"), call.Out);
  const auto device =
    call.Picker.Pick(SurfaceLoss().Cost.Work(points.Size(), surface.Faces.size(), 3));
  Deviations result = SurfaceDistance(*device, points, std::move(surface),
    { .Tolerance = call.In.UnlessZero("tolerance"),
      .Reach = call.In.UnlessZero("reach"),
      .Percentile = call.In.Real("distance_percentile"),
      .LengthsAre = call.In.Whole<Lengths>("lengths") });
  call.Out.Set("signed_distance", std::move(result.Signed));
  call.Out.Set("closest_point", std::move(result.Closest));
  call.Out.Set("has_sign", std::move(result.HasSign));
  call.Out.SetReport("details", result.Details);
}
}
