// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeLossFilter.h"

#include "Base/Error.h"
#include "Convert/Boundary.h"
#include "Fields/IgnoredFields.h"
#include "Parallel/Pooling.h"
#include "Pipeline/Call.h"
#include "Pipeline/LossProblem.h"
#include "vtkMongeSinkhornLoss.h"

#include <algorithm>

vtkMongeLossFilter::~vtkMongeLossFilter() = default;

vtkMongeLossFilter::vtkMongeLossFilter()
  : Loss(vtkSmartPointer<vtkMongeSinkhornLoss>::New())
{
  this->SetPorts(
    { .Inputs = { monge::CloudInput, monge::CloudInput }, .Outputs = { monge::PolyOutput } });
}

void vtkMongeLossFilter::SetLoss(vtkMongeLoss* loss)
{
  if (this->Loss != loss)
  {
    this->Loss = loss;
    this->Modified();
  }
}

vtkMongeLoss* vtkMongeLossFilter::GetLoss()
{
  return this->Loss;
}

vtkMTimeType vtkMongeLossFilter::GetMTime()
{
  return std::max(this->Superclass::GetMTime(), this->Loss != nullptr ? this->Loss->GetMTime() : 0);
}

monge::LossProblem vtkMongeLossFilter::ReadOptions()
{
  if (this->Loss == nullptr)
  {
    throw monge::InvalidInput("No Loss is set.");
  }
  return { .Recipe = this->Loss->Recipe(),
    .Options = { .LengthsAre = static_cast<monge::Lengths>(this->Lengths),
      .PairTerms = static_cast<monge::Precision>(this->Precision),
      .NormalizeWeights = this->NormalizeWeights } };
}

bool vtkMongeLossFilter::ComparesClouds()
{
  const monge::LossRecipe recipe = this->ReadOptions().Recipe;
  return !recipe.PairsByIndex && !recipe.UsesSurfaces;
}

monge::CloudOptions vtkMongeLossFilter::CloudOptions(int port, const std::string& role)
{
  return { .View = monge::ViewOptions{ .Role = role,
             .SkipInvalid = this->GetSkipInvalidPoints(),
             .Coordinates = this->PointArrayName(2 + port),
             .Ranks = this->Host().Holders() },
    .Weights = this->PointArrayName(port),
    .ByArea = this->WeightByArea };
}

monge::Measure vtkMongeLossFilter::ReadCloud(vtkDataObject* data, int port, const std::string& role)
{
  monge::Report doubts;
  monge::Measure measure = monge::ReadCloud(data, this->CloudOptions(port, role), doubts).Content;
  this->Warn(doubts);
  return measure;
}

monge::LossProblem vtkMongeLossFilter::ReadProblem(const monge::Call& call)
{
  monge::LossProblem problem = this->ReadOptions();
  monge::Report doubts;
  const auto read = [&](int port, const char* role, const std::vector<std::string>& columns)
  {
    monge::CloudOptions options = this->CloudOptions(port, role);
    options.Tracers = true;
    options.Surface = problem.Recipe.UsesSurfaces || this->NeedsFaces(port);
    // The Automatic loss samples faces by their area already.
    options.ByArea = options.ByArea && problem.Recipe.Bind;
    options.Columns = columns;
    options.Host = &this->Host();
    return monge::ReadCloud(call.Input(port), options, doubts);
  };
  monge::InputCloud source = read(0, "Input", {});
  monge::InputCloud target = read(1, "Target", source.Map.Columns);
  if (problem.Recipe.PairsByIndex)
  {
    monge::PairUp(source, target, doubts);
  }
  if (std::ranges::all_of(
        std::array{ 0, 1, 2, 3 }, [&](int k) { return this->ArrayName(k).empty(); }))
  {
    monge::WarnOfIgnoredFields(call.Input(0), call.Input(1),
      "Choose them as InputWeights and TargetWeights, or use Field Transport (FieldTransport), "
      "which also knows the cells' volumes.",
      doubts);
  }
  monge::PoolWarnings(call.Ranks, doubts);
  this->Warn(doubts);
  problem.Source = std::move(source.Content);
  problem.Target = std::move(target.Content);
  if (problem.Recipe.UsesSurfaces && target.Map.Coordinates.empty())
  {
    problem.Target =
      monge::ReadBoundary(target.Map.Data, call.View("Target")).value_or(problem.Target);
  }
  problem.SourceMap = std::move(source.Map);
  problem.TargetMap = std::move(target.Map);
  const auto rows = monge::SumOver<double>(call.Ranks, problem.Source.Size());
  const auto columns = monge::SumOver<double>(call.Ranks, problem.Target.Size());
  problem.Device =
    this->NewBackend(problem.Recipe.Cost.Work(rows, columns, problem.Source.Dimension()));
  return problem;
}
