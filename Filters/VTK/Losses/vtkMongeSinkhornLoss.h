// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeSinkhornLoss
 * @brief The debiased Sinkhorn divergence: optimal transport at the cost |x - y|^2 / 2, blurred.
 */

#ifndef vtkMongeSinkhornLoss_h
#define vtkMongeSinkhornLoss_h

#include "vtkMongeLoss.h"

class VTKMONGEFILTERS_EXPORT vtkMongeSinkhornLoss : public vtkMongeLoss
{
public:
  static vtkMongeSinkhornLoss* New();
  vtkTypeMacro(vtkMongeSinkhornLoss, vtkMongeLoss);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// Detail finer than this length is ignored. A smaller blur is sharper and slower. The default is
  /// 0.05.
  vtkSetMacro(Blur, double);
  vtkGetMacro(Blur, double);
  ///@}

  ///@{
  /// Mass with no partner within about this length may stay unmatched, which suits outliers and
  /// partial overlap. With 0, all mass is matched. The default is 0.
  vtkSetMacro(Reach, double);
  vtkGetMacro(Reach, double);
  ///@}

  enum ScheduleChoices
  {
    SCHEDULE_CONVERGED,
    SCHEDULE_FIXED
  };

  ///@{
  /// Converged solves to the tolerance. Fixed takes a set number of steps, as GeomLoss does, and
  /// may be far from the true value. The default is SCHEDULE_CONVERGED.
  vtkSetClampMacro(Schedule, int, SCHEDULE_CONVERGED, SCHEDULE_FIXED);
  vtkGetMacro(Schedule, int);
  ///@}

  ///@{
  /// The share of the mass that may be misplaced. At 0.0001, the loss is within 0.1% and the
  /// velocity within 1%. The default is 0.0001.
  vtkSetMacro(Tolerance, double);
  vtkGetMacro(Tolerance, double);
  ///@}

  ///@{
  /// The solver gives up, with a warning, after this many iterations at one blur and resolution.
  /// The default is 5000.
  vtkSetMacro(MaximumIterations, int);
  vtkGetMacro(MaximumIterations, int);
  ///@}

  ///@{
  /// The steps of the fixed schedule. The default is 20.
  vtkSetMacro(Iterations, int);
  vtkGetMacro(Iterations, int);
  ///@}

  ///@{
  /// The blur at which the fixed schedule starts. The default is 1.
  vtkSetMacro(StartScale, double);
  vtkGetMacro(StartScale, double);
  ///@}

#ifndef __VTK_WRAP__
  monge::LossRecipe Recipe() const override;
#endif

  vtkMongeSinkhornLoss(const vtkMongeSinkhornLoss&) = delete;
  void operator=(const vtkMongeSinkhornLoss&) = delete;

protected:
  vtkMongeSinkhornLoss() = default;
  ~vtkMongeSinkhornLoss() override = default;

private:
  double Blur = 0.05;
  double Reach = 0;
  int Schedule = SCHEDULE_CONVERGED;
  double Tolerance = 0.0001;
  int MaximumIterations = 5000;
  int Iterations = 20;
  double StartScale = 1;
};

#endif
