// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeDistance
 * @brief Measures how far one cloud is from another.
 *
 * Port 0 is the input, with the field Loss and two point arrays: Velocity, which is minus the
 * gradient of the loss over the weight of the point, and Distance, to the nearest point of the
 * target. Port 1 is a table of the scalar results.
 */

#ifndef vtkMongeDistance_h
#define vtkMongeDistance_h

#include "vtkMongeLossFilter.h"

class VTKMONGEFILTERS_EXPORT vtkMongeDistance : public vtkMongeLossFilter
{
public:
  static vtkMongeDistance* New();
  vtkTypeMacro(vtkMongeDistance, vtkMongeLossFilter);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// The weighted percentile of the distances that is reported as PercentileDistance. The default
  /// is 95.
  vtkSetMacro(DistancePercentile, double);
  vtkGetMacro(DistancePercentile, double);
  ///@}

  vtkMongeDistance(const vtkMongeDistance&) = delete;
  void operator=(const vtkMongeDistance&) = delete;

protected:
  vtkMongeDistance();
  ~vtkMongeDistance() override;

  void Execute(monge::Call& call) override;
  vtkSmartPointer<vtkDataObject> NewOutput(int port, vtkDataObject* input) override;
  bool WorksOnPieces() override { return this->ComparesClouds(); }
  bool NeedsFaces(int port) override { return port == 1; }

private:
  double DistancePercentile = 95;
};

#endif
