// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeExponentialKernelLoss.h"

#include "Losses/KernelNorm.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongeExponentialKernelLoss);

void vtkMongeExponentialKernelLoss::PrintSelf(ostream& os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Scale: " << this->Scale << "\n";
  os << indent << "Smoothing: " << this->Smoothing << "\n";
  os << indent << "Tolerance: " << this->Tolerance << "\n";
}

monge::LossRecipe vtkMongeExponentialKernelLoss::Recipe() const
{
  return monge::KernelNorm(
    { monge::Profile::Exponential, this->Scale, this->Smoothing }, this->Tolerance);
}
