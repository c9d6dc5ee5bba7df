// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeHausdorffLoss
 * @brief The largest distance from a point of either cloud to the other cloud. It has no velocity.
 */

#ifndef vtkMongeHausdorffLoss_h
#define vtkMongeHausdorffLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongeHausdorffLoss : public vtkMongeLoss
{
public:
  static vtkMongeHausdorffLoss* New();
  vtkTypeMacro(vtkMongeHausdorffLoss, vtkMongeLoss);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// Takes this weighted percentile of the distances in each direction, which ignores outliers. The
  /// default is 100.
  vtkSetMacro(Percentile, double);
  vtkGetMacro(Percentile, double);
  ///@}

#ifndef __VTK_WRAP__
  monge::LossRecipe Recipe() const override;
#endif

  vtkMongeHausdorffLoss(const vtkMongeHausdorffLoss&) = delete;
  void operator=(const vtkMongeHausdorffLoss&) = delete;

protected:
  vtkMongeHausdorffLoss() = default;
  ~vtkMongeHausdorffLoss() override = default;

private:
  double Percentile = 100;
};

#endif
