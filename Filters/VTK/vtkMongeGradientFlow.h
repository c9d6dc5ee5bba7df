// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeGradientFlow
 * @brief Moves one cloud towards another, down the gradient of a loss.
 *
 * The flow is a time series: each step adds TimeStep times the velocity to the points. Frames are
 * computed when they are first asked for; with no time asked for, the last is given.
 *
 * Port 0 is the moving input, with the point array Velocity and the field Loss. Port 1 is a table
 * of the loss so far. Port 2 holds the paths of the points so far.
 */

#ifndef vtkMongeGradientFlow_h
#define vtkMongeGradientFlow_h

#include "vtkMongeLossFilter.h"

class VTKMONGEFILTERS_EXPORT vtkMongeGradientFlow : public vtkMongeLossFilter
{
public:
  static vtkMongeGradientFlow* New();
  vtkTypeMacro(vtkMongeGradientFlow, vtkMongeLossFilter);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// The time between frames. With a transport loss, a step of 1 goes the whole way. The default is
  /// 0.05.
  vtkSetMacro(TimeStep, double);
  vtkGetMacro(TimeStep, double);
  ///@}

  ///@{
  /// The time of the last frame. The default is 5.
  vtkSetMacro(Duration, double);
  vtkGetMacro(Duration, double);
  ///@}

  ///@{
  /// Shortens the steps of points that would overshoot, so that the loss does not rise. Those
  /// points then lag behind the time. The default is false.
  vtkSetMacro(AdaptiveStep, bool);
  vtkGetMacro(AdaptiveStep, bool);
  vtkBooleanMacro(AdaptiveStep, bool);
  ///@}

  ///@{
  /// The most paths to draw. They are spread evenly over the points. The default is 1000.
  vtkSetMacro(NumberOfTrajectories, int);
  vtkGetMacro(NumberOfTrajectories, int);
  ///@}

  ///@{
  /// The megabytes of frames to keep. Others are computed again when they are needed. The default
  /// is 1024.
  vtkSetMacro(CacheSize, int);
  vtkGetMacro(CacheSize, int);
  ///@}

  ///@{
  /// Averages the velocity over about this length, in the unit that Lengths chooses, so that a mesh
  /// flows without tearing. With the default, 0, each point goes its own way.
  vtkSetMacro(SmoothingWidth, double);
  vtkGetMacro(SmoothingWidth, double);
  ///@}

  vtkMongeGradientFlow(const vtkMongeGradientFlow&) = delete;
  void operator=(const vtkMongeGradientFlow&) = delete;

protected:
  vtkMongeGradientFlow();
  ~vtkMongeGradientFlow() override;

  void Execute(monge::Call& call) override;
  bool WorksOnPieces() override { return this->ComparesClouds(); }
  std::vector<double> Times() override;
  void Forget() override;

private:
  double TimeStep = 0.05;
  double Duration = 5;
  double SmoothingWidth = 0;
  bool AdaptiveStep = false;
  int NumberOfTrajectories = 1000;
  int CacheSize = 1024;

  struct Internals;
  std::unique_ptr<Internals> State;
};

#endif
