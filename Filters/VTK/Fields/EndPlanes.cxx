// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/EndPlanes.h"

#include "Parallel/Pooling.h"

#include "vtkDataArray.h"
#include "vtkImageData.h"

#include <algorithm>
#include <map>

namespace monge
{
namespace
{
/// What single precision leaves of values that are meant to be equal.
constexpr double Rounding = 1e-5;

using Plane = std::map<std::array<int, 2>, double>;

Plane PlaneOf(const FieldLayout& field, std::size_t axis, int level)
{
  const std::size_t u = (axis + 1) % 3;
  const std::size_t v = (axis + 2) % 3;
  struct Entry
  {
    std::array<int, 2> Index;
    double Value;
  };
  std::vector<Entry> entries;
  for (const Piece& piece : field.Pieces)
  {
    int* own = vtkImageData::SafeDownCast(piece.Data)->GetExtent();
    vtkDataArray* values = FieldLayout::Find(piece.Data, field.Density);
    if (level < own[2 * axis] || level > own[2 * axis + 1])
    {
      continue;
    }
    std::array<int, 3> index{ level, level, level };
    for (index[u] = own[2 * u]; index[u] <= own[2 * u + 1]; ++index[u])
    {
      for (index[v] = own[2 * v]; index[v] <= own[2 * v + 1]; ++index[v])
      {
        entries.push_back({ { index[u], index[v] },
          values->GetComponent(vtkStructuredData::ComputePointIdForExtent(own, index.data()), 0) });
      }
    }
  }
  Plane plane;
  for (const Entry& entry : Joined(field.View.Ranks, std::move(entries)))
  {
    plane[entry.Index] = entry.Value;
  }
  return plane;
}
}

bool RepeatsItsEnds(
  const std::vector<FieldLayout>& fields, const GridExtent& whole, std::size_t axis)
{
  bool isTelling = false;
  for (const FieldLayout& field : fields)
  {
    Plane last = PlaneOf(field, axis, whole[2 * axis + 1]);
    double largest = 0;
    double gap = 0;
    for (const auto& [index, value] : PlaneOf(field, axis, whole[2 * axis]))
    {
      largest = std::max(largest, std::abs(value));
      gap = std::max(gap, std::abs(value - last[index]));
    }
    if (gap > Rounding * largest)
    {
      return false;
    }
    isTelling = isTelling || largest > 0;
  }
  return isTelling;
}
}
