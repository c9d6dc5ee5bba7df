// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Comparison.h"

#include "Base/Error.h"
#include "Losses/GatheredLoss.h"
#include "Parallel/SpreadPoints.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
/// One side as the user has given it. The back end looks for its faults, and the host names them.
struct Side
{
  Side(Backend& backend, const Measure& measure, const char* name)
    : Given(measure)
    , Name(name)
    , Ranks(backend.Host().Holders())
  {
    if (this->Ranks == nullptr || measure.Size() > 0)
    {
      ValidateLayout(measure, name);
    }
    const Context::Scope scope(backend.Host(), Holding::Alone);
    this->Resident = { backend.Share(measure.Positions.Values), backend.Share(measure.Weights),
      measure.Dimension() };
    this->Survey = backend.Reduce(measure.Size(), op::TakeSurvey{ this->Resident.View() });
  }

  void Check()
  {
    this->Resident.Anchor = this->Survey->HeaviestPoint;
    this->Survey = Merged(this->Ranks, *this->Survey);
    this->Resident.Mass = this->Survey->Mass + this->Survey->MassRounding;
    if (this->Survey->Faults > 0 ||
      !(this->Resident.Mass > 0 && std::isfinite(this->Resident.Mass)))
    {
      Validate(this->Ranks, this->Given, this->Name);
    }
  }

  /// With weights of its own, and no positions.
  ResidentMeasure Scaled(Backend& backend, bool normalize, bool withSurface) const
  {
    // A smaller share of the mass changes no result, but its logarithm and inverse would overflow.
    constexpr double smallestShare = 1e-150;
    const double mass = this->Resident.Mass;
    const double least = std::max(smallestShare * mass, std::numeric_limits<double>::denorm_min());
    Vector weights = backend.Allocate(this->Given.Size());
    backend.Each(weights.Size(),
      op::ScaleWeights{
        this->Resident.Weights.Data(), least, normalize ? mass : 1, weights.Data() });
    return { .Weights = std::move(weights),
      .Mass = normalize ? 1 : mass,
      .HasMassless = this->Survey->Lightest < least,
      .Anchor = this->Resident.Anchor,
      .Surface = withSurface ? std::make_shared<Measure>(Measure{
                                 .Faces = this->Given.Faces, .Normals = this->Given.Normals })
                             : nullptr };
  }

  const Measure& Given;
  const char* Name;
  Communicator* Ranks;
  ResidentMeasure Resident;
  Later<op::Survey> Survey;
};
}

Comparison::Comparison(Backend& backend, const LossRecipe& recipe, const Measure& source,
  const Measure& target, const ComparisonOptions& options)
  : Device(backend)
  , LengthPower(recipe.LengthPower)
  , IsDistance(recipe.IsDistance)
  , UsesSurfaces(recipe.UsesSurfaces)
  , Normalizes(options.NormalizeWeights || !recipe.AllowsUnequalMass)
{
  Side x(backend, source, "Input");
  Side y(backend, target, "Target");
  x.Check();
  y.Check();
  if (source.Dimension() != target.Dimension())
  {
    throw InvalidInput("Input has ", source.Dimension(), " coordinates a point and Target has ",
      target.Dimension(), ". Choose arrays with the same number of components.");
  }
  if (!recipe.Bind)
  {
    throw InvalidInput("The Automatic loss is for registration only. Choose another Loss.");
  }
  const bool flat = source.Dimension() == 3 &&
    std::min(x.Survey->LowestZ, y.Survey->LowestZ) ==
      std::max(x.Survey->HighestZ, y.Survey->HighestZ);
  this->Coordinates = Frame(backend, x.Resident, y.Resident,
    { .LengthsAre = options.LengthsAre,
      .Flattens = flat && options.StaysInPlane && !recipe.UsesSurfaces,
      .Size = options.Size });

  this->Source = x.Scaled(backend, this->Normalizes, recipe.UsesSurfaces);
  ResidentMeasure fixed = y.Scaled(backend, this->Normalizes, recipe.UsesSurfaces);
  fixed.Positions = this->Coordinates.ToFrame(y.Resident.Positions);
  fixed.Axes = this->Source.Axes = this->Coordinates.Dimension();
  this->TargetWeights = fixed.Weights;
  this->Bound = Bind(backend, recipe,
    recipe.UsesSurfaces || recipe.PairsByIndex ? fixed : Massive(backend, fixed),
    options.PairTerms);
}

void Comparison::SetSource(const Measure& source)
{
  Side x(this->Device, source, "Input");
  x.Check();
  this->Source = x.Scaled(this->Device, this->Normalizes, this->UsesSurfaces);
  this->Source.Axes = this->Coordinates.Dimension();
}

