// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeHausdorffLoss.h"

#include "Losses/ClosestPoint.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongeHausdorffLoss);

void vtkMongeHausdorffLoss::PrintSelf(ostream& os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Percentile: " << this->Percentile << "\n";
}

monge::LossRecipe vtkMongeHausdorffLoss::Recipe() const
{
  return monge::Hausdorff(this->Percentile);
}
