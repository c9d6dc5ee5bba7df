// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeSurfaceDistance.h"

#include "Convert/Boundary.h"
#include "Convert/Clouds.h"
#include "Convert/ToVtk.h"
#include "Losses/SurfaceDistance.h"
#include "Parallel/Pooling.h"
#include "Pipeline/Call.h"

#include "vtkObjectFactory.h"
#include "vtkTable.h"

vtkStandardNewMacro(vtkMongeSurfaceDistance);

vtkMongeSurfaceDistance::~vtkMongeSurfaceDistance() = default;

vtkMongeSurfaceDistance::vtkMongeSurfaceDistance()
{
  this->SetPorts({ .Inputs = { monge::CloudInput, monge::DataInput },
    .Outputs = { monge::UnmovedOutput, monge::TableOutput } });
}

void vtkMongeSurfaceDistance::Execute(monge::Call& call)
{
  monge::Report doubts;
  const monge::InputCloud input = monge::ReadCloud(call.Input(0),
    { .View = call.View("Input"),
      .Weights = this->PointArrayName(0),
      .ByArea = this->WeightByArea,
      .Tracers = true },
    doubts);
  monge::RequirePositions(input.Map, "Input");
  std::optional<monge::Measure> target = monge::ReadBoundary(call.Input(1), call.View("Target"));
  if (!target)
  {
    const monge::CloudOptions options{
      .View = call.View("Target"), .Tracers = true, .Surface = true
    };
    target = monge::ReadCloud(call.Input(1), options, doubts).Content;
  }
  this->Warn(doubts);

  const auto points = monge::SumOver<double>(call.Ranks, input.Content.Size());
  const auto faces = monge::SumOver<double>(call.Ranks, target->Faces.size());
  const auto device = this->NewBackend(monge::SurfaceLoss().Cost.Work(points, faces, 3));
  monge::Deviations result = monge::SurfaceDistance(*device, input.Content, std::move(*target),
    { .Tolerance = UnlessZero(this->Tolerance),
      .Reach = UnlessZero(this->Reach),
      .Percentile = this->DistancePercentile,
      .LengthsAre = static_cast<monge::Lengths>(this->Lengths) });

  vtkDataObject* output = call.Outputs[0];
  const monge::PointMap& map = input.Map;
  monge::CopyUnmoved(map.Data, output);
  std::vector<double> distances = map.Spread(std::move(result.Signed));
  monge::AddPointArray(output, monge::NewArray("SignedDistance", distances), monge::Role::Scalars);
  std::ranges::transform(distances, distances.begin(), [](double x) { return std::abs(x); });
  monge::AddPointArray(output, monge::NewArray("Distance", distances));
  monge::AddPointArray(
    output, monge::NewArray("ClosestPoint", map.Spread(std::move(result.Closest))));
  monge::AddPointArray(output, monge::NewArray("HasSign", map.Spread(std::move(result.HasSign))));
  monge::AddFields(output, result.Details);
  monge::AddColumns(call.Output<vtkTable>(1), { &result.Details });
  this->Warn(result.Details);
}
