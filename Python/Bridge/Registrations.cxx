// SPDX-License-Identifier: BSD-3-Clause
#include "Inputs.h"

#include "Registration/Registration.h"

namespace monge::bridge
{
namespace
{
void WriteMatrix(const char* name, const Transform& transform, Results& out)
{
  out.Set(name, std::vector(transform.Values.begin(), transform.Values.end()), 4);
}

/// A volume mesh meets a surface by its boundary. Two solids meet by their points.
Measure ShapeOf(Call& call, const char* boundary, const Measure& own, const Measure& other)
{
  const Arguments skin = call.In.Under(boundary);
  return skin.Has("points") && (!other.Faces.empty() || !IsSolid(call.Host, other))
    ? ReadMeasure(skin, call.Out)
    : own;
}
}

void RegisterClouds(Call& call)
{
  const Arguments& in = call.In;
  const Problem problem(call);
  RegistrationOptions options{ .Motion = { .Kind = in.Whole<Model>("model"),
                                 .Width = in.Real("width"),
                                 .Stiffness = in.Real("stiffness") },
    .Search = in.Whole("start") == 0,
    .RejectOutliers = in.Whole<bool>("reject_outliers"),
    .MaximumIterations = in.Whole("maximum_iterations"),
    .Comparing = problem.Options,
    .MaximumPartnerDistance = in.UnlessZero("maximum_partner_distance"),
    .MaximumMotion = in.UnlessZero("maximum_motion"),
    .MaximumRotation = in.UnlessZero("maximum_rotation") };
  options.Loss = problem.Recipe.Bind ? std::optional(problem.Recipe) : std::nullopt;
  options.Landmarks.From = in.Matrix("input_landmarks");
  options.Landmarks.To = in.Matrix("target_landmarks");

  const auto device = call.Picker.Pick(problem.Work());
  const Measure source = ShapeOf(call, "input_boundary", problem.Source, problem.Target);
  const Measure target = ShapeOf(call, "target_boundary", problem.Target, problem.Source);
  const Registration result = Register(*device, source, target, options);
  const Deformation& map = result.Steps.back();

  Measure moved{ .Positions = problem.Source.Positions, .Weights = problem.Source.Weights };
  call.Out.Set("volume_change", map.Move(*device, moved));
  call.Out.Set("residual", Residuals(*device, moved, target, options));
  call.Out.Set("points", std::move(moved.Positions));
  WriteMatrix("matrix", map.AffinePart(), call.Out);
  if (result.Rival)
  {
    WriteMatrix("rival_matrix", *result.Rival, call.Out);
  }
  call.Out.SetReport("details", result.Details);
  call.Kept = map;
}

void MovePoints(Call& call)
{
  const auto& map = std::any_cast<const Deformation&>(call.Kept);
  Measure cloud = ReadMeasure(call.In.Under("input"), call.Out);
  const Deformation own = call.In.Whole<bool>("inverse") ? map.Inverse() : map;
  own.Move(*call.Picker.Pick(0), cloud);
  call.Out.Set("points", std::move(cloud.Positions));
  call.Out.Set("normals", std::move(cloud.Normals));
}
}
