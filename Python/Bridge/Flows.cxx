// SPDX-License-Identifier: BSD-3-Clause
#include "Inputs.h"

#include "Flows/GradientFlow.h"

namespace monge::bridge
{
namespace
{
struct FlowProblem
{
  Problem Clouds;
  FlowOptions Options;
};

struct RunningFlow
{
  RunningFlow(DevicePicker& picker, const Problem& problem, const FlowOptions& options)
    : Device(picker.Pick(problem.Work()))
    , Flow(*this->Device, problem.Recipe, problem.Source, problem.Target, problem.Options, options)
  {
  }

  std::unique_ptr<Backend> Device;
  GradientFlow Flow;
};

GradientFlow& FlowOf(Call& call)
{
  if (!call.Resident.has_value())
  {
    const auto& kept = std::any_cast<const FlowProblem&>(call.Kept);
    call.Resident = std::make_shared<RunningFlow>(call.Picker, kept.Clouds, kept.Options);
  }
  return std::any_cast<const std::shared_ptr<RunningFlow>&>(call.Resident)->Flow;
}

FlowOptions ReadClock(const Arguments& in)
{
  return { .TimeStep = in.Real("time_step"), .Duration = in.Real("duration") };
}
}

void FlowTimes(Call& call)
{
  call.Out.Set("times", ReadClock(call.In).Times());
}

void StartFlow(Call& call)
{
  for (const char* name : { "cache_size", "number_of_trajectories" })
  {
    RequireNonNegative(name, call.In.Real(name));
  }
  FlowOptions options = ReadClock(call.In);
  options.CacheBytes = call.In.Real("cache_size") * 0x1p20;
  options.TrajectoryCount = call.In.Whole<std::size_t>("number_of_trajectories");
  options.AdaptiveStep = call.In.Whole<bool>("adaptive_step");
  options.BreaksSymmetry = call.In.Whole<bool>("breaks_symmetry");
  options.SmoothingWidth = call.In.Real("smoothing_width");
  call.Kept = FlowProblem{ Problem(call), options };
  call.Out.Set("tracked", FlowOf(call).Tracked());
  FlowTimes(call);
}

void FlowFrame(Call& call)
{
  GradientFlow& flow = FlowOf(call);
  const int last = call.In.Whole("step");
  const GradientFlow::Frame& frame = flow.At(last);
  call.Out.Set("points", frame.Positions);
  call.Out.Set("velocity", frame.Velocity);
  for (int step = call.In.Whole("known"); step <= last; ++step)
  {
    call.Out.SetReport(Text("steps.", step, ".details"), flow.ReportAt(step));
    call.Out.Set(Text("steps.", step, ".tracked"), flow.TrackedAt(step));
  }
}
}
