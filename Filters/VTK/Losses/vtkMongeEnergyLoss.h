// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeEnergyLoss
 * @brief The energy distance: half the squared kernel norm of the difference, with the kernel -r.
 */

#ifndef vtkMongeEnergyLoss_h
#define vtkMongeEnergyLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongeEnergyLoss : public vtkMongeLoss
{
public:
  static vtkMongeEnergyLoss* New();
  vtkTypeMacro(vtkMongeEnergyLoss, vtkMongeLoss);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// The unit of r. The default is 1.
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

  vtkMongeEnergyLoss(const vtkMongeEnergyLoss&) = delete;
  void operator=(const vtkMongeEnergyLoss&) = delete;

protected:
  vtkMongeEnergyLoss() = default;
  ~vtkMongeEnergyLoss() override = default;

private:
  double Scale = 1;
  double Smoothing = 1e-05;
  double Tolerance = 0.001;
};

#endif
