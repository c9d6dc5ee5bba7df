// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeSinkhornLoss.h"

#include "Losses/FixedSinkhorn.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongeSinkhornLoss);

void vtkMongeSinkhornLoss::PrintSelf(ostream& os, vtkIndent indent)
{
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Blur: " << this->Blur << "\n";
  os << indent << "Reach: " << this->Reach << "\n";
  os << indent << "Schedule: " << this->Schedule << "\n";
  os << indent << "Tolerance: " << this->Tolerance << "\n";
  os << indent << "MaximumIterations: " << this->MaximumIterations << "\n";
  os << indent << "Iterations: " << this->Iterations << "\n";
  os << indent << "StartScale: " << this->StartScale << "\n";
}

monge::LossRecipe vtkMongeSinkhornLoss::Recipe() const
{
  monge::SinkhornOptions options{ this->Blur, {}, this->Tolerance, this->MaximumIterations };
  if (this->Reach != 0)
  {
    options.Reach = this->Reach;
  }
  return this->Schedule == SCHEDULE_FIXED
    ? monge::FixedSinkhorn(options, { this->Iterations, this->StartScale })
    : monge::Sinkhorn(options);
}
