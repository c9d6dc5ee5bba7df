// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeRegistration.h"

#include "Convert/ApplyMap.h"
#include "Convert/Boundary.h"
#include "Convert/FromVtk.h"
#include "Convert/Resampling.h"
#include "Convert/TableCloud.h"
#include "Convert/ToVtk.h"
#include "Parallel/SpreadPoints.h"
#include "Pipeline/Call.h"
#include "Pipeline/LossProblem.h"
#include "Registration/Registration.h"
#include "Registration/SpreadShapes.h"
#include "vtkMongeAutomaticLoss.h"

#include "vtkDataArray.h"
#include "vtkNew.h"
#include "vtkObjectFactory.h"
#include "vtkTable.h"

namespace
{
monge::LandmarkPairs ReadLandmarks(const monge::Call& call, monge::Report& doubts)
{
  monge::LandmarkPairs pairs;
  std::vector<std::string> columns;
  for (const int port : { 3, 4 })
  {
    if (vtkDataObject* data = call.Input(port))
    {
      // A landmark that is left out would shift the pairs after it, so none may be invalid.
      const char* role = port == 3 ? "InputLandmarks" : "TargetLandmarks";
      monge::InputCloud cloud = ReadCloud(
        data, { .View = { .Role = role, .Ranks = call.Ranks }, .Columns = columns }, doubts);
      RequirePositions(cloud.Map, role);
      columns = cloud.Map.Columns;
      (port == 3 ? pairs.From : pairs.To) = Joined(call.Ranks, std::move(cloud.Content)).Positions;
    }
  }
  return pairs;
}

/// The shape as all ranks fit it, unless that is the one that it was given.
std::optional<monge::Measure> Shared(const monge::Call& call, const monge::Measure& part)
{
  return call.Ranks != nullptr ? std::optional(ShapeToFit(*call.Ranks, part)) : std::nullopt;
}

/// A volume mesh meets a surface by its boundary. Two solids meet by their points.
std::optional<monge::Measure> BoundaryToFit(
  const monge::Call& call, const monge::LossProblem& problem, int port, const monge::Measure& other)
{
  const auto boundary = [&](int k)
  {
    return ReadBoundary((k == 0 ? problem.SourceMap : problem.TargetMap).Data,
      call.View(k == 0 ? "Input" : "Target"));
  };
  std::optional<monge::Measure> own = problem.Recipe.Bind ? std::nullopt : boundary(port);
  if (!own || boundary(1 - port))
  {
    return std::nullopt;
  }
  monge::Context& host = problem.Device->Host();
  own = Shared(call, *own).value_or(*own);
  const monge::Context::Scope scope(host, monge::Holding::Whole);
  return !other.Faces.empty() || !IsSolid(host, other) ? own : std::nullopt;
}

vtkSmartPointer<vtkDataArray> MatrixArray(
  const char* name, const monge::Transform& transform, bool asRow)
{
  monge::Points values(0, asRow ? 16 : 1);
  values.Values.assign(transform.Values.begin(), transform.Values.end());
  return monge::NewArray(name, values);
}
}

struct vtkMongeRegistration::Internals
{
  monge::LossProblem Problem;
  monge::RegistrationOptions Options;
  monge::Registration Result;
  bool HasWholeTarget = true;               ///< If not, each rank has a part of that cloud.
  vtkSmartPointer<vtkDataObject> Inputs[2]; ///< What each port moves, as data sets.
};

vtkStandardNewMacro(vtkMongeRegistration);

vtkMongeRegistration::~vtkMongeRegistration() = default;

vtkMongeRegistration::vtkMongeRegistration()
{
  this->DeclarePorts();
  this->SetLoss(vtkNew<vtkMongeAutomaticLoss>());
}

void vtkMongeRegistration::DeclarePorts()
{
  constexpr monge::InputPort optional{ .Table = true, .Optional = true };
  this->SetPorts({ .Inputs = { monge::CloudInput, monge::CloudInput, optional, optional, optional },
    .Outputs = { { .Origin = 0 }, { .Origin = 2, .Moves = this->ApplyMode == APPLY_MOVE_POINTS },
      monge::TableOutput } });
}

void vtkMongeRegistration::SetApplyMode(int mode)
{
  mode = std::clamp<int>(mode, APPLY_MOVE_POINTS, APPLY_RESAMPLE_NEAREST);
  if (this->ApplyMode != mode)
  {
    this->ApplyMode = mode;
    this->DeclarePorts();
    this->Modified();
  }
}

bool vtkMongeRegistration::WorksOnPieces()
{
  return this->ComparesClouds() && this->Host().Unlike() == nullptr &&
    (this->ApplyMode == APPLY_MOVE_POINTS || this->GetNumberOfInputConnections(2) == 0);
}

std::vector<double> vtkMongeRegistration::Times()
{
  return this->NumberOfFrames == 0 ? std::vector<double>() : UnitTimes(this->NumberOfFrames);
}

void vtkMongeRegistration::Forget()
{
  this->State = nullptr;
}

