// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeBuildFiberBundle
 * @brief Makes a bundle from points with base and fiber coordinates.
 *
 * Points with equal base coordinates make a fiber. In each pair of neighboring fibers, every point
 * is linked to the point of the other fiber that is nearest in fiber coordinates. A link weighs 1
 * if both ends pick it, and one half if only one does.
 */

#ifndef vtkMongeBuildFiberBundle_h
#define vtkMongeBuildFiberBundle_h

#include "vtkMongeAlgorithm.h"

class VTKMONGEFILTERS_EXPORT vtkMongeBuildFiberBundle : public vtkMongeAlgorithm
{
public:
  static vtkMongeBuildFiberBundle* New();
  vtkTypeMacro(vtkMongeBuildFiberBundle, vtkMongeAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  /// A point array that is the same on each fiber. Distances between fibers are taken in it.
  void SetBaseCoordinates(const char* name) { this->SetPointArray(0, name); }

  /// A point array of positions within the fibers. Give an angle as its cosine and sine.
  void SetFiberCoordinates(const char* name) { this->SetPointArray(1, name); }

  ///@{
  /// Two fibers are linked if either is among this many nearest of the other. The default is 24.
  vtkSetMacro(BaseNeighbors, int);
  vtkGetMacro(BaseNeighbors, int);
  ///@}

  vtkMongeBuildFiberBundle(const vtkMongeBuildFiberBundle&) = delete;
  void operator=(const vtkMongeBuildFiberBundle&) = delete;

protected:
  vtkMongeBuildFiberBundle();
  ~vtkMongeBuildFiberBundle() override;

  void Execute(monge::Call& call) override;

private:
  int BaseNeighbors = 24;
};

#endif
