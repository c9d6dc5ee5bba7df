// SPDX-License-Identifier: BSD-3-Clause
#include "Pipeline/Snapshot.h"

#include "Convert/FromVtk.h"
#include "Convert/ToVtk.h"

#include "vtkAlgorithm.h"
#include "vtkInformation.h"
#include "vtkStreamingDemandDrivenPipeline.h"

#include <map>

namespace monge
{
namespace
{
using Pipeline = vtkStreamingDemandDrivenPipeline;

/// A source may write its next step into the same arrays.
vtkSmartPointer<vtkDataObject> Lasting(vtkDataObject* data)
{
  auto copy = vtk::TakeSmartPointer(data->NewInstance());
  if (data->IsA("vtkUniformGridAMR") == 0)
  {
    copy->DeepCopy(data);
    return copy;
  }
  // A deep copy of AMR has no grids.
  CopyUnmoved(data, copy);
  for (vtkDataSet* grid : Leaves(copy))
  {
    grid->ShallowCopy(Lasting(grid));
  }
  return copy;
}
}

Report Snapshot::Take(vtkAlgorithm* filter, vtkInformationVector** inputs, const TimePlan& plan,
  bool playsInTime, vtkInformation* asked)
{
  std::map<std::pair<vtkInformation*, double>, vtkSmartPointer<vtkDataObject>> readings;
  std::map<vtkInformation*, double> restingTimes;
  ForEachInput(filter, inputs,
    [&](int port, vtkInformation* info)
    {
      for (std::size_t k = 0; port < std::ssize(this->Times) && k < this->Times[port].size(); ++k)
      {
        readings[{ info, this->Times[port][k] }] = this->Inputs[port][k];
      }
      if (plan.HasReads(port) && info->Has(Pipeline::UPDATE_TIME_STEP()))
      {
        restingTimes[info] = info->Get(Pipeline::UPDATE_TIME_STEP());
      }
    });

  Report doubts;
  Snapshot next{ .Inputs = Call::Connections(filter->GetNumberOfInputPorts()),
    .Times = plan.Reads };
  ForEachInput(filter, inputs,
    [&](int port, vtkInformation* info)
    {
      if (!plan.HasReads(port))
      {
        const bool borrows = playsInTime && info->Has(Pipeline::TIME_RANGE());
        const vtkSmartPointer<vtkDataObject> data = vtkDataObject::GetData(info);
        next.Inputs[port].push_back(ExpandHyperTrees(borrows ? Lasting(data) : data, doubts));
        next.HasBorrowedTime = next.HasBorrowedTime || borrows;
        return;
      }
      for (const double time : plan.Reads[port])
      {
        vtkSmartPointer<vtkDataObject>& reading = readings[{ info, time }];
        if (reading == nullptr)
        {
          UpdateInput(info, time, asked);
          reading = ExpandHyperTrees(Lasting(vtkDataObject::GetData(info)), doubts);
        }
        next.Inputs[port].push_back(reading);
      }
    });
  ForEachInput(filter, inputs,
    [&](int /*port*/, vtkInformation* info)
    {
      if (restingTimes.contains(info))
      {
        UpdateInput(info, restingTimes[info], asked);
      }
    });
  *this = std::move(next);
  return doubts;
}
}
