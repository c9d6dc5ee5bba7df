// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeAutomaticLoss
 * @brief Lets vtkMongeRegistration choose how to compare the clouds. No other filter takes it.
 */

#ifndef vtkMongeAutomaticLoss_h
#define vtkMongeAutomaticLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongeAutomaticLoss : public vtkMongeLoss
{
public:
  static vtkMongeAutomaticLoss* New();
  vtkTypeMacro(vtkMongeAutomaticLoss, vtkMongeLoss);

#ifndef __VTK_WRAP__
  /// One that binds nothing.
  monge::LossRecipe Recipe() const override;
#endif

  vtkMongeAutomaticLoss(const vtkMongeAutomaticLoss&) = delete;
  void operator=(const vtkMongeAutomaticLoss&) = delete;

protected:
  vtkMongeAutomaticLoss() = default;
  ~vtkMongeAutomaticLoss() override = default;
};

#endif
