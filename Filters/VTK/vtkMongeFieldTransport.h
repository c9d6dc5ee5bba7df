// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeFieldTransport
 * @brief Shows where the mass of one field goes in another.
 *
 * Port 0 is the input with Displacement, and under a Reach with MassChange: the density that
 * appears, less that which vanishes. Its fields Loss and LossDistance say how far the mass moves.
 * Port 1 is an image whose Density plays from the input, at time 0, to the target, at time 1. Port
 * 2 is a table of the scalar results.
 */

#ifndef vtkMongeFieldTransport_h
#define vtkMongeFieldTransport_h

#include "vtkMongeFieldPairFilter.h"

namespace monge
{
struct FieldLayout;
}

class VTKMONGEFILTERS_EXPORT vtkMongeFieldTransport : public vtkMongeFieldPairFilter
{
public:
  static vtkMongeFieldTransport* New();
  vtkTypeMacro(vtkMongeFieldTransport, vtkMongeFieldPairFilter);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// The field that the mass goes to.
  void SetTargetConnection(vtkAlgorithmOutput* target) { this->SetInputConnection(1, target); }
  void SetTargetData(vtkDataObject* target) { this->SetInputDataObject(1, target); }
  ///@}

  ///@{
  /// Point or cell arrays. By default the target's are those of the input's names, and else its
  /// density is its active scalars.
  void SetInputDensity(const char* name) { this->SetDensity(name); }
  void SetInputMask(const char* name) { this->SetMask(name); }
  void SetTargetDensity(const char* name) { this->SetPointArray(2, name); }
  void SetTargetMask(const char* name) { this->SetPointArray(3, name); }
  ///@}

  ///@{
  /// The frames of the interpolation. The default is 21.
  vtkSetMacro(NumberOfFrames, int);
  vtkGetMacro(NumberOfFrames, int);
  ///@}

  ///@{
  /// The target is read so many of its time steps after the input. The default is 0.
  vtkSetMacro(TargetStepOffset, int);
  vtkGetMacro(TargetStepOffset, int);
  ///@}

  ///@{
  /// The target is read this much later than the input. The default is 0.
  vtkSetMacro(TargetTimeOffset, double);
  vtkGetMacro(TargetTimeOffset, double);
  ///@}

  ///@{
  /// Reads the inputs at the pipeline's time, in place of InputTime. Port 1 then shows the field
  /// half way. The default is false.
  vtkSetMacro(FollowTime, bool);
  vtkGetMacro(FollowTime, bool);
  vtkBooleanMacro(FollowTime, bool);
  ///@}

  vtkMongeFieldTransport(const vtkMongeFieldTransport&) = delete;
  void operator=(const vtkMongeFieldTransport&) = delete;

protected:
  vtkMongeFieldTransport();
  ~vtkMongeFieldTransport() override;

  void Execute(monge::Call& call) override;
  bool WorksOnPieces() override { return true; }
  std::vector<double> Times() override;
  monge::TimePlan PlanTimes(const monge::Clock& clock) override;
  void ShapeImage(const monge::Call& call, vtkImageData* image) override;
  void Forget() override;

private:
  int NumberOfFrames = 21;
  int TargetStepOffset = 0;
  double TargetTimeOffset = 0;
  bool FollowTime = false;

  std::vector<monge::FieldLayout> Layouts(const monge::Call& call);
  void Solve(const monge::Call& call);

  struct Internals;
  std::unique_ptr<Internals> State;
};

#endif
