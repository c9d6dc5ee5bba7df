// SPDX-License-Identifier: BSD-3-Clause
#include "Flows/GradientFlow.h"

#include "Base/Error.h"
#include "Base/FrameTime.h"
#include "Compute/Steps/Losses.h"
#include "Flows/SymmetryBreaking.h"
#include "Parallel/SpreadPoints.h"
#include "Spatial/SplineBasis.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
/// A rise under this share of the first loss is the jitter of a flow that has arrived.
constexpr double Jitter = 1e-2;
/// The advised step is half of what the velocity's change suggests, and a quarter of the old at
/// most.
constexpr double StepSafety = 0.5;
constexpr double LargestAdvice = 0.25;
/// An adaptive step is cut to a quarter, so many times at most that a pull by 1e9 points is tamed.
constexpr double StepCut = 0.25;
constexpr int MostCuts = 16;
/// It lets pass an overshoot under this share of the clouds' size, and a rise under this share of
/// the first loss, which are a solver's noise.
constexpr double HarmlessOvershoot = 1e-3;
constexpr double HarmlessRise = 1e-6;
/// The speed of the shake that breaks a symmetry, in distances from the target to the source.
constexpr double ShakeSpeed = 0.02;
/// So many of the target's points measure that distance.
constexpr std::size_t GapSamples = 64;

/// The RMS distance from the target's points to the source, but no more than the target's size.
double Gap(Communicator* ranks, const Points& source, const Measure& target)
{
  const Measure sample = Strided(ranks, Subset(target, Support(target)), GapSamples);
  std::vector<double> squares(sample.Size(), HUGE_VAL);
  for (std::size_t j = 0; j < sample.Size(); ++j)
  {
    double nearest = HUGE_VAL;
    for (std::size_t i = 0, count = source.Size(); i < count; ++i)
    {
      nearest =
        std::min(nearest, SquaredDistance(source[i], sample.Positions[j], source.Dimension));
    }
    squares[j] = nearest;
  }
  MinEach(ranks, squares);
  const double sum = std::accumulate(squares.begin(), squares.end(), 0.0);
  return std::min(std::sqrt(sum / static_cast<double>(sample.Size())), Extent(sample));
}
}

std::vector<double> FlowOptions::Times() const
{
  constexpr double maximumSteps = 1e6;
  RequirePositive("TimeStep", this->TimeStep);
  RequireNonNegative("Duration", this->Duration);
  const double steps = std::floor(this->Duration / this->TimeStep * (1 + 1e-12));
  if (steps > maximumSteps)
  {
    throw InvalidInput("Duration over TimeStep gives ", steps, " frames, but the limit is ",
      static_cast<int>(maximumSteps), ". Raise TimeStep or lower Duration.");
  }
  std::vector<double> times(static_cast<std::size_t>(steps) + 1);
  for (std::size_t k = 0; k < times.size(); ++k)
  {
    times[k] = FrameTime(static_cast<double>(k) * this->TimeStep);
  }
  return times;
}

GradientFlow::GradientFlow(Backend& backend, LossRecipe recipe, Measure source, Measure target,
  const ComparisonOptions& comparison, const FlowOptions& options)
  : Device(backend)
  , Recipe(std::move(recipe))
  , Source(std::move(source))
  , Target(std::move(target))
  , Settings(comparison)
  , Options(options)
{
  const auto frames = static_cast<double>(options.Times().size());
  if (!this->Recipe.HasVelocity)
  {
    throw InvalidInput("This loss is a value with no gradient, so it cannot drive a flow. "
                       "Choose another, such as Chamfer.");
  }
  RequireNonNegative("SmoothingWidth", options.SmoothingWidth);
  if (options.SmoothingWidth > 0 && this->Source.Dimension() != 3)
  {
    throw InvalidInput("SmoothingWidth needs points in space, but these have ",
      this->Source.Dimension(), " coordinates. Set it to 0.");
  }
  this->Objective =
    std::make_unique<Comparison>(backend, this->Recipe, this->Source, this->Target, this->Settings);

  Communicator* ranks = backend.Host().Holders();
  const double extent = Extent(ranks, this->Source);
  this->Negligible = HarmlessOvershoot * std::max(extent, Extent(ranks, this->Target));
  const Portion own(ranks, this->Source.Size());
  const std::size_t size = own.Total;
  // All ranks must keep the same frames.
  const auto fullest = static_cast<double>(MaxOver(ranks, own.Count));
  const double pointBytes = 1.0 * sizeof(double) * this->Source.Dimension();
  this->Capacity = static_cast<std::size_t>(
    std::clamp(options.CacheBytes / (2 * pointBytes * fullest), 0.0, frames));
  constexpr double trackBytes = 1 << 28;
  const std::size_t tracked = std::min(
    { options.TrajectoryCount, size, static_cast<std::size_t>(trackBytes / pointBytes / frames) });
  for (std::size_t k = 0; k < tracked; ++k)
  {
    if (const auto id = static_cast<std::int64_t>(k * size / tracked); own.Has(id))
    {
      this->TrackedIds.push_back(static_cast<int>(id - own.First));
    }
  }
  this->TrackedOnDevice = backend.Upload(this->TrackedIds);
  this->Weights = backend.Share(this->Source.Weights);
}

