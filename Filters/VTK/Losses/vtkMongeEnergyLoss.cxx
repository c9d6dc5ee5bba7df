// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeEnergyLoss.h"

#include "Losses/KernelNorm.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongeEnergyLoss);

void vtkMongeEnergyLoss::PrintSelf(ostream& os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Scale: " << this->Scale << "\n";
  os << indent << "Smoothing: " << this->Smoothing << "\n";
  os << indent << "Tolerance: " << this->Tolerance << "\n";
}

monge::LossRecipe vtkMongeEnergyLoss::Recipe() const
{
  return monge::KernelNorm(
    { monge::Profile::Energy, this->Scale, this->Smoothing }, this->Tolerance);
}
