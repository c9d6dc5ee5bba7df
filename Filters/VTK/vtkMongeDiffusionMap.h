// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeDiffusionMap
 * @brief Embeds a cloud, or a table of distances, by a random walk on it.
 *
 * The kernel is exp(-d^2 / eps). Port 0 is the input, with the point arrays DiffusionCoordinates
 * and Component and the field Eigenvalues; for a table it is one point a row, at its diffusion
 * coordinates unless it has two or three of its own. Port 1 is a table of the spectrum.
 */

#ifndef vtkMongeDiffusionMap_h
#define vtkMongeDiffusionMap_h

#include "vtkMongeDiffusionFilter.h"

class VTKMONGEFILTERS_EXPORT vtkMongeDiffusionMap : public vtkMongeDiffusionFilter
{
public:
  static vtkMongeDiffusionMap* New();
  vtkTypeMacro(vtkMongeDiffusionMap, vtkMongeDiffusionFilter);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// Keeps a pair only if either point is among this many nearest of the other. With 0, the
  /// bandwidth alone decides. The default is 0.
  vtkSetMacro(BaseNeighbors, int);
  vtkGetMacro(BaseNeighbors, int);
  ///@}

  enum TableValuesChoices
  {
    VALUES_AUTOMATIC,
    VALUES_DISTANCES,
    VALUES_COORDINATES
  };

  ///@{
  /// What the numbers of a table are. The default, VALUES_AUTOMATIC, takes a square table as
  /// distances, and any other as a point for each row.
  vtkSetClampMacro(TableValues, int, VALUES_AUTOMATIC, VALUES_COORDINATES);
  vtkGetMacro(TableValues, int);
  ///@}

  /// A point array of any dimension to use in place of the positions.
  void SetInputCoordinates(const char* name) { this->SetPointArray(0, name); }

  vtkMongeDiffusionMap(const vtkMongeDiffusionMap&) = delete;
  void operator=(const vtkMongeDiffusionMap&) = delete;

protected:
  vtkMongeDiffusionMap();
  ~vtkMongeDiffusionMap() override;

  void Execute(monge::Call& call) override;
  bool ReadsAllArrays(int /*port*/) override { return false; }

private:
  int BaseNeighbors = 0;
  int TableValues = VALUES_AUTOMATIC;
};

#endif
