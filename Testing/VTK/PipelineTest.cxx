// SPDX-License-Identifier: BSD-3-Clause
// The filters in a plain VTK pipeline, with no ParaView.

#include "vtkMongeDistance.h"
#include "vtkMongeGradientFlow.h"
#include "vtkMongePairedLoss.h"
#include "vtkMongeSinkhornLoss.h"

#include "vtkCallbackCommand.h"
#include "vtkDataArray.h"
#include "vtkFieldData.h"
#include "vtkNew.h"
#include "vtkPolyData.h"
#include "vtkSphereSource.h"

#include <gtest/gtest.h>

#include <cmath>

namespace
{
double LossOf(vtkAlgorithm* filter)
{
  return filter->GetOutputDataObject(0)->GetFieldData()->GetArray("Loss")->GetComponent(0, 0);
}

double CenterOf(vtkDataObject* data)
{
  return vtkPolyData::SafeDownCast(data)->GetCenter()[0];
}

/// Two spheres, one unit apart along x.
class Pipeline : public testing::Test
{
protected:
  Pipeline()
  {
    this->Far->SetCenter(1, 0, 0);
    this->Flow->SetInputConnection(this->Near->GetOutputPort());
    this->Flow->SetTargetConnection(this->Far->GetOutputPort());
  }

  vtkNew<vtkSphereSource> Near;
  vtkNew<vtkSphereSource> Far;
  vtkNew<vtkMongeGradientFlow> Flow;
};

TEST_F(Pipeline, TheDefaultFlowGivesItsLastFrame)
{
  this->Flow->Update();
  EXPECT_NEAR(CenterOf(this->Flow->GetOutputDataObject(0)), 1 - std::pow(0.95, 100), 1e-4);
  EXPECT_EQ(this->Near->GetOutput()->GetCenter()[0], 0);
}

TEST_F(Pipeline, ChangingTheLossOrAnInputStartsAfresh)
{
  vtkNew<vtkMongeSinkhornLoss> loss;
  this->Flow->SetLoss(loss);
  this->Flow->UpdateTimeStep(0);
  EXPECT_NEAR(LossOf(this->Flow), 0.5, 1e-5);
  this->Far->SetCenter(2, 0, 0);
  this->Flow->UpdateTimeStep(0);
  EXPECT_NEAR(LossOf(this->Flow), 2, 1e-5);
  loss->SetReach(0.1);
  this->Flow->UpdateTimeStep(0);
  EXPECT_LT(LossOf(this->Flow), 0.1);
}

TEST_F(Pipeline, AFlowOfAFlowLeavesTheFirstPlayingForOthers)
{
  vtkNew<vtkMongePairedLoss> paired;
  vtkNew<vtkMongeGradientFlow> second;
  vtkNew<vtkMongeDistance> diamond;
  this->Flow->SetLoss(paired);
  second->SetLoss(paired);
  second->SetInputConnection(this->Flow->GetOutputPort());
  second->SetTargetConnection(this->Near->GetOutputPort());
  second->SetInputTime(0.5);
  diamond->SetLoss(paired);
  diamond->SetInputConnection(this->Flow->GetOutputPort());
  diamond->SetTargetConnection(second->GetOutputPort());
  for (const int step : { 40, 3, 20 })
  {
    diamond->UpdateTimeStep(0.05 * step);
    const double gap = 1 - std::pow(0.95, step) - (1 - std::pow(0.95, 10)) * std::pow(0.95, step);
    EXPECT_NEAR(LossOf(diamond), gap * gap / 2, 1e-6);
  }
}

TEST_F(Pipeline, AnAbortLeavesEmptyOutputsAndTheNextUpdateWorks)
{
  vtkNew<vtkCallbackCommand> abort;
  abort->SetCallback([](vtkObject* filter, unsigned long, void*, void*)
    { vtkAlgorithm::SafeDownCast(filter)->AbortExecute = 1; });
  this->Flow->AddObserver(vtkCommand::ProgressEvent, abort);
  this->Flow->Update();
  EXPECT_EQ(this->Flow->GetOutputDataObject(0)->GetNumberOfElements(vtkDataObject::POINT), 0);
  this->Flow->RemoveObserver(abort);
  this->Flow->AbortExecute = 0;
  this->Flow->Update();
  EXPECT_NEAR(CenterOf(this->Flow->GetOutputDataObject(0)), 1 - std::pow(0.95, 100), 1e-4);
}
}