ResidentMeasure Comparison::SourceAt(const SharedVector& positions, const Points& normals) const
{
  ResidentMeasure source = this->Source;
  Later<Totals> faults;
  source.Positions = this->Coordinates.ToFrame(positions, &faults);
  if (this->UsesSurfaces)
  {
    source.Surface =
      std::make_shared<Measure>(Measure{ .Faces = source.Surface->Faces, .Normals = normals });
  }
  if (faults->Sum[0] > 0 || this->UsesSurfaces)
  {
    Validate(this->Device.Host().Holders(), Download(this->Device, source), "Input");
  }
  return source;
}

Evaluation Comparison::Evaluate(const Points& positions, const Points& normals)
{
  ResidentEvaluation result = this->Evaluate(this->Device.Share(positions.Values), normals);
  return { result.Value, Download(this->Device, result.Velocity, positions.Dimension),
    std::move(result.Details) };
}

ResidentEvaluation Comparison::Evaluate(const SharedVector& positions, const Points& normals)
{
  ResidentEvaluation result = this->Bound->Evaluate(this->SourceAt(positions, normals));
  result.Value *= std::pow(this->Coordinates.Unit(), this->LengthPower);
  Later<Totals> faults;
  result.Velocity = this->Coordinates.VectorsToData(result.Velocity, &faults);
  if (!std::isfinite(result.Value) || faults->Sum[0] > 0)
  {
    throw InvalidInput("The loss overflows: its Blur or Scale is out of all proportion to the "
                       "clouds. Change it, or set Precision to Double.");
  }

  result.Details.Set("Loss", result.Value);
  if (this->IsDistance)
  {
    result.Details.Set("LossDistance",
      this->LengthPower == 2 ? std::sqrt(2 * std::max(result.Value, 0.0)) : result.Value);
  }
  result.Details.Set("LengthUnit", this->Coordinates.Unit());
  result.Details.Set("Device", this->Device.Name());
  return result;
}

Plan Comparison::Transport(const Points& positions, PlanRequest request)
{
  if (const double share = request.MassShare.value_or(1); !(share > 0 && share <= 1))
  {
    throw InvalidInput("MassShare must be between 0 and 1, but is ", share, ".");
  }
  // The loss knows only the target's points that have mass.
  const std::vector<double> weights = this->SourceWeights();
  const std::vector<double> targetWeights = this->Device.Download(this->TargetWeights);
  const std::vector<int> known = Support({ {}, targetWeights });
  request.Values = request.Values.Values.empty() ? request.Values : Subset(request.Values, known);
  for (std::vector<int>& labels : request.Labels)
  {
    std::transform(known.begin(), known.end(), labels.begin(), [&](int j) { return labels[j]; });
  }
  Plan plan =
    this->Bound->Transport(this->SourceAt(this->Device.Share(positions.Values), {}), request);
  plan.Moves = Download(this->Device,
    this->Coordinates.VectorsToData(this->Device.Share(plan.Moves.Values)), positions.Dimension);
  Validate(plan.Moves, "The plan overflows, since Blur is out of all proportion to the clouds");
  double shown = 0;
  for (PlanEntry& entry : plan.Entries)
  {
    entry.To = known[entry.To];
    shown += entry.Mass;
  }
  for (std::vector<int>& donors : plan.Donors)
  {
    std::transform(donors.begin(), donors.end(), donors.begin(), [&](int j) { return known[j]; });
  }
  std::vector<double> received(targetWeights.size(), 1);
  for (std::size_t k = 0; k < plan.Received.size(); ++k)
  {
    received[known[k]] = plan.Received[k];
  }
  plan.Received = std::move(received);

  const auto unmatched = [](const std::vector<double>& masses, const std::vector<double>& shares)
  {
    return std::inner_product(masses.begin(), masses.end(), shares.begin(), 0.0, std::plus<>(),
             [](double weight, double share) { return weight * std::max(1 - share, 0.0); }) /
      Mass({ {}, masses });
  };
  const double sent = std::inner_product(weights.begin(), weights.end(), plan.Sent.begin(), 0.0);
  plan.Details.Set("MassShown", sent > 0 ? shown / sent : 1);
  plan.Details.Set("UnmatchedMass", unmatched(weights, plan.Sent));
  plan.Details.Set("UnmatchedTargetMass", unmatched(targetWeights, plan.Received));
  plan.Details.Set(
    "Loss", plan.Details.Get<double>("Loss") * std::pow(this->Coordinates.Unit(), 2));
  plan.Details.Set("LengthUnit", this->Coordinates.Unit());
  plan.Details.Set("Device", this->Device.Name());
  return plan;
}
}
