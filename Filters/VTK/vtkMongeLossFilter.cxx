// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeLossFilter.h"

#include "Error.h"
#include "Support/Call.h"
#include "Support/LossProblem.h"
#include "Support/Reading.h"
#include "vtkMongeSinkhornLoss.h"

#include <algorithm>

void vtkMongeLossFilter::PrintSelf(ostream& os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Lengths: " << this->Lengths << "\n";
  os << indent << "WeightByArea: " << this->WeightByArea << "\n";
  os << indent << "NormalizeWeights: " << this->NormalizeWeights << "\n";
  os << indent << "Precision: " << this->Precision << "\n";
}

vtkMongeLossFilter::~vtkMongeLossFilter() = default;

vtkMongeLossFilter::vtkMongeLossFilter()
  : Loss(vtkSmartPointer<vtkMongeSinkhornLoss>::New())
{
  this->SetNumberOfInputPorts(2);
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

monge::LossProblem vtkMongeLossFilter::ReadProblem(const monge::Call& call)
{
  if (this->Loss == nullptr)
  {
    throw monge::InvalidInput("No Loss is set.");
  }
  monge::LossProblem problem{ this->Loss->Recipe(),
    { static_cast<monge::Lengths>(this->Lengths), static_cast<monge::Precision>(this->Precision),
      this->NormalizeWeights } };
  problem.Coordinates = this->ArrayName(2);

  monge::Report doubts;
  const auto read = [&](int port, const char* role)
  {
    const monge::MeasureSource from{ this->ArrayName(2 + port), this->ArrayName(port),
      this->WeightByArea };
    monge::Measure measure = monge::ReadMeasure(call.Input(port), from, role);
    if (from.Coordinates.empty())
    {
      monge::CheckResolution(call.Input(port), measure, role, doubts);
    }
    return measure;
  };
  problem.Source = read(0, "Input");
  problem.Target = read(1, "Target");
  this->Warn(doubts);
  problem.Device = this->NewBackend(
    static_cast<double>(problem.Source.Size()) * static_cast<double>(problem.Target.Size()));
  return problem;
}
