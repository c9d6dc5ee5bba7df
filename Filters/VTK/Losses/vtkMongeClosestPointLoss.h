// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeClosestPointLoss
 * @brief Half the mean squared distance from the input to the nearest point of the target.
 */

#ifndef vtkMongeClosestPointLoss_h
#define vtkMongeClosestPointLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongeClosestPointLoss : public vtkMongeLoss
{
public:
  static vtkMongeClosestPointLoss* New();
  vtkTypeMacro(vtkMongeClosestPointLoss, vtkMongeLoss);

#ifndef __VTK_WRAP__
  monge::LossRecipe Recipe() const override;
#endif

  vtkMongeClosestPointLoss(const vtkMongeClosestPointLoss&) = delete;
  void operator=(const vtkMongeClosestPointLoss&) = delete;

protected:
  vtkMongeClosestPointLoss() = default;
  ~vtkMongeClosestPointLoss() override = default;
};

#endif
