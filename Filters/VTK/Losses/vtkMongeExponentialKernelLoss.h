// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeExponentialKernelLoss
 * @brief Half the squared kernel norm (MMD) of the difference, with the kernel exp(-r).
 */

#ifndef vtkMongeExponentialKernelLoss_h
#define vtkMongeExponentialKernelLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongeExponentialKernelLoss : public vtkMongeLoss
{
public:
  static vtkMongeExponentialKernelLoss* New();
  vtkTypeMacro(vtkMongeExponentialKernelLoss, vtkMongeLoss);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// The unit of r. The default is 0.2.
  vtkSetMacro(Scale, double);
  vtkGetMacro(Scale, double);
  ///@}

  ///@{
  /// Added to the squared distance, in units of Scale squared, to round the tip of the kernel. It
  /// may be 0. The default is 1e-05.
  vtkSetMacro(Smoothing, double);
  vtkGetMacro(Smoothing, double);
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

  vtkMongeExponentialKernelLoss(const vtkMongeExponentialKernelLoss&) = delete;
  void operator=(const vtkMongeExponentialKernelLoss&) = delete;

protected:
  vtkMongeExponentialKernelLoss() = default;
  ~vtkMongeExponentialKernelLoss() override = default;

private:
  double Scale = 0.2;
  double Smoothing = 1e-05;
  double Tolerance = 0.001;
};

#endif
