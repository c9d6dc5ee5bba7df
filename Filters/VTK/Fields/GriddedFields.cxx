// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/GriddedFields.h"

#include "Fields/Deposit.h"

namespace monge
{
GriddedFields::GriddedFields(Context& host, const std::vector<FieldLayout>& fields,
  const FieldOptions& options, const std::vector<ArrayChoice>& masks)
  : Grid(fields, options.Grid)
{
  this->Grid.Describe(this->Details);
  for (const FieldLayout& layout : fields)
  {
    DensityOptions density = options.Density;
    density.Mask = masks.empty() ? density.Mask : masks[this->Masses.size()];
    const MeshField field(layout, density);
    field.RequireMass(density.Signs);
    this->Masses.push_back(Deposit(host, field, PartOf(density.Signs), this->Grid));
    this->Details.Merge(layout.Doubts);
  }
}

std::vector<FieldLayout> LayoutsOf(
  const std::vector<NamedBlock>& members, const ArrayChoice& density, bool skipInvalid)
{
  if (members.empty())
  {
    throw InvalidInput("Input is empty: it has no fields.");
  }
  std::vector<FieldLayout> layouts;
  layouts.reserve(members.size());
  for (const NamedBlock& member : members)
  {
    layouts.emplace_back(member.Data,
      ViewOptions{ .Role = member.Name, .SkipInvalid = skipInvalid }, density,
      layouts.empty() ? ArrayChoice() : layouts[0].Density);
  }
  return layouts;
}
}
