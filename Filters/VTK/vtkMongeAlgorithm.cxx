// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeAlgorithm.h"

#include "Compute/Backend.h"
#include "Error.h"
#include "Report.h"
#include "Support/Call.h"

#include "vtkInformation.h"
#include "vtkInformationVector.h"
#include "vtkMultiProcessController.h"
#include "vtkPolyData.h"
#include "vtkStreamingDemandDrivenPipeline.h"

#include <algorithm>
#include <set>

using Pipeline = vtkStreamingDemandDrivenPipeline;

namespace
{
/// Calls f(port, information) for each connection.
template <class F>
void ForEachInput(vtkAlgorithm* filter, vtkInformationVector** inputs, const F& f)
{
  for (int port = 0; port < filter->GetNumberOfInputPorts(); ++port)
  {
    for (int k = 0; k < inputs[port]->GetNumberOfInformationObjects(); ++k)
    {
      f(port, inputs[port]->GetInformationObject(k));
    }
  }
}

/// The steps of all the inputs. The pipeline itself passes on only those of the first.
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

/// Only the port that was asked holds the current request.
vtkInformation* AskedPort(vtkInformation* request, vtkInformationVector* outputs)
{
  return outputs->GetInformationObject(std::max(request->Get(vtkExecutive::FROM_OUTPUT_PORT()), 0));
}

/// The step nearest to the time asked for, or the last if none was.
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

void RefuseSeveralRanks(vtkInformation* asked)
{
  vtkMultiProcessController* controller = vtkMultiProcessController::GetGlobalController();
  const int ranks = std::max(controller != nullptr ? controller->GetNumberOfProcesses() : 1,
    asked->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()));
  if (ranks > 1)
  {
    throw monge::InvalidInput("MongeKit needs all the points in one process, but the data is split "
                              "over ",
      ranks, " MPI ranks or pieces. Run on one rank: it uses all the cores.");
  }
}
}

struct vtkMongeAlgorithm::Internals
{
  std::unique_ptr<monge::Context> Host;
  bool PlaysInTime = false;
  vtkMTimeType SnapshotTime = 0;
  monge::Call::Connections Snapshot;
};

vtkMongeAlgorithm::vtkMongeAlgorithm()
  : State(std::make_unique<Internals>())
{
}

vtkMongeAlgorithm::~vtkMongeAlgorithm() = default;

void vtkMongeAlgorithm::PrintSelf(ostream& os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Device: " << this->Device << "\n";
  os << indent << "NumberOfThreads: " << this->NumberOfThreads << "\n";
  os << indent << "InputTime: " << this->InputTime << "\n";
}

vtkSmartPointer<vtkDataObject> vtkMongeAlgorithm::NewOutput(int /*port*/, vtkDataObject* /*input*/)
{
  return vtkSmartPointer<vtkPolyData>::New();
}

std::string vtkMongeAlgorithm::ArrayName(int index)
{
  const char* name = this->GetInputArrayInformation(index)->Get(vtkDataObject::FIELD_NAME());
  return name == nullptr || std::string(name) == "None" ? "" : name;
}

void vtkMongeAlgorithm::SetPointArray(int index, const char* name)
{
  // Only the name is used. The port is always 0, here and in the XML, because ParaView 5.11 crashes
  // on an array of another port unless that port's arrays come first.
  this->SetInputArrayToProcess(
    index, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS, name != nullptr ? name : "");
}

std::vector<double> vtkMongeAlgorithm::UnitTimes(int frames)
{
  constexpr int most = 100000;
  if (frames < 2 || frames > most)
  {
    throw monge::InvalidInput(
      "NumberOfFrames must be between 2 and ", most, ", but is ", frames, ".");
  }
  std::vector<double> times(frames);
  for (int k = 0; k < frames; ++k)
  {
    times[k] = k / (frames - 1.0);
  }
  return times;
}

