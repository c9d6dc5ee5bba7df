// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeGaussianKernelLoss
 * @brief Half the squared kernel norm (MMD) of the difference, with the kernel exp(-r^2 / 2).
 */

#ifndef vtkMongeGaussianKernelLoss_h
#define vtkMongeGaussianKernelLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongeGaussianKernelLoss : public vtkMongeLoss
{
public:
  static vtkMongeGaussianKernelLoss* New();
  vtkTypeMacro(vtkMongeGaussianKernelLoss, vtkMongeLoss);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// The unit of r. Points further apart than a few of these do not see each other. The default is
  /// 0.1.
  vtkSetMacro(Scale, double);
  vtkGetMacro(Scale, double);
  ///@}

  ///@{
  /// The relative error allowed in the velocity of large clouds, which are summed by a tree. With
  /// 0, all pairs are summed. The default is 0.001.
  vtkSetMacro(Tolerance, double);
  vtkGetMacro(Tolerance, double);
  ///@}

#ifndef __VTK_WRAP__
  monge::LossRecipe Recipe() const override;
#endif

  vtkMongeGaussianKernelLoss(const vtkMongeGaussianKernelLoss&) = delete;
  void operator=(const vtkMongeGaussianKernelLoss&) = delete;

protected:
  vtkMongeGaussianKernelLoss() = default;
  ~vtkMongeGaussianKernelLoss() override = default;

private:
  double Scale = 0.1;
  double Tolerance = 0.001;
};

#endif
