// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Losses/Comparison.h"

#include <map>

namespace monge
{
struct FlowOptions
{
  double TimeStep = 0.05;
  double Duration = 5;
  double CacheBytes = 1 << 30;     ///< For the frames that a rank keeps.
  std::size_t TrajectoryCount = 0; ///< How many points' paths to record; fewer if memory is short.
  /// Shortens the steps of points that would overshoot, and all steps if the loss would rise.
  bool AdaptiveStep = false;
  /// The first step parts coincident points, and thickens a flat source that would stay flat. Not
  /// for a mesh, whose seams would tear.
  bool BreaksSymmetry = true;
  /// If positive, the velocity is averaged over about this length, in the unit of the loss's.
  double SmoothingWidth = 0;

  /// The times of the frames: multiples of TimeStep, up to Duration. Throws InvalidInput for a step
  /// that is not positive, a negative duration, or too many frames.
  std::vector<double> Times() const;
};

/// The explicit Euler flow x += TimeStep * velocity(x). It integrates only as far as it is asked.
/// Its state stays with the back end, and the frames that are kept come to the host as it goes on.
///
/// A frame never depends on the order of requests: the solvers' warm starts always run from frame 0
/// on, and a frame that has left the cache is reached again from there.
class GradientFlow
{
public:
  struct Frame
  {
    Points Positions;
    Points Velocity;
  };

  /// Throws InvalidInput for bad measures or options, or a loss with no velocity.
  GradientFlow(Backend& backend, LossRecipe recipe, Measure source, Measure target,
    const ComparisonOptions& comparison, const FlowOptions& options);

  /// Valid until the next call. After an exception, the flow can be asked again.
  const Frame& At(int step);

  /// The loss and the solver's report at a step that has been reached.
  const Report& ReportAt(int step) const { return this->Reports.at(step); }

  /// The points whose paths are recorded, and their positions at a step that has been reached.
  const std::vector<int>& Tracked() const { return this->TrackedIds; }
  const Points& TrackedAt(int step) const { return *this->Tracks.at(step); }

private:
  struct ResidentFrame
  {
    SharedVector Positions;
    SharedVector Velocity;
  };

  void Advance();
  ResidentEvaluation Evaluate(const SharedVector& positions);
  SharedVector Stepped(const Vector& steps) const;
  void BreakSymmetry(Points& positions) const;
  bool Shorten(Vector& steps, const ResidentEvaluation& trial) const;
  void WatchStability(const ResidentFrame& next, Report& report);
  MeasureView ViewOf(const SharedVector& vectors) const;
  Later<Points> Fetch(const SharedVector& vectors) const;

  Backend& Device;
  LossRecipe Recipe;
  Measure Source;
  Measure Target;
  ComparisonOptions Settings;
  FlowOptions Options;
  double Negligible = 0;    ///< A length: an overshoot by less does no harm.
  std::size_t Capacity = 0; ///< Of the cache, in frames.

  std::unique_ptr<Comparison> Objective;
  SharedVector Weights;
  ResidentFrame Head;
  Frame Uncached; ///< The head on the host, if the cache has no room for it.
  int HeadStep = -1;
  int Reversals = 0;
  std::map<int, Later<Frame>> Cache;
  std::vector<Report> Reports;
  std::vector<int> TrackedIds;
  Buffer<int> TrackedOnDevice;
  std::vector<Later<Points>> Tracks;
};
}
