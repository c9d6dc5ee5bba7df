// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeGaussianKernelLoss.h"

#include "Losses/KernelNorm.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongeGaussianKernelLoss);

void vtkMongeGaussianKernelLoss::PrintSelf(ostream& os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Scale: " << this->Scale << "\n";
  os << indent << "Tolerance: " << this->Tolerance << "\n";
}

monge::LossRecipe vtkMongeGaussianKernelLoss::Recipe() const
{
  return monge::KernelNorm({ monge::Profile::Gaussian, this->Scale, 0 }, this->Tolerance);
}
