// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeSurfaceDistance
 * @brief Measures the signed deviation of points from a surface, such as a scan's from its model.
 *
 * The target, on port 1, is a surface or a volume mesh, whose boundary is taken. Output port 0 is
 * the input with the point arrays SignedDistance, which is positive outside, Distance, ClosestPoint
 * and HasSign. Port 1 is a table of their statistics.
 */

#ifndef vtkMongeSurfaceDistance_h
#define vtkMongeSurfaceDistance_h

#include "vtkMongeAlgorithm.h"

class VTKMONGEFILTERS_EXPORT vtkMongeSurfaceDistance : public vtkMongeAlgorithm
{
public:
  static vtkMongeSurfaceDistance* New();
  vtkTypeMacro(vtkMongeSurfaceDistance, vtkMongeAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// The deviation that is allowed on either side. The default, 0, is a thousandth of the size of
  /// the target.
  vtkSetMacro(Tolerance, double);
  vtkGetMacro(Tolerance, double);
  ///@}

  ///@{
  /// Points that lie farther off, such as those of a fixture, count in no statistic. With the
  /// default, 0, all count.
  vtkSetMacro(Reach, double);
  vtkGetMacro(Reach, double);
  ///@}

  enum LengthsChoices
  {
    LENGTHS_RELATIVE,
    LENGTHS_ABSOLUTE
  };

  ///@{
  /// Absolute takes Tolerance and Reach in the units of the data, and Relative as fractions of the
  /// size of the target. The default is LENGTHS_ABSOLUTE.
  vtkSetClampMacro(Lengths, int, LENGTHS_RELATIVE, LENGTHS_ABSOLUTE);
  vtkGetMacro(Lengths, int);
  ///@}

  ///@{
  /// The percentage of the input that lies within PercentileDistance, and between
  /// LowerSignedDistance and UpperSignedDistance. The default is 95.
  vtkSetMacro(DistancePercentile, double);
  vtkGetMacro(DistancePercentile, double);
  ///@}

  /// A point array of weights for the statistics. With none, the points weigh alike.
  void SetInputWeights(const char* name) { this->SetPointArray(0, name); }

  ///@{
  /// Weights the vertices of the input by their share of its surface. The default is false.
  vtkSetMacro(WeightByArea, bool);
  vtkGetMacro(WeightByArea, bool);
  vtkBooleanMacro(WeightByArea, bool);
  ///@}

  ///@{
  /// The surface.
  void SetTargetConnection(vtkAlgorithmOutput* target) { this->SetInputConnection(1, target); }
  void SetTargetData(vtkDataObject* target) { this->SetInputDataObject(1, target); }
  ///@}

  vtkMongeSurfaceDistance(const vtkMongeSurfaceDistance&) = delete;
  void operator=(const vtkMongeSurfaceDistance&) = delete;

protected:
  vtkMongeSurfaceDistance();
  ~vtkMongeSurfaceDistance() override;

  void Execute(monge::Call& call) override;
  bool WorksOnPieces() override { return true; }

private:
  double Tolerance = 0;
  double Reach = 0;
  int Lengths = LENGTHS_ABSOLUTE;
  double DistancePercentile = 95;
  bool WeightByArea = false;
};

#endif
