// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeFiberBundle
 * @brief Makes a Mobius strip, a cylinder or the unit tangent bundle of the sphere.
 *
 * The bundle has the point arrays FiberId, BaseCoordinates, BaseAngle and FiberCoordinates. Its
 * two-point lines are the links between fibers, with the cell arrays Weight and BaseDistance.
 */

#ifndef vtkMongeFiberBundle_h
#define vtkMongeFiberBundle_h

#include "vtkMongeAlgorithm.h"

class VTKMONGEFILTERS_EXPORT vtkMongeFiberBundle : public vtkMongeAlgorithm
{
public:
  static vtkMongeFiberBundle* New();
  vtkTypeMacro(vtkMongeFiberBundle, vtkMongeAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  enum TypeChoices
  {
    MOBIUS_STRIP,
    CYLINDER,
    SPHERE_UNIT_TANGENT
  };

  ///@{
  /// The two strips differ only in the twist of their links at one seam. The default is
  /// MOBIUS_STRIP.
  vtkSetClampMacro(Type, int, MOBIUS_STRIP, SPHERE_UNIT_TANGENT);
  vtkGetMacro(Type, int);
  ///@}

  ///@{
  /// The number of fibers. The default is 50.
  vtkSetMacro(BaseResolution, int);
  vtkGetMacro(BaseResolution, int);
  ///@}

  ///@{
  /// The number of points in each fiber. The default is 20.
  vtkSetMacro(FiberResolution, int);
  vtkGetMacro(FiberResolution, int);
  ///@}

  ///@{
  /// Two fibers are linked if either is among this many nearest of the other. The default is 24.
  vtkSetMacro(BaseNeighbors, int);
  vtkGetMacro(BaseNeighbors, int);
  ///@}

  vtkMongeFiberBundle(const vtkMongeFiberBundle&) = delete;
  void operator=(const vtkMongeFiberBundle&) = delete;

protected:
  vtkMongeFiberBundle();
  ~vtkMongeFiberBundle() override;

  void Execute(monge::Call& call) override;

private:
  int Type = MOBIUS_STRIP;
  int BaseResolution = 50;
  int FiberResolution = 20;
  int BaseNeighbors = 24;
};

#endif
