// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/FieldTransport.h"

#include "Losses/Loss.h"

namespace monge
{
std::vector<double> DensityOf(const RegularGrid& grid, GridMass mass)
{
  for (std::size_t i = 0; i < mass.size(); ++i)
  {
    mass[i] /= grid.Volume(grid.Node(i));
  }
  return mass;
}

double TransportWork(const RegularGrid& grid, double count)
{
  constexpr LossCost cost{ .Passes = HUGE_VAL, .PairsPerPoint = 2.5e3, .Launches = 4000 };
  const double nodes = grid.Total();
  return count * cost.Work(nodes, nodes, 3);
}

double ChooseBlur(
  const RegularGrid& grid, double size, double blur, Lengths lengths, Report& details)
{
  RequireNonNegative("Blur", blur);
  const double unit = lengths == Lengths::Relative ? std::max(size, grid.Cell()) : 1;
  const double length = blur > 0 ? blur * unit : grid.Cell();
  details.Set("LengthUnit", unit);
  details.Set("Blur", length / unit);
  return length;
}

FieldInterpolation TransportField(Backend& backend, const RegularGrid& grid, GridMass source,
  GridMass target, SinkhornOptions options, Lengths lengths)
{
  Report choices;
  const double size = Extent(grid, target, backend.Host().Holders());
  options.Blur = ChooseBlur(grid, size, options.Blur, lengths, choices);
  options.Check();
  if (options.Reach)
  {
    *options.Reach *= choices.Get<double>("LengthUnit");
  }
  FieldInterpolation transport(backend, grid, std::move(source), std::move(target), options);
  transport.Details.Merge(choices);
  transport.Details.Set("Device", backend.Name());
  return transport;
}
}
