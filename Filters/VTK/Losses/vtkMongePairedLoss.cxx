// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongePairedLoss.h"

#include "Losses/Paired.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongePairedLoss);

monge::LossRecipe vtkMongePairedLoss::Recipe() const
{
  return monge::Paired();
}
