// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeExactTransportLoss.h"

#include "Losses/ExactTransport.h"

#include "vtkObjectFactory.h"

vtkStandardNewMacro(vtkMongeExactTransportLoss);

monge::LossRecipe vtkMongeExactTransportLoss::Recipe() const
{
  return monge::ExactTransport();
}
