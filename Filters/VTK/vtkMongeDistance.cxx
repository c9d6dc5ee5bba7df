// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeDistance.h"

#include "Convert/ToVtk.h"
#include "Losses/DistanceStatistics.h"
#include "Losses/SurfaceDistance.h"
#include "Pipeline/Call.h"
#include "Pipeline/LossProblem.h"

#include "vtkDataArray.h"
#include "vtkObjectFactory.h"
#include "vtkTable.h"

vtkStandardNewMacro(vtkMongeDistance);

vtkMongeDistance::~vtkMongeDistance() = default;

vtkMongeDistance::vtkMongeDistance()
{
  this->SetPorts({ .Inputs = { monge::CloudInput, monge::CloudInput },
    .Outputs = { { .Origin = 0 }, monge::TableOutput } });
}

vtkSmartPointer<vtkDataObject> vtkMongeDistance::NewOutput(int port, vtkDataObject* input)
{
  // Its points stay where they are, so a grid can stay a grid.
  return port == 0 && vtkDataSet::SafeDownCast(input) != nullptr
    ? vtk::TakeSmartPointer(input->NewInstance())
    : this->Superclass::NewOutput(port, input);
}

void vtkMongeDistance::Execute(monge::Call& call)
{
  const monge::LossProblem problem = this->ReadProblem(call);
  monge::Evaluation result = monge::Comparison(
    *problem.Device, problem.Recipe, problem.Source, problem.Target, problem.Options)
                               .Evaluate(problem.Source.Positions);
  const std::vector<double> distances = monge::ReportDistanceStatistics(
    *problem.Device, problem.Source, problem.Target, this->DistancePercentile, result.Details);
  if (!problem.Recipe.UsesSurfaces && !problem.Recipe.PairsByIndex &&
    problem.TargetMap.Coordinates.empty())
  {
    monge::WarnOfIgnoredFaces(
      *problem.Device, problem.Source, problem.Target, distances, result.Details);
  }

  this->Host().Poll();
  vtkDataObject* output = call.Outputs[0];
  const monge::PointMap& map = problem.SourceMap;
  monge::CopyInput(map.Data, output);
  if (problem.Recipe.HasVelocity)
  {
    monge::AddPointArray(output,
      monge::NewArray("Velocity", map.Spread(std::move(result.Velocity))), monge::Role::Vectors);
  }
  this->Host().Poll();
  monge::AddPointArray(
    output, monge::NewArray("Distance", map.Spread(distances)), monge::Role::Scalars);
  monge::AddFields(output, result.Details);
  monge::AddColumns(call.Output<vtkTable>(1), { &result.Details });
  this->Warn(result.Details);
}
