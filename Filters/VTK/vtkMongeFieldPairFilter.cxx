// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeFieldPairFilter.h"

#include "Fields/FieldInterpolation.h"
#include "Fields/GriddedFields.h"

vtkMongeFieldPairFilter::vtkMongeFieldPairFilter() = default;
vtkMongeFieldPairFilter::~vtkMongeFieldPairFilter() = default;

monge::FieldOptions vtkMongeFieldPairFilter::ReadOptions()
{
  monge::SinkhornOptions{ .Reach = UnlessZero(this->Reach),
    .Tolerance = this->Tolerance,
    .MaximumIterations = this->MaximumIterations }
    .Check();
  return this->Superclass::ReadOptions();
}

monge::FieldInterpolation vtkMongeFieldPairFilter::Transport(
  const monge::RegularGrid& grid, std::vector<double> source, std::vector<double> target)
{
  monge::Report choices;
  const double blur =
    this->ChooseBlur(grid, monge::Extent(grid, target, this->Host().Holders()), choices);
  const auto backend = this->NewBackend(monge::TransportWork(grid));
  monge::FieldInterpolation transport(*backend, grid, std::move(source), std::move(target),
    { .Blur = blur,
      .Reach = UnlessZero(this->Reach * choices.Get<double>("LengthUnit")),
      .Tolerance = this->Tolerance,
      .MaximumIterations = this->MaximumIterations });
  transport.Details.Merge(choices);
  transport.Details.Set("Device", backend->Name());
  return transport;
}
