// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeGaussianMixtureLoss
 * @brief How unlikely the input is under Gaussians around the points of the target: a soft Closest
 * Point.
 */

#ifndef vtkMongeGaussianMixtureLoss_h
#define vtkMongeGaussianMixtureLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongeGaussianMixtureLoss : public vtkMongeLoss
{
public:
  static vtkMongeGaussianMixtureLoss* New();
  vtkTypeMacro(vtkMongeGaussianMixtureLoss, vtkMongeLoss);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// The standard deviation of the Gaussians. The default is 0.1.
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

  vtkMongeGaussianMixtureLoss(const vtkMongeGaussianMixtureLoss&) = delete;
  void operator=(const vtkMongeGaussianMixtureLoss&) = delete;

protected:
  vtkMongeGaussianMixtureLoss() = default;
  ~vtkMongeGaussianMixtureLoss() override = default;

private:
  double Scale = 0.1;
  double Tolerance = 0.001;
};

#endif
