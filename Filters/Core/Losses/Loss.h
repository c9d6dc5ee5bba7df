// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Error.h"
#include "Compute/Precision.h"
#include "Compute/ResidentMeasure.h"
#include "Transport/Entropic/SinkhornOptions.h"
#include "Transport/Plan.h"

#include <functional>
#include <memory>

namespace monge
{
struct Evaluation
{
  double Value = 0;
  Points Velocity; ///< Minus the gradient over the weight. Empty if the loss has no gradient.
  Report Details;
};

/// The same with the velocity in the back end's memory, point after point.
struct ResidentEvaluation
{
  double Value = 0;
  SharedVector Velocity;
  Report Details;
};

/// A loss bound to its target. It keeps what it has learnt of the target, so that flows and
/// registration can call it hundreds of times. The same sequence of calls gives the same bits.
class Loss
{
public:
  Loss() = default;
  virtual ~Loss() = default;
  Loss(const Loss&) = delete;
  Loss& operator=(const Loss&) = delete;

  /// The source is valid and has the target's dimension. Some of its weights may be 0.
  virtual ResidentEvaluation Evaluate(const ResidentMeasure& source) = 0;

  /// The plan behind a transport loss, with that Loss in its details. Received may be left empty if
  /// it is all 1.
  virtual Plan Transport(const ResidentMeasure& /*source*/, const PlanRequest& /*request*/)
  {
    throw InvalidInput("This Loss has no transport plan. Choose Exact Transport, or Sinkhorn with "
                       "the Converged schedule.");
  }
};

/// A loss that does its work on the host.
class HostLoss : public Loss
{
public:
  explicit HostLoss(Backend& backend)
    : Device(backend)
  {
  }

  ResidentEvaluation Evaluate(const ResidentMeasure& source) final
  {
    Evaluation result = this->EvaluateOnHost(Download(this->Device, source));
    return { result.Value, this->Device.Upload(result.Velocity.Values), std::move(result.Details) };
  }

  virtual Evaluation EvaluateOnHost(const Measure& source) = 0;

protected:
  Backend& Device;
};

/// What one evaluation takes, in the time of a CPU's float pairs of points in space. The defaults
/// are those of a search for nearest points.
struct LossCost
{
  double Passes = 1;          ///< Over all pairs, if there is no fast path.
  double PairsPerPoint = 2e3; ///< On the fast path, in up to three dimensions.
  double Launches = 100;

  /// What a GPU could save, less what its launches cost.
  double Work(double rows, double columns, int dimension) const
  {
    constexpr double pairsPerLaunch = 1e5; // Five microseconds of a few cores.
    const double dense = this->Passes * rows * columns * std::max(dimension / 3.0, 1.0);
    return (dimension > TreeAxes ? dense
                                 : std::min(dense, this->PairsPerPoint * (rows + columns))) -
      pairsPerLaunch * this->Launches;
  }
};

/// A loss and its options, not yet bound. Comparison takes it from there.
struct LossRecipe
{
  /// The target is valid and has at least two dimensions. The back end outlives the loss.
  std::function<std::unique_ptr<Loss>(Backend&, const ResidentMeasure& target, Precision)> Bind;

  int LengthPower = 2;            ///< The loss scales as this power of a length.
  bool IsDistance = true;         ///< It is a length, or half the square of one.
  bool IsTransport = false;       ///< A step of its velocity goes the whole way.
  bool HasVelocity = true;        ///< If not, it cannot drive a flow.
  bool AllowsUnequalMass = false; ///< If not, each side's mass is always 1.
  bool UsesSurfaces = false;      ///< If so, both sides come whole, with any faces and normals.
  bool PairsByIndex = false;      ///< If not, the target's massless points are removed.
  bool TakesParts = false;        ///< In up to three dimensions, its measures may be Spread.
  bool IsSymmetric = true;
  LossCost Cost;
  std::optional<SinkhornOptions> Entropic; ///< If it is a Sinkhorn divergence, solved to the end.
};

/// The recipe for a class whose constructor takes Bind's arguments, then `options`.
template <class Bound, class... Options>
LossRecipe RecipeFor(Options... options)
{
  return { [options...](Backend& backend, const ResidentMeasure& target, Precision precision)
    { return std::make_unique<Bound>(backend, target, precision, options...); } };
}
}
