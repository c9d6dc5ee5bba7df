// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeRegistration
 * @brief Moves one cloud onto another, by a rigid, similarity, affine or smooth map.
 *
 * By default it searches for the pose, so it needs no first guess, and it copes with partial
 * overlap and outliers. It uses faces where an input has them. Port 0 is the moved input, with its
 * normals turned, the point array Residual, the field Matrix (16 values by rows, from input to
 * target) and fields that say how sure the fit is. Of a smooth map, Matrix is the affine part that
 * comes first. Port 1 is ApplyTo under the same map, and port 2 a table of the scalar results.
 */

#ifndef vtkMongeRegistration_h
#define vtkMongeRegistration_h

#include "vtkMongeLossFilter.h"

class VTKMONGEFILTERS_EXPORT vtkMongeRegistration : public vtkMongeLossFilter
{
public:
  static vtkMongeRegistration* New();
  vtkTypeMacro(vtkMongeRegistration, vtkMongeLossFilter);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  enum ModelChoices
  {
    MODEL_RIGID,
    MODEL_SIMILARITY,
    MODEL_AFFINE,
    MODEL_SMOOTH
  };

  ///@{
  /// Rigid turns and shifts, and Similarity also scales. Affine also stretches and shears. Smooth
  /// bends, without folding. The default is MODEL_RIGID.
  vtkSetClampMacro(Model, int, MODEL_RIGID, MODEL_SMOOTH);
  vtkGetMacro(Model, int);
  ///@}

  enum StartChoices
  {
    START_SEARCH,
    START_AS_GIVEN
  };

  ///@{
  /// Search finds the pose from any start. As Given only refines it. The default is START_SEARCH.
  vtkSetClampMacro(Start, int, START_SEARCH, START_AS_GIVEN);
  vtkGetMacro(Start, int);
  ///@}

  ///@{
  /// The length over which the coarsest level of a smooth map varies, in the unit that Lengths
  /// chooses. The default is 0.3.
  vtkSetMacro(Width, double);
  vtkGetMacro(Width, double);
  ///@}

  ///@{
  /// The cost of bending, beside the loss. Raise it for noisy data. The default is 1e-05.
  vtkSetMacro(Stiffness, double);
  vtkGetMacro(Stiffness, double);
  ///@}

  ///@{
  /// Ignores the points that lie far beyond the rest from the other cloud. The default is true.
  vtkSetMacro(RejectOutliers, bool);
  vtkGetMacro(RejectOutliers, bool);
  vtkBooleanMacro(RejectOutliers, bool);
  ///@}

  ///@{
  /// The last stage gives up, with a warning, after this many. The default is 100.
  vtkSetMacro(MaximumIterations, int);
  vtkGetMacro(MaximumIterations, int);
  ///@}

  ///@{
  /// Plays the iterations as a time series of this many frames, from 0 to 1. With 0, it gives the
  /// result alone, and follows inputs that vary in time. The default is 0.
  vtkSetMacro(NumberOfFrames, int);
  vtkGetMacro(NumberOfFrames, int);
  ///@}

  ///@{
  /// A point with no partner within this length, in the unit that Lengths chooses, does not count.
  /// The default, 0, sets no bound.
  vtkSetMacro(MaximumPartnerDistance, double);
  vtkGetMacro(MaximumPartnerDistance, double);
  ///@}

  ///@{
  /// No point of the input moves farther than this, in the unit that Lengths chooses. The default,
  /// 0, sets no bound.
  vtkSetMacro(MaximumMotion, double);
  vtkGetMacro(MaximumMotion, double);
  ///@}

  ///@{
  /// The input turns by no more than this, in degrees. The default, 0, sets no bound.
  vtkSetMacro(MaximumRotation, double);
  vtkGetMacro(MaximumRotation, double);
  ///@}

  enum ApplyModeChoices
  {
    APPLY_MOVE_POINTS,
    APPLY_RESAMPLE_LINEAR,
    APPLY_RESAMPLE_NEAREST
  };

  ///@{
  /// Whether the points of ApplyTo move, or stay and take the values that the map brings, so that
  /// an image stays an image. Nearest keeps labels whole. The default is APPLY_MOVE_POINTS.
  void SetApplyMode(int mode);
  vtkGetMacro(ApplyMode, int);
  ///@}

  ///@{
  /// Takes ApplyTo by the inverse map, from the target to the input. The default is false.
  vtkSetMacro(ApplyInverse, bool);
  vtkGetMacro(ApplyInverse, bool);
  vtkBooleanMacro(ApplyInverse, bool);
  ///@}

  ///@{
  /// Points or tables, paired by their order: places of the input, and where they lie on the
  /// target.
  void SetInputLandmarksConnection(vtkAlgorithmOutput* output)
  {
    this->SetInputConnection(3, output);
  }
  void SetTargetLandmarksConnection(vtkAlgorithmOutput* output)
  {
    this->SetInputConnection(4, output);
  }
  ///@}

  /// More data to move in the same way.
  void SetApplyToConnection(vtkAlgorithmOutput* output) { this->SetInputConnection(2, output); }

  vtkMongeRegistration(const vtkMongeRegistration&) = delete;
  void operator=(const vtkMongeRegistration&) = delete;

protected:
  vtkMongeRegistration();
  ~vtkMongeRegistration() override;

  void Execute(monge::Call& call) override;
  bool WorksOnPieces() override;
  bool ReadsAllArrays(int port) override { return port == 2; }
  std::vector<double> Times() override;
  void Forget() override;
  bool NeedsFaces(int /*port*/) override { return true; }

private:
  int Model = MODEL_RIGID;
  int Start = START_SEARCH;
  double Width = 0.3;
  double Stiffness = 1e-05;
  bool RejectOutliers = true;
  int MaximumIterations = 100;
  int NumberOfFrames = 0;
  double MaximumPartnerDistance = 0;
  double MaximumMotion = 0;
  double MaximumRotation = 0;
  int ApplyMode = APPLY_MOVE_POINTS;
  bool ApplyInverse = false;

  void DeclarePorts();
  void Solve(const monge::Call& call);

  struct Internals;
  std::unique_ptr<Internals> State;
};

#endif
