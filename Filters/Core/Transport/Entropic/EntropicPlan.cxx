// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/EntropicPlan.h"

#include "Base/Error.h"

#include <algorithm>

namespace monge
{
namespace
{
/// The share of the tolerance that the listed pairs may leave out of a row.
constexpr double PruningShare = 1e-3;
/// Float stays if the tolerance is this many times its rounding, on the points themselves.
constexpr double SingleMargin = 20;
/// An entropic plan's far tail is most of its entries, and this share of its mass is shown without
/// it.
constexpr double DefaultMassShare = 0.99;
/// Balancing more pairs that matter takes minutes.
constexpr double MostPairs = 5e8;
/// The partners that each point visits, on average, in a plan with more pairs.
constexpr double SampledPartners = 400;

struct Partners
{
  std::vector<double> Heights;
  PairList Pairs;
  double Count = 0;
  double Unevenness;

  Partners(Backend& backend, const Coupling& plan, double epsilon, double accuracy)
    : Unevenness(plan.Y->Unevenness())
  {
    const Vector heights = HeightsOf(*plan.Y, plan.G->Values, epsilon);
    this->Heights = backend.Download(heights);
    if (plan.Y->Dimension() > TreeAxes)
    {
      this->Pairs.Add({ 0, plan.X->Size() }, { { 0, plan.Y->Size() } });
    }
    else
    {
      TilePairs pairs;
      Pruner(*plan.X, *plan.Y, plan.G->Slopes)
        .Select({ .Heights = heights.Data(),
                  .Depth = epsilon * (this->Unevenness - std::log(accuracy)),
                  .OwnRowsOnly = false },
          pairs);
      this->Pairs = pairs.Download(backend);
    }
    for (const RowTile& tile : this->Pairs.Tiles)
    {
      for (int entry = tile.Entries.Begin; entry < tile.Entries.End; ++entry)
      {
        this->Count += 1.0 * tile.Rows.Size() * this->Pairs.Columns[entry].Size();
      }
    }
  }

  /// Every stride-th partner of sorted row i, with masses that sum to 1 over the stride.
  void List(const Coupling& plan, const RowTile& tile, int i, int stride, double epsilon,
    double accuracy, std::vector<PlanEntry>& row) const
  {
    const PointsView x = plan.X->OnHost().View();
    const PointsView y = plan.Y->OnHost().View();
    row.clear();
    double top = -HUGE_VAL;
    for (int skip = i % stride; row.empty(); skip = 0)
    {
      for (int entry = tile.Entries.Begin; entry < tile.Entries.End; ++entry)
      {
        const Span span = this->Pairs.Columns[entry];
        int j = span.Begin + skip;
        for (; j < span.End; j += stride)
        {
          double score = this->Heights[j];
          for (int d = 0; d < x.Dimension; ++d)
          {
            score -= std::pow(x.Axis(d)[i] - y.Axis(d)[j], 2) / 2;
          }
          top = std::max(top, score);
          row.push_back({ plan.X->OnHost().Order[i], plan.Y->OnHost().Order[j], score });
        }
        skip = j - span.End;
      }
    }
    const double floor = top + epsilon * (std::log(accuracy) - this->Unevenness);
    row.erase(
      std::remove_if(row.begin(), row.end(), [&](const PlanEntry& s) { return s.Mass < floor; }),
      row.end());
    double total = 0;
    for (PlanEntry& entry : row)
    {
      total += entry.Mass = std::exp((entry.Mass - top) / epsilon);
    }
    for (PlanEntry& entry : row)
    {
      entry.Mass /= total * stride;
    }
  }
};

/// The share of each site's mass that is matched, in the caller's order.
std::vector<double> Matched(
  Backend& backend, const Sites& sites, const Potential& potential, double softness)
{
  std::vector<double> shares = sites.OnHost().Unsort(backend.Download(potential.Values)).Values;
  for (double& share : shares)
  {
    share = std::exp(-softness * share);
  }
  return shares;
}
}

Plan EntropicPlan(Backend& backend, SinkhornSolution solution, const ResidentMeasure& source,
  const SinkhornOptions& options, const PlanRequest& request)
{
  Coupling coupling = solution.OnPoints.Cross;
  const std::vector<double> shift = solution.OnPoints.Shift.OnHost;
  solution.OnPoints = {};
  Regularization regularization = solution.Settings;
  const double accuracy = options.Tolerance * PruningShare;
  Partners partners(backend, coupling, regularization.Epsilon, options.Tolerance);
  int stride = 1;
  if (partners.Count > MostPairs)
  {
    stride = static_cast<int>(std::ceil(partners.Count / (SampledPartners * coupling.X->Size())));
  }
  else
  {
    // The rule leaves room for the last half step, and for what is pruned.
    ChoosePrecision(regularization.Single ? Precision::Automatic : Precision::Double, *coupling.X,
      *coupling.Y, options.Tolerance / SingleMargin, regularization);
    const Coupling balanced =
      SolveCross(backend, WithMass(backend, coupling.X, Translated(backend, source, shift)),
        coupling.Y, Copy(backend, *coupling.G), regularization,
        StoppingRule::At(options.Tolerance / 2, options.MaximumIterations));
    coupling.G = balanced.G;
    coupling.F = std::make_shared<Potential>(
      Extend(backend, *coupling.X, *coupling.Y, *coupling.G, regularization));
    partners = Partners(backend, coupling, regularization.Epsilon, accuracy);
    solution.Details.Set("Residual", balanced.Residual);
    if (balanced.Residual > options.Tolerance && solution.Details.Get<int>("Converged") == 1)
    {
      solution.Details.Set("Converged", 0);
      solution.Details.Warn(Text("The plan has not converged: a share ", balanced.Residual,
        " of the mass is still misplaced. Raise MaximumIterations, Blur or Tolerance."));
    }
  }

  Plan plan(source.Size(), request);
  plan.Details = std::move(solution.Details);
  plan.Details.Set("PartnerStride", stride);
  const int axes = source.Dimension();
  const SharedVector moves = coupling.X->Unsort(coupling.F->Slopes, -1 / regularization.Damping());
  plan.Moves =
    Download(backend, Translated(backend, { moves, source.Weights, axes }, shift).Positions, axes);
  const std::vector<double> weights = backend.Download(source.Weights);
  plan.Sent = Matched(backend, *coupling.X, *coupling.F, regularization.Softness);
  plan.Received = Matched(backend, *coupling.Y, *coupling.G, regularization.Softness);

  const double share = request.MassShare.value_or(DefaultMassShare);
  const std::size_t most = std::max<std::size_t>(request.MaximumEntries / source.Size(), 1);
  std::vector<std::vector<PlanEntry>> rows(source.Size());
  backend.Host().ParallelFor(partners.Pairs.Tiles.size(), 1,
    [&](std::size_t t, std::size_t /*end*/)
    {
      const RowTile& tile = partners.Pairs.Tiles[t];
      std::vector<PlanEntry> row;
      for (int i = tile.Rows.Begin; i < tile.Rows.End; ++i)
      {
        partners.List(coupling, tile, i, stride, regularization.Epsilon, accuracy, row);
        plan.Summarize(request, row, share, most);
        const int from = row[0].From;
        for (PlanEntry& entry : row)
        {
          entry.Mass *= weights[from] * plan.Sent[from];
        }
        rows[from].assign(row.begin(), weights[from] > 0 ? row.end() : row.begin());
      }
    });
  for (std::vector<PlanEntry>& row : rows)
  {
    plan.Entries.insert(plan.Entries.end(), row.begin(), row.end());
    row = {};
  }
  return plan;
}
}