MeasureView GradientFlow::ViewOf(const SharedVector& vectors) const
{
  return { vectors.Data(), this->Weights.Data(), static_cast<int>(this->Source.Size()),
    this->Source.Dimension() };
}

Later<Points> GradientFlow::Fetch(const SharedVector& vectors) const
{
  return this->Device.Fetch(vectors.Data(), vectors.Size())
    .Then(
      [dimension = this->Source.Dimension()](const std::vector<double>& values)
      {
        Points points(0, dimension);
        points.Values = values;
        return points;
      });
}

const GradientFlow::Frame& GradientFlow::At(int step)
{
  if (const auto cached = this->Cache.find(step); cached != this->Cache.end())
  {
    return *cached->second;
  }
  if (step < this->HeadStep || !this->Objective)
  {
    this->HeadStep = -1;
    this->Reversals = 0;
    this->Objective = nullptr;
    this->Objective = std::make_unique<Comparison>(
      this->Device, this->Recipe, this->Source, this->Target, this->Settings);
  }

  const int from = this->HeadStep;
  try
  {
    while (this->HeadStep < step)
    {
      const double done = this->HeadStep - from;
      const Context::Stage stage(
        this->Device.Host(), done / (step - from), (done + 1) / (step - from));
      this->Device.Host().Progress(0);
      this->Advance();
    }
  }
  catch (...)
  {
    // The solver's memory is now that of no frame, and later frames would show it.
    this->Objective = nullptr;
    throw;
  }
  if (const auto cached = this->Cache.find(step); cached != this->Cache.end())
  {
    return *cached->second;
  }
  const int dimension = this->Source.Dimension();
  return this->Uncached = { Download(this->Device, this->Head.Positions, dimension),
    Download(this->Device, this->Head.Velocity, dimension) };
}

void GradientFlow::Advance()
{
  const bool first = this->HeadStep < 0;
  Vector steps = this->Device.Filled(this->Source.Size(), this->Options.TimeStep);
  ResidentFrame next;
  ResidentEvaluation evaluation;
  int cuts = 0;
  do
  {
    next.Positions =
      first ? this->Device.Share(this->Source.Positions.Values) : this->Stepped(steps);
    evaluation = this->Evaluate(next.Positions);
  } while (
    !first && this->Options.AdaptiveStep && cuts++ < MostCuts && this->Shorten(steps, evaluation));
  next.Velocity = std::move(evaluation.Velocity);
  if (!first && !this->Options.AdaptiveStep)
  {
    this->WatchStability(next, evaluation.Details);
  }

  this->Head = std::move(next);
  if (++this->HeadStep == static_cast<int>(this->Reports.size()))
  {
    this->Tracks.resize(this->HeadStep);
    this->Tracks.push_back(this->Fetch(
      Subset(this->Device, this->Head.Positions, this->Source.Dimension(), this->TrackedOnDevice)));
    this->Reports.push_back(std::move(evaluation.Details));
  }
  // The newest frames stay, so that stepping backwards costs one replay for each cacheful.
  if (this->Capacity == 0)
  {
    return;
  }
  this->Cache[this->HeadStep] =
    this->Fetch(this->Head.Positions)
      .Then(
        [velocity = this->Fetch(this->Head.Velocity)](const Points& positions) {
          return Frame{ positions, *velocity };
        });
  if (this->Cache.size() > this->Capacity)
  {
    this->Cache.erase(this->Cache.rbegin()->first > this->HeadStep ? std::prev(this->Cache.end())
                                                                   : this->Cache.begin());
  }
}

