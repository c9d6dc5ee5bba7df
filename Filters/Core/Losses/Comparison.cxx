// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Comparison.h"

#include "Error.h"

#include <algorithm>

namespace monge
{
namespace
{
Frame CheckedFrame(const Measure& source, const Measure& target, const ComparisonOptions& options)
{
  Validate(source, "Input");
  Validate(target, "Target");
  if (source.Dimension() != target.Dimension())
  {
    throw InvalidInput("Input has ", source.Dimension(), " coordinates a point and Target has ",
      target.Dimension(), ". Choose arrays with the same number of components.");
  }
  return { source, target, options.LengthsAre, options.StaysInPlane };
}

std::vector<double> ScaledWeights(const Measure& measure, bool normalize)
{
  // A smaller share of the mass changes no result, but its logarithm and inverse would overflow.
  constexpr double smallestShare = 1e-150;
  const double mass = Mass(measure);
  std::vector<double> weights = measure.Weights;
  for (double& weight : weights)
  {
    weight = weight / mass < smallestShare ? 0 : weight / (normalize ? mass : 1);
  }
  return weights;
}
}

Comparison::Comparison(Backend& backend, const LossRecipe& recipe, const Measure& source,
  const Measure& target, const ComparisonOptions& options)
  : Device(backend)
  , Coordinates(CheckedFrame(source, target, options))
  , LengthPower(recipe.LengthPower)
{
  const bool normalize = options.NormalizeWeights || !recipe.AllowsUnequalMass;
  this->Weights = ScaledWeights(source, normalize);
  Measure fixed{ this->Coordinates.ToFrame(target.Positions), ScaledWeights(target, normalize) };
  if (!recipe.PairsByIndex && std::count(fixed.Weights.begin(), fixed.Weights.end(), 0.0) > 0)
  {
    fixed = Subset(fixed, Support(fixed));
  }
  this->Bound = recipe.Bind(backend, fixed, options.PairTerms);
}

Evaluation Comparison::Evaluate(const Points& positions)
{
  const Measure source{ this->Coordinates.ToFrame(positions), this->Weights };
  Validate(source.Positions, "Input");
  Evaluation result = this->Bound->Evaluate(source);
  result.Value *= std::pow(this->Coordinates.Unit(), this->LengthPower);
  result.Velocity = this->Coordinates.VectorsToData(std::move(result.Velocity));

  const std::vector<double>& velocity = result.Velocity.Values;
  if (!std::isfinite(result.Value) ||
    !std::all_of(velocity.begin(), velocity.end(), [](double v) { return std::isfinite(v); }))
  {
    throw InvalidInput("The loss overflows: its Blur or Scale is out of all proportion to the "
                       "clouds. Change it, or set Precision to Double.");
  }
  result.Details.Set("Loss", result.Value);
  result.Details.Set("LengthUnit", this->Coordinates.Unit());
  result.Details.Set("Device", this->Device.Name());
  return result;
}
}
