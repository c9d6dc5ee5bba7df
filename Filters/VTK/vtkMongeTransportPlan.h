// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeTransportPlan
 * @brief Shows where the mass of one cloud goes in another.
 *
 * Port 0 is the input with Destination, the mean of where its mass goes, Displacement, Unmatched,
 * the share of its mass that stays, and the arrays of the target carried back. Port 1 is the plan
 * as lines, with the cell arrays InputId, TargetId and Mass. Port 2 plays the displacement
 * interpolation from time 0 to 1. Port 3 is the target with Unmatched, and port 4 a table of the
 * scalar results. Port 5 has a few of the lines, drawn by their mass.
 */

#ifndef vtkMongeTransportPlan_h
#define vtkMongeTransportPlan_h

#include "vtkMongeLossFilter.h"

class VTKMONGEFILTERS_EXPORT vtkMongeTransportPlan : public vtkMongeLossFilter
{
public:
  static vtkMongeTransportPlan* New();
  vtkTypeMacro(vtkMongeTransportPlan, vtkMongeLossFilter);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// The heaviest lines of each point are kept until they hold this share of its mass. With 0, an
  /// exact plan is whole and an entropic one holds 0.99. The default is 0.
  vtkSetMacro(MassShare, double);
  vtkGetMacro(MassShare, double);
  ///@}

  ///@{
  /// An entropic plan is thinned further to stay under this, down to a line for each point. The
  /// field MassShown tells what is left. The default is 5000000.
  vtkSetMacro(MaximumNumberOfLines, int);
  vtkGetMacro(MaximumNumberOfLines, int);
  ///@}

  ///@{
  /// Gives each point the mean of the real arrays and colors of its partners, and their heaviest
  /// integer or text label. Target is put before a name that is taken. The default is true.
  vtkSetMacro(CarryArrays, bool);
  vtkGetMacro(CarryArrays, bool);
  vtkBooleanMacro(CarryArrays, bool);
  ///@}

  ///@{
  /// The frames of the interpolation. The default is 21.
  vtkSetMacro(NumberOfFrames, int);
  vtkGetMacro(NumberOfFrames, int);
  ///@}

  ///@{
  /// The most lines in the sample. The default is 500.
  vtkSetMacro(NumberOfSampleLines, int);
  vtkGetMacro(NumberOfSampleLines, int);
  ///@}

  vtkMongeTransportPlan(const vtkMongeTransportPlan&) = delete;
  void operator=(const vtkMongeTransportPlan&) = delete;

protected:
  vtkMongeTransportPlan();
  ~vtkMongeTransportPlan() override;

  void Execute(monge::Call& call) override;
  bool ReadsAllArrays(int port) override
  {
    return port == 0 ? this->MaySplitPoints() : this->CarryArrays;
  }
  int OriginOf(int port) override;
  std::vector<double> Times() override;
  void Forget() override;

private:
  double MassShare = 0;
  int MaximumNumberOfLines = 5000000;
  bool CarryArrays = true;
  int NumberOfFrames = 21;
  int NumberOfSampleLines = 500;

  bool MaySplitPoints();
  void Solve(const monge::Call& call);

  struct Internals;
  std::unique_ptr<Internals> State;
};

#endif
