// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeChamferLoss.h"

#include "Losses/ClosestPoint.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongeChamferLoss);

monge::LossRecipe vtkMongeChamferLoss::Recipe() const
{
  return monge::Chamfer();
}
