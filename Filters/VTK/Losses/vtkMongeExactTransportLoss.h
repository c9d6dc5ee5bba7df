// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeExactTransportLoss
 * @brief The least cost of moving the input onto the target, at |x - y|^2 / 2: half the squared
 * Wasserstein distance.
 */

#ifndef vtkMongeExactTransportLoss_h
#define vtkMongeExactTransportLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongeExactTransportLoss : public vtkMongeLoss
{
public:
  static vtkMongeExactTransportLoss* New();
  vtkTypeMacro(vtkMongeExactTransportLoss, vtkMongeLoss);

#ifndef __VTK_WRAP__
  monge::LossRecipe Recipe() const override;
#endif

  vtkMongeExactTransportLoss(const vtkMongeExactTransportLoss&) = delete;
  void operator=(const vtkMongeExactTransportLoss&) = delete;

protected:
  vtkMongeExactTransportLoss() = default;
  ~vtkMongeExactTransportLoss() override = default;
};

#endif
