// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeLossFilter
 * @brief The base of the filters that compare an input, on port 0, to a target, on port 1.
 *
 * Both may be any data set, with or without cells, or a table. All leaves of composite data count
 * as one cloud, in which each point counts once, and ghosts and hidden points not at all.
 */

#ifndef vtkMongeLossFilter_h
#define vtkMongeLossFilter_h

#include "vtkMongeAlgorithm.h"

class vtkMongeLoss;

namespace monge
{
struct CloudOptions;
struct LossProblem;
struct Measure;
}

class VTKMONGEFILTERS_EXPORT vtkMongeLossFilter : public vtkMongeAlgorithm
{
public:
  vtkAbstractTypeMacro(vtkMongeLossFilter, vtkMongeAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  enum LengthsChoices
  {
    LENGTHS_RELATIVE,
    LENGTHS_ABSOLUTE
  };

  ///@{
  /// Relative takes Blur, Scale and Reach as fractions of the size of the target: twice its RMS
  /// distance to its centroid. Absolute takes them in the units of the data. The default is
  /// LENGTHS_RELATIVE.
  vtkSetClampMacro(Lengths, int, LENGTHS_RELATIVE, LENGTHS_ABSOLUTE);
  vtkGetMacro(Lengths, int);
  ///@}

  /// A point array of masses for the input. With none, the points weigh alike.
  void SetInputWeights(const char* name) { this->SetPointArray(0, name); }

  /// A point array of masses for the target. With none, the points weigh alike.
  void SetTargetWeights(const char* name) { this->SetPointArray(1, name); }

  ///@{
  /// Weights the vertices of both inputs by their share of the surface, so that the meshing does
  /// not matter. The default is false.
  vtkSetMacro(WeightByArea, bool);
  vtkGetMacro(WeightByArea, bool);
  vtkBooleanMacro(WeightByArea, bool);
  ///@}

  ///@{
  /// Scales the mass of each side to 1. Only Sinkhorn with a Reach can do without. The default is
  /// true.
  vtkSetMacro(NormalizeWeights, bool);
  vtkGetMacro(NormalizeWeights, bool);
  vtkBooleanMacro(NormalizeWeights, bool);
  ///@}

  enum PrecisionChoices
  {
    PRECISION_AUTOMATIC,
    PRECISION_SINGLE,
    PRECISION_DOUBLE
  };

  ///@{
  /// The type of the terms of pairs of points. Automatic takes Single wherever its rounding is
  /// harmless. The default is PRECISION_AUTOMATIC.
  vtkSetClampMacro(Precision, int, PRECISION_AUTOMATIC, PRECISION_DOUBLE);
  vtkGetMacro(Precision, int);
  ///@}

  /// A point array of any dimension to use in place of the positions of the input.
  void SetInputCoordinates(const char* name) { this->SetPointArray(2, name); }

  /// A point array of the same dimension to use in place of the positions of the target.
  void SetTargetCoordinates(const char* name) { this->SetPointArray(3, name); }

  ///@{
  /// The loss and its options. The default is a vtkMongeSinkhornLoss.
  void SetLoss(vtkMongeLoss* loss);
  vtkMongeLoss* GetLoss();
  ///@}

  ///@{
  /// The points that stay fixed.
  void SetTargetConnection(vtkAlgorithmOutput* target) { this->SetInputConnection(1, target); }
  void SetTargetData(vtkDataObject* target) { this->SetInputDataObject(1, target); }
  ///@}

  /// Includes the loss's.
  vtkMTimeType GetMTime() override;

  vtkMongeLossFilter(const vtkMongeLossFilter&) = delete;
  void operator=(const vtkMongeLossFilter&) = delete;

protected:
  vtkMongeLossFilter();
  ~vtkMongeLossFilter() override;

  ///@{
  /// These throw for bad inputs or options. ReadProblem does all of the others, and picks a
  /// device.
  monge::LossProblem ReadProblem(const monge::Call& call);
  monge::LossProblem ReadOptions();
  monge::Measure ReadCloud(vtkDataObject* data, int port, const std::string& role);
  monge::CloudOptions CloudOptions(int port, const std::string& role);
  ///@}

  bool ReadsAllArrays(int /*port*/) override { return false; }

  /// Whether the loss needs neither the faces nor the order of the points.
  bool ComparesClouds();

  /// Whether ReadProblem reads a port's faces even for a loss that does not use them.
  virtual bool NeedsFaces(int /*port*/) { return false; }

private:
  int Lengths = LENGTHS_RELATIVE;
  bool WeightByArea = false;
  bool NormalizeWeights = true;
  int Precision = PRECISION_AUTOMATIC;

  vtkSmartPointer<vtkMongeLoss> Loss;
};

#endif