std::optional<double> vtkMongeAlgorithm::UnlessZero(double value)
{
  return value != 0 ? std::optional(value) : std::nullopt;
}

monge::Context& vtkMongeAlgorithm::Host()
{
  return *this->State->Host;
}

std::unique_ptr<monge::Backend> vtkMongeAlgorithm::NewBackend(double pairs)
{
  return monge::MakeBackend(this->Host(), static_cast<monge::Device>(this->Device), pairs);
}

void vtkMongeAlgorithm::Warn(const monge::Report& report)
{
  for (const std::string& warning : report.Warnings)
  {
    vtkWarningMacro(<< warning);
  }
}

int vtkMongeAlgorithm::FillInputPortInformation(int /*port*/, vtkInformation* info)
{
  // Naming composite data keeps the pipeline from running the filter once for each block.
  info->Set(vtkAlgorithm::INPUT_REQUIRED_DATA_TYPE(), "vtkDataSet");
  info->Append(vtkAlgorithm::INPUT_REQUIRED_DATA_TYPE(), "vtkCompositeDataSet");
  return 1;
}

int vtkMongeAlgorithm::RequestDataObject(
  vtkInformation* /*request*/, vtkInformationVector** inputs, vtkInformationVector* outputs)
{
  vtkDataObject* input =
    this->GetNumberOfInputPorts() > 0 ? vtkDataObject::GetData(inputs[0], 0) : nullptr;
  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port)
  {
    vtkInformation* info = outputs->GetInformationObject(port);
    const vtkSmartPointer<vtkDataObject> wanted = this->NewOutput(port, input);
    vtkDataObject* present = vtkDataObject::GetData(info);
    if (present == nullptr || present->GetDataObjectType() != wanted->GetDataObjectType())
    {
      info->Set(vtkDataObject::DATA_OBJECT(), wanted);
    }
  }
  return 1;
}

int vtkMongeAlgorithm::RequestInformation(
  vtkInformation* /*request*/, vtkInformationVector** inputs, vtkInformationVector* outputs)
{
  std::vector<double> times;
  try
  {
    times = this->Times();
  }
  catch (const std::exception&)
  {
    // RequestData reports it, and can also empty the outputs.
  }
  this->State->PlaysInTime = !times.empty();
  if (times.empty())
  {
    times = InputTimes(this, inputs);
  }

  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port)
  {
    vtkInformation* info = outputs->GetInformationObject(port);
    if (this->GetNumberOfInputPorts() == 0)
    {
      info->Set(vtkAlgorithm::CAN_HANDLE_PIECE_REQUEST(), 1);
    }
    if (vtkDataObject::GetData(info)->GetExtentType() != VTK_3D_EXTENT)
    {
      info->Remove(Pipeline::WHOLE_EXTENT());
    }
    if (!times.empty())
    {
      const double range[2] = { times.front(), times.back() };
      info->Set(Pipeline::TIME_STEPS(), times.data(), static_cast<int>(times.size()));
      info->Set(Pipeline::TIME_RANGE(), range, 2);
    }
    else if (info->Has(Pipeline::TIME_STEPS()))
    {
      info->Remove(Pipeline::TIME_STEPS());
      info->Remove(Pipeline::TIME_RANGE());
    }
  }
  return 1;
}

bool vtkMongeAlgorithm::SnapshotIsStale()
{
  return this->State->SnapshotTime !=
    vtkDemandDrivenPipeline::SafeDownCast(this->GetExecutive())->GetPipelineMTime();
}

int vtkMongeAlgorithm::RequestUpdateExtent(
  vtkInformation* /*request*/, vtkInformationVector** inputs, vtkInformationVector* /*outputs*/)
{
  const bool takesSnapshot = this->State->PlaysInTime && this->SnapshotIsStale();
  ForEachInput(this, inputs,
    [&](int /*port*/, vtkInformation* info)
    {
      if (info->Has(Pipeline::WHOLE_EXTENT()))
      {
        info->Set(Pipeline::UPDATE_EXTENT(), info->Get(Pipeline::WHOLE_EXTENT()), 6);
      }
      if (takesSnapshot && info->Has(Pipeline::TIME_RANGE()))
      {
        const double* range = info->Get(Pipeline::TIME_RANGE());
        info->Set(
          Pipeline::UPDATE_TIME_STEP(), std::min(std::max(this->InputTime, range[0]), range[1]));
      }
    });
  return 1;
}

