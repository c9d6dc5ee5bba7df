// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeGradientFlow.h"

#include "Convert/FromVtk.h"
#include "Convert/ToVtk.h"
#include "Flows/GradientFlow.h"
#include "Parallel/Pooling.h"
#include "Pipeline/Call.h"
#include "Pipeline/LossProblem.h"

#include "vtkCellArray.h"
#include "vtkCellData.h"
#include "vtkCellType.h"
#include "vtkObjectFactory.h"
#include "vtkPolyData.h"
#include "vtkTable.h"

namespace
{
/// Whether any cell joins points.
bool IsMesh(vtkDataObject* data)
{
  for (vtkDataSet* leaf : monge::Leaves(data))
  {
    for (vtkIdType cell = 0; cell < leaf->GetNumberOfCells(); ++cell)
    {
      const int type = leaf->GetCellType(cell);
      if (type != VTK_EMPTY_CELL && type != VTK_VERTEX && type != VTK_POLY_VERTEX)
      {
        return true;
      }
    }
  }
  return false;
}

void WriteTrajectories(const monge::GradientFlow& flow, const monge::PointMap& map,
  const monge::Call& call, vtkPolyData* output)
{
  const auto paths = static_cast<vtkIdType>(flow.Tracked().size());
  monge::Points points(0, flow.TrackedAt(0).Dimension);
  std::vector<double> times;
  for (int step = 0; step <= call.Step; ++step)
  {
    const std::vector<double>& values = flow.TrackedAt(step).Values;
    points.Values.insert(points.Values.end(), values.begin(), values.end());
    times.insert(times.end(), paths, call.Times[step]);
  }
  vtkNew<vtkCellArray> lines;
  for (vtkIdType path = 0; path < paths; ++path)
  {
    // A line needs two points, even before it has any length.
    lines->InsertNextCell(std::max(call.Step, 1) + 1);
    for (int step = 0; step <= std::max(call.Step, 1); ++step)
    {
      lines->InsertCellPoint(std::min(step, call.Step) * paths + path);
    }
  }
  output->SetLines(lines);
  monge::WriteCloud(points, output);
  monge::AddPointArray(output, monge::NewArray("Time", times), monge::Role::Scalars);
  output->GetCellData()->AddArray(
    monge::NewArray("InputId", map.GlobalIds(flow.Tracked(), call.Ranks), call.Ranks));
}
}

struct vtkMongeGradientFlow::Internals
{
  Internals(monge::LossProblem problem, const monge::FlowOptions& options)
    : Problem(std::move(problem))
    , Flow(*this->Problem.Device, this->Problem.Recipe, std::move(this->Problem.Source),
        std::move(this->Problem.Target), this->Problem.Options, options)
  {
  }

  monge::LossProblem Problem;
  monge::GradientFlow Flow;
  int NextToWarnOf = 0;
};

vtkStandardNewMacro(vtkMongeGradientFlow);

vtkMongeGradientFlow::~vtkMongeGradientFlow() = default;

vtkMongeGradientFlow::vtkMongeGradientFlow()
{
  this->SetPorts({ .Inputs = { monge::CloudInput, monge::CloudInput },
    .Outputs = { { .Origin = 0 }, monge::TableOutput, monge::PolyOutput } });
}

std::vector<double> vtkMongeGradientFlow::Times()
{
  return monge::FlowOptions{ .TimeStep = this->TimeStep, .Duration = this->Duration }.Times();
}

void vtkMongeGradientFlow::Forget()
{
  this->State = nullptr;
}

void vtkMongeGradientFlow::Execute(monge::Call& call)
{
  monge::RequireNonNegative("CacheSize", this->CacheSize);
  monge::RequireNonNegative("NumberOfTrajectories", this->NumberOfTrajectories);
  if (!this->State)
  {
    monge::LossProblem problem = this->ReadProblem(call);
    const monge::FlowOptions options{ .TimeStep = this->TimeStep,
      .Duration = this->Duration,
      .CacheBytes = this->CacheSize * 0x1p20,
      .TrajectoryCount = static_cast<std::size_t>(this->NumberOfTrajectories),
      .AdaptiveStep = this->AdaptiveStep,
      .BreaksSymmetry = !problem.SourceMap.Coordinates.empty() ||
        !monge::OnAny(call.Ranks, IsMesh(problem.SourceMap.Data)),
      .SmoothingWidth = this->SmoothingWidth };
    this->State = std::make_unique<Internals>(std::move(problem), options);
  }
  monge::GradientFlow& flow = this->State->Flow;
  const monge::GradientFlow::Frame& frame = flow.At(call.Step);

  vtkDataObject* output = call.Outputs[0];
  const monge::PointMap& map = this->State->Problem.SourceMap;
  monge::CopyInput(map.Data, output);
  map.Move(output, frame.Positions);
  const monge::Points velocity = map.Spread(frame.Velocity);
  monge::AddPointArray(output, monge::NewArray("Velocity", velocity), monge::Role::Vectors);
  monge::AddPointArray(
    output, monge::NewArray("Speed", monge::Norms(velocity)), monge::Role::ScalarsIfNone);
  monge::AddFields(output, flow.ReportAt(call.Step));

  std::vector<const monge::Report*> reports;
  for (int step = 0; step <= call.Step; ++step)
  {
    reports.push_back(&flow.ReportAt(step));
  }
  auto* table = call.Output<vtkTable>(1);
  table->AddColumn(monge::NewArray(
    "Time", std::vector<double>(call.Times.begin(), call.Times.begin() + call.Step + 1)));
  monge::AddColumns(table, reports);
  WriteTrajectories(flow, map, call, call.Output<vtkPolyData>(2));

  for (int& step = this->State->NextToWarnOf; step <= call.Step; ++step)
  {
    this->Warn(*reports[step]);
  }
}