void vtkMongeRegistration::Solve(const monge::Call& call)
{
  if (!this->ArrayName(2).empty() || !this->ArrayName(3).empty())
  {
    throw monge::InvalidInput(
      "Registration moves positions, so it takes no InputCoordinates or TargetCoordinates.");
  }
  auto state = std::make_unique<Internals>();
  monge::LossProblem& problem = state->Problem = this->ReadProblem(call);
  monge::RequirePositions(problem.SourceMap, "Input");
  monge::RequirePositions(problem.TargetMap, "Target");
  monge::Report doubts;
  state->Options = { .Motion = { .Kind = static_cast<monge::Model>(this->Model),
                       .Width = this->Width,
                       .Stiffness = this->Stiffness },
    .Search = this->Start == START_SEARCH,
    .RejectOutliers = this->RejectOutliers,
    .MaximumIterations = this->MaximumIterations,
    .Loss = problem.Recipe.Bind ? std::optional(problem.Recipe) : std::nullopt,
    .Comparing = problem.Options,
    .MaximumPartnerDistance = UnlessZero(this->MaximumPartnerDistance),
    .MaximumMotion = UnlessZero(this->MaximumMotion),
    .MaximumRotation = UnlessZero(this->MaximumRotation),
    .Landmarks = ReadLandmarks(call, doubts) };
  state->Inputs[0] = problem.SourceMap.Data;
  state->Inputs[1] = call.Input(2);
  if (auto* table = vtkTable::SafeDownCast(call.Input(2)))
  {
    const monge::TableCloud cloud = monge::ReadTableCloud(table,
      { .Role = "ApplyTo", .Order = problem.SourceMap.Columns, .Ranks = call.Ranks }, doubts);
    monge::RequirePositions({ .Coordinates = cloud.Coordinates }, "ApplyTo");
    state->Inputs[1] = cloud.Data;
  }
  this->Warn(doubts);
  // An image whose points have weights is a density.
  std::optional<monge::Measure> shapes[2];
  const auto shape = [&](int port) -> const monge::Measure&
  { return shapes[port] ? *shapes[port] : (port == 0 ? problem.Source : problem.Target); };
  for (const int port : { 0, 1 })
  {
    shapes[port] = Shared(call, shape(port));
  }
  for (const int port : { 0, 1 })
  {
    std::optional<monge::Measure> boundary = this->ArrayName(port).empty()
      ? BoundaryToFit(call, problem, port, shape(1 - port))
      : std::nullopt;
    if (boundary)
    {
      shapes[port] = std::move(boundary);
    }
  }
  {
    const monge::Context::Scope scope(this->Host(), monge::Holding::Whole);
    state->Result = monge::Register(*problem.Device, shape(0), shape(1), state->Options);
  }
  state->HasWholeTarget = call.Ranks == nullptr || !shape(1).Faces.empty();
  if (std::optional<monge::Measure>& target = shapes[1]; target && state->HasWholeTarget)
  {
    problem.Target = std::move(*target);
  }
  this->Warn(state->Result.Details);
  this->State = std::move(state);
}

void vtkMongeRegistration::Execute(monge::Call& call)
{
  if (!this->State)
  {
    this->Solve(call);
  }
  const monge::LossProblem& problem = this->State->Problem;
  const monge::Registration& result = this->State->Result;
  const monge::Deformation& map =
    result.AtFrame(call.Step, call.Times.empty() ? 1 : call.Times[call.Step]);
  const bool smooth = this->Model == MODEL_SMOOTH;
  const monge::Holding apart =
    call.Ranks != nullptr ? monge::Holding::Alone : monge::Holding::Whole;
  monge::Report details = result.Details;
  for (int port = 0; port < 2; ++port)
  {
    vtkDataObject* input = this->State->Inputs[port];
    vtkDataObject* output = call.Outputs[port];
    if (input == nullptr)
    {
      continue;
    }
    const monge::Deformation own = port == 1 && this->ApplyInverse ? map.Inverse() : map;
    if (port == 1 && this->ApplyMode != APPLY_MOVE_POINTS)
    {
      monge::Report doubts;
      monge::CopyUnmoved(input, output);
      monge::ResampleThrough(*problem.Device, monge::DataView(input, { "ApplyTo" }), own,
        this->ApplyMode == APPLY_RESAMPLE_NEAREST, output, doubts);
      this->Warn(doubts);
    }
    else
    {
      monge::CopyInput(input, output);
      const monge::Context::Scope scope(this->Host(), apart);
      const std::vector<double> volumes = monge::ApplyDeformation(*problem.Device, output, own);
      if (smooth)
      {
        monge::AddPointArray(output, monge::NewArray("VolumeChange", volumes));
      }
      if (smooth && port == 0)
      {
        monge::Totals range;
        std::ranges::for_each(volumes, [&](double volume) { range.Bound(volume); });
        range = monge::Merged(call.Ranks, range);
        details.Merge(
          { { { "MinimumVolumeChange", range.Low }, { "MaximumVolumeChange", range.High } } });
      }
    }
    monge::AddField(output, MatrixArray("Matrix", own.AffinePart(), false));
  }
  vtkDataObject* output = call.Outputs[0];
  const monge::Context::Scope scope(
    this->Host(), this->State->HasWholeTarget ? apart : monge::Holding::Spread);
  const std::vector<double> residuals = monge::Residuals(*problem.Device,
    { .Positions = Subset(monge::ReadPositions(output), problem.SourceMap.Stored()),
      .Weights = problem.Source.Weights },
    problem.Target, this->State->Options);
  monge::AddPointArray(
    output, monge::NewArray("Residual", problem.SourceMap.Spread(residuals)), monge::Role::Scalars);
  monge::AddFields(output, details);
  if (result.Rival)
  {
    monge::AddField(output, MatrixArray("RivalMatrix", *result.Rival, false));
  }
  auto* table = call.Output<vtkTable>(2);
  monge::AddColumns(table, { &details });
  table->AddColumn(MatrixArray("Matrix", map.AffinePart(), true));
}
