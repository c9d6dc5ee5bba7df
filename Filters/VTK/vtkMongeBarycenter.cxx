// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeBarycenter.h"

#include "Convert/FromVtk.h"
#include "Convert/ToVtk.h"
#include "Flows/Barycenter.h"
#include "Pipeline/Call.h"
#include "Pipeline/LossProblem.h"

#include "vtkObjectFactory.h"
#include "vtkPolyData.h"
#include "vtkTable.h"

vtkStandardNewMacro(vtkMongeBarycenter);

vtkMongeBarycenter::~vtkMongeBarycenter() = default;

vtkMongeBarycenter::vtkMongeBarycenter()
{
  this->SetPorts({ .Inputs = { { .Table = true, .Repeatable = true } },
    .Outputs = { monge::PolyOutput, monge::TableOutput } });
}

void vtkMongeBarycenter::AddWeight(double weight)
{
  this->Weights.push_back(weight);
  this->Modified();
}

void vtkMongeBarycenter::ClearWeights()
{
  this->Weights.clear();
  this->Modified();
}

void vtkMongeBarycenter::Execute(monge::Call& call)
{
  const monge::LossProblem problem = this->ReadOptions();
  std::vector<vtkDataObject*> inputs(call.Inputs[0].begin(), call.Inputs[0].end());
  if (inputs.size() == 1 && inputs[0]->IsA("vtkTable") == 0)
  {
    const std::vector<monge::NamedBlock> members = monge::Members(inputs[0]);
    inputs.resize(members.size());
    std::ranges::transform(members, inputs.begin(), &monge::NamedBlock::Data);
  }
  std::vector<monge::Measure> clouds;
  monge::PointMap first;
  monge::Report doubts;
  double largest = 0;
  for (vtkDataObject* input : inputs)
  {
    monge::CloudOptions options = this->CloudOptions(0, monge::Text("Input ", clouds.size()));
    options.Columns = first.Columns;
    monge::InputCloud cloud = monge::ReadCloud(input, options, doubts);
    if (clouds.empty())
    {
      first = std::move(cloud.Map);
    }
    clouds.push_back(std::move(cloud.Content));
    largest = std::max(largest, static_cast<double>(clouds.back().Size()));
  }
  this->Warn(doubts);
  const double work =
    problem.Recipe.Cost.Work(largest, largest, clouds.empty() ? 0 : clouds[0].Dimension());
  const monge::Barycenter mean =
    monge::FindBarycenter(*this->NewBackend(work), problem.Recipe, clouds, problem.Options,
      { .Weights = this->Weights,
        .Count = this->NumberOfPoints != 0 ? std::optional(this->NumberOfPoints) : std::nullopt,
        .Tolerance = this->Tolerance,
        .MaximumIterations = this->MaximumIterations });

  auto* output = call.Output<vtkPolyData>(0);
  monge::WriteCloud(mean.Cloud.Positions, output);
  if (!first.Coordinates.empty())
  {
    monge::AddPointArray(output, monge::NewArray(first.Coordinates, mean.Cloud.Positions));
  }
  monge::AddPointArray(output, monge::NewArray("Mass", mean.Cloud.Weights));
  monge::AddFields(output, mean.Details);
  monge::AddColumns(call.Output<vtkTable>(1), { &mean.Details });
  this->Warn(mean.Details);
}
