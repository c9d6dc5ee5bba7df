// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeLoss
 * @brief A loss between two point clouds, with its options.
 *
 * In the formulas of its subclasses, the input has points x and weights a, and the target y and b.
 * Lengths are in the unit that the filter's Lengths chooses.
 */

#ifndef vtkMongeLoss_h
#define vtkMongeLoss_h

#include "vtkMongeFiltersModule.h" // For the export macro
#include "vtkObject.h"

namespace monge
{
struct LossRecipe;
}

class VTKMONGEFILTERS_EXPORT vtkMongeLoss : public vtkObject
{
public:
  vtkAbstractTypeMacro(vtkMongeLoss, vtkObject);

#ifndef __VTK_WRAP__
  /// For the filters. Throws if an option is out of range.
  virtual monge::LossRecipe Recipe() const = 0;
#endif

  vtkMongeLoss(const vtkMongeLoss&) = delete;
  void operator=(const vtkMongeLoss&) = delete;

protected:
  vtkMongeLoss() = default;
  ~vtkMongeLoss() override = default;
};

#endif
