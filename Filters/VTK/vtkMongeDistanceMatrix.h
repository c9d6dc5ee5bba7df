// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeDistanceMatrix
 * @brief Compares every two members of an ensemble.
 *
 * The members are fields if a Density is chosen, and else clouds. Port 0 is a table with Name and
 * Distances, which vtkMongeDiffusionMap and vtkMongeShapeSpace take as it is. Its entries are
 * lengths where the loss has one. Port 1 draws the matrix, and port 2 is a table of the scalar
 * results. Relative lengths are fractions of the members' mean size.
 */

#ifndef vtkMongeDistanceMatrix_h
#define vtkMongeDistanceMatrix_h

#include "vtkMongeLossFilter.h"

class VTKMONGEFILTERS_EXPORT vtkMongeDistanceMatrix : public vtkMongeLossFilter
{
public:
  static vtkMongeDistanceMatrix* New();
  vtkTypeMacro(vtkMongeDistanceMatrix, vtkMongeLossFilter);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  enum MembersChoices
  {
    MEMBERS_AUTOMATIC,
    MEMBERS_BLOCKS,
    MEMBERS_TIME_STEPS
  };

  ///@{
  /// Several inputs are the members themselves. Of a single one, Automatic takes the time steps if
  /// it has two or more, and else the blocks.
  vtkSetClampMacro(Members, int, MEMBERS_AUTOMATIC, MEMBERS_TIME_STEPS);
  vtkGetMacro(Members, int);
  ///@}

  /// A point or a cell array. With none, the members are clouds.
  void SetDensity(const char* name) { this->SetPointArray(4, name); }

  /// A point or a cell array that is 0 where there is no mass.
  void SetMask(const char* name) { this->SetPointArray(5, name); }

  ///@{
  /// This is taken from the density first. The default is 0.
  vtkSetMacro(Background, double);
  vtkGetMacro(Background, double);
  ///@}

  enum SignedValuesChoices
  {
    SIGNED_VALUES_REFUSE,
    SIGNED_VALUES_POSITIVE_PART,
    SIGNED_VALUES_NEGATIVE_PART,
    SIGNED_VALUES_BOTH_PARTS
  };

  ///@{
  /// What counts as mass where values lie on both sides of the Background. By default, that is an
  /// error.
  vtkSetClampMacro(SignedValues, int, SIGNED_VALUES_REFUSE, SIGNED_VALUES_BOTH_PARTS);
  vtkGetMacro(SignedValues, int);
  ///@}

  ///@{
  /// The cells of the working grid along its longest side. With the default, 0, images on one
  /// lattice keep it, and other data gets cells about as fine as its own.
  vtkSetMacro(Resolution, int);
  vtkGetMacro(Resolution, int);
  ///@}

  ///@{
  /// The axes of the working grid along which mass may leave on one side and enter on the other.
  vtkSetVector3Macro(Periodic, int);
  vtkGetVector3Macro(Periodic, int);
  ///@}

  ///@{
  /// The length of each periodic axis. The default, 0, takes it from the data.
  vtkSetVector3Macro(Period, double);
  vtkGetVector3Macro(Period, double);
  ///@}

  vtkMongeDistanceMatrix(const vtkMongeDistanceMatrix&) = delete;
  void operator=(const vtkMongeDistanceMatrix&) = delete;

protected:
  vtkMongeDistanceMatrix();
  ~vtkMongeDistanceMatrix() override;

  void Execute(monge::Call& call) override;
  bool ReadsAllArrays(int /*port*/) override { return true; }
  monge::TimePlan PlanTimes(const monge::Clock& clock) override;

private:
  int Members = MEMBERS_AUTOMATIC;
  double Background = 0;
  int SignedValues = SIGNED_VALUES_REFUSE;
  int Resolution = 0;
  int Periodic[3] = { 0, 0, 0 };
  double Period[3] = { 0, 0, 0 };
};

#endif