ResidentEvaluation GradientFlow::Evaluate(const SharedVector& positions)
{
  ResidentEvaluation result = this->Objective->Evaluate(positions);
  if (this->Options.SmoothingWidth > 0)
  {
    const double width = this->Options.SmoothingWidth * result.Details.Get<double>("LengthUnit");
    result.Velocity = SplineBasis(this->Device, positions, width / SplineBasis::KernelWidth)
                        .Smooth(this->ViewOf(result.Velocity));
  }
  return result;
}

/// Where the head's points get to, each in its own time step.
SharedVector GradientFlow::Stepped(const Vector& steps) const
{
  Backend& device = this->Device;
  Vector positions = device.Allocate(this->Head.Positions.Size());
  if (device
        .Reduce(steps.Size(),
          op::EulerStep{ this->ViewOf(this->Head.Positions), this->Head.Velocity.Data(),
            steps.Data(), positions.Data() })
        ->Sum[0] > 0)
  {
    throw InvalidInput("The flow has diverged by step ", this->HeadStep + 1,
      ". Lower TimeStep, or turn on AdaptiveStep.");
  }
  if (this->HeadStep == 0 && this->Options.BreaksSymmetry && !this->Recipe.PairsByIndex)
  {
    Points shaken = Download(device, std::move(positions), this->Source.Dimension());
    this->BreakSymmetry(shaken);
    return device.Upload(shaken.Values);
  }
  return positions;
}

void GradientFlow::BreakSymmetry(Points& positions) const
{
  Communicator* ranks = this->Device.Host().Holders();
  const double length =
    ShakeSpeed * std::min(this->Options.TimeStep, 1.0) * Gap(ranks, positions, this->Target);
  const std::vector<int> repeats = Repeats(this->Source, ranks);
  Measure cloud{ std::move(positions), this->Source.Weights };
  Shake(cloud.Positions, repeats, this->Target, length, ranks);
  Thicken(cloud, this->Target, length, ranks);
  positions = std::move(cloud.Positions);
}

/// Backtracking, point by point: cuts the steps after which the velocity has turned round, or else
/// all if the loss has risen. Returns whether it has cut any.
bool GradientFlow::Shorten(Vector& steps, const ResidentEvaluation& trial) const
{
  const bool cut = this->Device
                     .Reduce(steps.Size(),
                       op::CutOvershoots{ this->ViewOf(this->Head.Velocity), trial.Velocity.Data(),
                         this->Negligible, StepCut, steps.Data() })
                     ->Sum[0] > 0;
  const double rise = trial.Value - this->Reports[this->HeadStep].Get<double>("Loss");
  if (cut || rise <= HarmlessRise * std::abs(this->Reports[0].Get<double>("Loss")))
  {
    return cut;
  }
  this->Device.Combine(steps, StepCut, steps, 0, steps);
  return true;
}

/// A step that is too long overshoots: the velocity turns round, and the loss rises.
void GradientFlow::WatchStability(const ResidentFrame& next, Report& report)
{
  const double first = this->Reports[0].Get<double>("Loss");
  const double last = this->Reports[this->HeadStep].Get<double>("Loss");
  const double loss = report.Get<double>("Loss");
  if (!(loss - last > Jitter * std::abs(first)))
  {
    return;
  }
  const Totals totals = *this->Device.Reduce(this->Source.Size(),
    op::CompareFrames{ this->ViewOf(this->Head.Velocity), next.Velocity.Data() });
  const auto [along, size, change] = totals.Sum;
  if (size > 0 && change > 0 && (along < 0 || loss > first) && this->Reversals++ == 0)
  {
    report.Warn(Text("The flow diverges: the loss rose from ", last, " to ", loss, " at time ",
      (this->HeadStep + 1) * this->Options.TimeStep, ". A TimeStep of about ",
      this->Options.TimeStep * std::min(LargestAdvice, StepSafety * std::sqrt(size / change)),
      " or less should hold. Or turn on AdaptiveStep."));
  }
}
}
