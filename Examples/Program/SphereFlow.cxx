// SPDX-License-Identifier: BSD-3-Clause
// Flows one sphere onto another in a plain VTK pipeline, and prints the loss on the way.

#include "vtkMongeGradientFlow.h"
#include "vtkMongeSinkhornLoss.h"

#include "vtkDataArray.h"
#include "vtkDataObject.h"
#include "vtkFieldData.h"
#include "vtkNew.h"
#include "vtkSphereSource.h"

#include <cstdio>

int main()
{
  vtkNew<vtkSphereSource> source;
  vtkNew<vtkSphereSource> target;
  target->SetCenter(2, 0, 0);

  vtkNew<vtkMongeSinkhornLoss> loss;
  loss->SetBlur(0.02);
  vtkNew<vtkMongeGradientFlow> flow;
  flow->SetInputConnection(source->GetOutputPort());
  flow->SetTargetConnection(target->GetOutputPort());
  flow->SetLoss(loss);
  flow->SetTimeStep(0.5);

  for (const double time : { 0.0, 0.5, 1.0 })
  {
    if (flow->UpdateTimeStep(time) == 0)
    {
      return 1;
    }
    vtkFieldData* results = flow->GetOutputDataObject(0)->GetFieldData();
    std::printf("time %.1f: loss %.3f\n", time, results->GetArray("Loss")->GetComponent(0, 0));
  }
  return 0;
}