void vtkMongeAlgorithm::Run(
  vtkInformation* request, vtkInformationVector** inputs, vtkInformationVector* outputs)
{
  Internals& state = *this->State;
  vtkInformation* asked = AskedPort(request, outputs);
  RefuseSeveralRanks(asked);
  const std::vector<double> times = this->Times();

  if (times.empty() || this->SnapshotIsStale())
  {
    this->Forget();
    state.Host = std::make_unique<monge::Context>(this->NumberOfThreads,
      [this](double share)
      {
        this->UpdateProgress(share);
        return this->GetAbortExecute() == 0;
      });
    bool borrowedTime = false;
    state.Snapshot.assign(this->GetNumberOfInputPorts(), {});
    ForEachInput(this, inputs,
      [&](int port, vtkInformation* info)
      {
        vtkSmartPointer<vtkDataObject> data = vtkDataObject::GetData(info);
        if (!times.empty() && info->Has(Pipeline::TIME_RANGE()))
        {
          borrowedTime = true;
          const auto copy = vtk::TakeSmartPointer(data->NewInstance());
          copy->DeepCopy(data);
          data = copy;
        }
        state.Snapshot[port].push_back(data);
      });
    state.SnapshotTime =
      vtkDemandDrivenPipeline::SafeDownCast(this->GetExecutive())->GetPipelineMTime();
    if (borrowedTime && asked->Has(Pipeline::UPDATE_TIME_STEP()))
    {
      // A second pass puts the inputs back at the pipeline's time, for their other consumers.
      request->Set(Pipeline::CONTINUE_EXECUTING(), 1);
      return;
    }
  }

  monge::Call call{ times.empty() ? std::move(state.Snapshot) : state.Snapshot, {}, times,
    times.empty() ? 0 : AskedStep(asked, times) };
  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port)
  {
    call.Outputs.push_back(vtkDataObject::GetData(outputs, port));
    call.Outputs.back()->Initialize();
  }
  const monge::Context::Stage whole(*state.Host, 0, 1);
  this->Execute(call);
  const bool follows =
    asked->Has(Pipeline::TIME_RANGE()) && asked->Has(Pipeline::UPDATE_TIME_STEP());
  for (std::size_t port = 0; port < call.Outputs.size() && (follows || !times.empty()); ++port)
  {
    call.Outputs[port]->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(),
      times.empty() ? asked->Get(Pipeline::UPDATE_TIME_STEP()) : times[call.Step]);
  }
}

int vtkMongeAlgorithm::RequestData(
  vtkInformation* request, vtkInformationVector** inputs, vtkInformationVector* outputs)
{
  request->Remove(Pipeline::CONTINUE_EXECUTING());
  bool aborted = false;
  try
  {
    this->Run(request, inputs, outputs);
    return 1;
  }
  catch (const monge::Aborted&)
  {
    aborted = true;
    this->AbortExecute = 0;
  }
  catch (const std::bad_alloc&)
  {
    vtkErrorMacro("There is not enough memory. Use fewer points, or close other data.");
  }
  catch (const std::exception& error)
  {
    vtkErrorMacro(<< error.what());
  }

  // Outputs that are not marked as generated are computed afresh at the next update.
  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port)
  {
    vtkDataObject::GetData(outputs, port)->Initialize();
    if (aborted)
    {
      outputs->GetInformationObject(port)->Set(Pipeline::DATA_NOT_GENERATED(), 1);
    }
  }
  return aborted ? 1 : 0;
}
