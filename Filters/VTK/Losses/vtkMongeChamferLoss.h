// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeChamferLoss
 * @brief The mean of the Closest Point loss in the two directions.
 */

#ifndef vtkMongeChamferLoss_h
#define vtkMongeChamferLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongeChamferLoss : public vtkMongeLoss
{
public:
  static vtkMongeChamferLoss* New();
  vtkTypeMacro(vtkMongeChamferLoss, vtkMongeLoss);

#ifndef __VTK_WRAP__
  monge::LossRecipe Recipe() const override;
#endif

  vtkMongeChamferLoss(const vtkMongeChamferLoss&) = delete;
  void operator=(const vtkMongeChamferLoss&) = delete;

protected:
  vtkMongeChamferLoss() = default;
  ~vtkMongeChamferLoss() override = default;
};

#endif
