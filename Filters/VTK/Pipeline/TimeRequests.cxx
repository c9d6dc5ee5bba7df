// SPDX-License-Identifier: BSD-3-Clause
#include "Pipeline/TimeRequests.h"

#include "Base/Error.h"

#include "vtkAlgorithm.h"
#include "vtkInformation.h"
#include "vtkInformationExecutivePortKey.h"
#include "vtkInformationVector.h"
#include "vtkStreamingDemandDrivenPipeline.h"

#include <algorithm>
#include <set>

namespace monge
{
using Pipeline = vtkStreamingDemandDrivenPipeline;

Timeline::Timeline(vtkInformation* input)
{
  if (input != nullptr)
  {
    this->IsContinuous = input->Length(Pipeline::TIME_STEPS()) == 0;
    auto* key = this->IsContinuous ? Pipeline::TIME_RANGE() : Pipeline::TIME_STEPS();
    this->Steps.assign(input->Get(key), input->Get(key) + input->Length(key));
  }
}

int Timeline::StepAt(double time) const
{
  constexpr double rounding = 1e-4; // Of the gap between two steps.
  const auto next = std::upper_bound(this->Steps.begin() + 1, this->Steps.end(), time);
  const bool isNext = next != this->Steps.end() && *next - time <= rounding * (*next - next[-1]);
  return static_cast<int>(next - this->Steps.begin()) - (isNext ? 0 : 1);
}

double Timeline::Snap(double time, int later) const
{
  if (this->IsContinuous)
  {
    return std::clamp(time, this->Steps.front(), std::max(this->Steps.front(), this->Steps.back()));
  }
  const std::ptrdiff_t step = std::ptrdiff_t{ this->StepAt(time) } + later;
  return this->Steps[std::clamp<std::ptrdiff_t>(step, 0, std::ssize(this->Steps) - 1)];
}

Clock ReadClock(vtkAlgorithm* filter, vtkInformationVector** inputs, vtkInformation* asked)
{
  Clock clock;
  for (int port = 0; port < filter->GetNumberOfInputPorts(); ++port)
  {
    const bool isSingle = inputs[port]->GetNumberOfInformationObjects() == 1;
    clock.Inputs.emplace_back(isSingle ? inputs[port]->GetInformationObject(0) : nullptr);
  }
  if (asked != nullptr && asked->Has(Pipeline::UPDATE_TIME_STEP()))
  {
    clock.Now = asked->Get(Pipeline::UPDATE_TIME_STEP());
  }
  return clock;
}

void AskForWholeExtent(vtkInformation* input)
{
  if (input->Has(Pipeline::WHOLE_EXTENT()))
  {
    input->Set(Pipeline::UPDATE_EXTENT(), input->Get(Pipeline::WHOLE_EXTENT()), 6);
  }
}

void UpdateInput(vtkInformation* input, std::optional<double> time, vtkInformation* asked)
{
  AskForWholeExtent(input);
  // A filter that runs block by block leaves its input asking for piece 0 of 1, on the ranks that
  // have blocks. That input may be this one too.
  for (auto* key : { Pipeline::UPDATE_PIECE_NUMBER(), Pipeline::UPDATE_NUMBER_OF_PIECES(),
         Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS() })
  {
    if (asked != nullptr && asked->Has(key))
    {
      input->Set(key, asked->Get(key));
    }
  }
  if (time)
  {
    input->Set(Pipeline::UPDATE_TIME_STEP(), *time);
  }
  vtkExecutive* producer = vtkExecutive::PRODUCER()->GetExecutive(input);
  if (producer->Update(vtkExecutive::PRODUCER()->GetPort(input)) == 0)
  {
    throw InvalidInput("An input could not be read", time ? Text(" at time ", *time) : "", ".");
  }
}

void ForEachInput(vtkAlgorithm* filter, vtkInformationVector** inputs,
  const std::function<void(int, vtkInformation*)>& f)
{
  for (int port = 0; port < filter->GetNumberOfInputPorts(); ++port)
  {
    for (int k = 0; k < inputs[port]->GetNumberOfInformationObjects(); ++k)
    {
      f(port, inputs[port]->GetInformationObject(k));
    }
  }
}

std::vector<double> InputTimes(vtkAlgorithm* filter, vtkInformationVector** inputs)
{
  std::set<double> times;
  ForEachInput(filter, inputs,
    [&](int /*port*/, vtkInformation* info)
    {
      const double* steps = info->Get(Pipeline::TIME_STEPS());
      times.insert(steps, steps + info->Length(Pipeline::TIME_STEPS()));
    });
  return { times.begin(), times.end() };
}

vtkInformation* AskedPort(vtkInformation* request, vtkInformationVector* outputs)
{
  return outputs->GetInformationObject(std::max(request->Get(vtkExecutive::FROM_OUTPUT_PORT()), 0));
}

int AskedStep(vtkInformation* asked, const std::vector<double>& times)
{
  if (!asked->Has(Pipeline::UPDATE_TIME_STEP()))
  {
    return static_cast<int>(times.size()) - 1;
  }
  const double time = asked->Get(Pipeline::UPDATE_TIME_STEP());
  auto step = std::lower_bound(times.begin(), times.end() - 1, time);
  if (step != times.begin() && time - step[-1] < *step - time)
  {
    --step;
  }
  return static_cast<int>(step - times.begin());
}
}
