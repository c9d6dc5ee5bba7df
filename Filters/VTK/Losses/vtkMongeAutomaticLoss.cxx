// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeAutomaticLoss.h"

#include "Losses/Loss.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongeAutomaticLoss);

monge::LossRecipe vtkMongeAutomaticLoss::Recipe() const
{
  return {};
}
