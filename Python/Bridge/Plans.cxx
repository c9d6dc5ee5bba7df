// SPDX-License-Identifier: BSD-3-Clause
#include "Inputs.h"

#include "Flows/Barycenter.h"
#include "Transport/LineSample.h"

namespace monge::bridge
{
void TransportPlan(Call& call)
{
  const Problem problem(call);
  const int lines = call.In.Whole("maximum_number_of_lines");
  RequirePositive("maximum_number_of_lines", lines);
  PlanRequest request{ .MassShare = call.In.UnlessZero("mass_share"),
    .MaximumEntries = static_cast<std::size_t>(lines) };
  if (call.In.Has("values"))
  {
    request.Values = call.In.Matrix("values");
  }
  for (const Arguments& labels : call.In.List("labels"))
  {
    request.Labels.push_back(labels.Integers("codes"));
  }
  const auto device = call.Picker.Pick(problem.Work());
  Plan plan = Comparison(*device, problem.Recipe, problem.Source, problem.Target, problem.Options)
                .Transport(problem.Source.Positions, std::move(request));
  call.Out.Set("displacement", std::move(plan.Moves));
  call.Out.Set("sent", std::move(plan.Sent));
  call.Out.Set("received", std::move(plan.Received));
  call.Out.Set("input_id", Each(plan.Entries, &PlanEntry::From));
  call.Out.Set("target_id", Each(plan.Entries, &PlanEntry::To));
  call.Out.Set("mass", Each(plan.Entries, &PlanEntry::Mass));
  call.Out.Set("sample", SampleLines(plan.Entries, call.In.Whole("number_of_sample_lines")));
  call.Out.Set("values", std::move(plan.Values));
  for (std::size_t k = 0; k < plan.Donors.size(); ++k)
  {
    call.Out.Set(Text("donors.", k), std::move(plan.Donors[k]));
  }
  WarnOfThinning(plan, call.In.UnlessZero("mass_share"), plan.Details);
  call.Out.SetReport("details", plan.Details);
}

void CloudBarycenter(Call& call)
{
  const LossRecipe recipe = ReadLoss(call.In.Under("loss"));
  std::vector<Measure> clouds;
  double work = 0;
  for (const Arguments& member : call.In.List("members"))
  {
    const Measure& cloud = clouds.emplace_back(ReadMeasure(member, call.Out));
    work = std::max(work, recipe.Cost.Work(cloud.Size(), cloud.Size(), cloud.Dimension()));
  }
  BarycenterOptions options{ .Count = call.In.CountUnlessZero("number_of_points"),
    .Tolerance = call.In.Real("tolerance"),
    .MaximumIterations = call.In.Whole("maximum_iterations") };
  options.Weights = call.In.Reals("weights");
  Barycenter mean =
    FindBarycenter(*call.Picker.Pick(work), recipe, clouds, ReadComparison(call.In), options);
  call.Out.Set("points", std::move(mean.Cloud.Positions));
  call.Out.Set("mass", std::move(mean.Cloud.Weights));
  call.Out.SetReport("details", mean.Details);
}
}
