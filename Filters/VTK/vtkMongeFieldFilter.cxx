// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeFieldFilter.h"

#include "Base/Error.h"
#include "Fields/GriddedFields.h"

vtkMongeFieldFilter::vtkMongeFieldFilter() = default;
vtkMongeFieldFilter::~vtkMongeFieldFilter() = default;

monge::FieldOptions vtkMongeFieldFilter::ReadOptions()
{
  monge::RequireNonNegative("Blur", this->Blur);
  return monge::FieldOptionsOf(*this, this->ChosenArray(1));
}

double vtkMongeFieldFilter::ChooseBlur(
  const monge::RegularGrid& grid, double size, monge::Report& details)
{
  return monge::ChooseBlur(
    grid, size, this->Blur, static_cast<monge::Lengths>(this->Lengths), details);
}
