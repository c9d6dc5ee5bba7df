// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeFieldPairFilter.h"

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
  return monge::TransportField(*this->NewBackend(monge::TransportWork(grid)), grid,
    std::move(source), std::move(target),
    { .Blur = this->GetBlur(),
      .Reach = UnlessZero(this->Reach),
      .Tolerance = this->Tolerance,
      .MaximumIterations = this->MaximumIterations },
    static_cast<monge::Lengths>(this->GetLengths()));
}
