// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeGaussianMixtureLoss.h"

#include "Losses/GaussianMixture.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongeGaussianMixtureLoss);

void vtkMongeGaussianMixtureLoss::PrintSelf(ostream& os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Scale: " << this->Scale << "\n";
  os << indent << "Tolerance: " << this->Tolerance << "\n";
}

monge::LossRecipe vtkMongeGaussianMixtureLoss::Recipe() const
{
  return monge::GaussianMixture(this->Scale, this->Tolerance);
}
