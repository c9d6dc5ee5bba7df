// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongePairedLoss
 * @brief Half the mean squared distance between points of the same index.
 */

#ifndef vtkMongePairedLoss_h
#define vtkMongePairedLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongePairedLoss : public vtkMongeLoss
{
public:
  static vtkMongePairedLoss* New();
  vtkTypeMacro(vtkMongePairedLoss, vtkMongeLoss);

#ifndef __VTK_WRAP__
  monge::LossRecipe Recipe() const override;
#endif

  vtkMongePairedLoss(const vtkMongePairedLoss&) = delete;
  void operator=(const vtkMongePairedLoss&) = delete;

protected:
  vtkMongePairedLoss() = default;
  ~vtkMongePairedLoss() override = default;
};

#endif
