// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/ExactTransport.h"

#include "Spatial/NeighborSearch.h"
#include "Transport/Exact/ExactSolver.h"

namespace monge
{
namespace
{
Points Moves(const ExactPlan& plan, const Measure& source)
{
  Points moves = plan.Destinations;
  for (std::size_t k = 0; k < moves.Values.size(); ++k)
  {
    moves.Values[k] -= source.Positions.Values[k];
  }
  return moves;
}

Report Details(const ExactPlan& plan)
{
  Report details{ { { "Loss", plan.Cost }, { "Converged", plan.Converged() ? 1 : 0 },
    { "Iterations", plan.Rounds }, { "DualityGap", plan.DualityGap } } };
  if (!plan.Converged())
  {
    details.Warn(
      Text("Exact Transport has not converged: its duality gap is ", plan.DualityGap / plan.Cost,
        " of the loss. The distances span too many orders of magnitude: "
        "leave out the farthest points, or those of negligible weight."));
  }
  return details;
}

class ExactTransportLoss final : public HostLoss
{
public:
  ExactTransportLoss(Backend& backend, const ResidentMeasure& target, Precision /*precision*/)
    : HostLoss(backend)
    , Host(backend.Host())
    , Target(Download(backend, target))
  {
  }

  Evaluation EvaluateOnHost(const Measure& source) override
  {
    ExactPlan plan = SolveExactly(this->Host, source, this->Target);
    return { plan.Cost, Moves(plan, source), Details(plan) };
  }

  Plan Transport(const ResidentMeasure& resident, const PlanRequest& request) override
  {
    const Measure source = Download(this->Device, resident);
    ExactPlan exact = SolveExactly(this->Host, source, this->Target);
    std::vector<std::vector<PlanEntry>> rows(source.Size());
    for (const PlanEntry& entry : exact.Entries)
    {
      if (entry.Mass > 0)
      {
        rows[entry.From].push_back(entry);
      }
    }
    Plan plan(source.Size(), request);
    std::optional<NeighborSearch> search;
    for (int i = 0; i < static_cast<int>(rows.size()); ++i)
    {
      const bool ships = !rows[i].empty();
      if (!ships)
      {
        // A point with no mass would go to one point of the target.
        rows[i].push_back({ i,
          (search ? *search : search.emplace(this->Target.Positions))
            .Closest(exact.Destinations[i])
            .Index,
          1 });
      }
      plan.Summarize(request, rows[i], request.MassShare.value_or(1), SIZE_MAX);
      plan.Entries.insert(
        plan.Entries.end(), rows[i].begin(), ships ? rows[i].end() : rows[i].begin());
    }
    plan.Moves = Moves(exact, source);
    plan.Details = Details(exact);
    return plan;
  }

private:
  Context& Host;
  Measure Target;
};
}

LossRecipe ExactTransport()
{
  LossRecipe recipe = RecipeFor<ExactTransportLoss>();
  recipe.IsTransport = true;
  recipe.Cost = { .Passes = 0 }; // It is all on the host.
  return recipe;
}
}
