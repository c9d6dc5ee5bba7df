// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeClosestPointLoss.h"

#include "Losses/ClosestPoint.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongeClosestPointLoss);

monge::LossRecipe vtkMongeClosestPointLoss::Recipe() const
{
  return monge::ClosestPoint();
}
