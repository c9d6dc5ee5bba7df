// SPDX-License-Identifier: BSD-3-Clause
#include "Convert/Clouds.h"

#include "Base/Error.h"
#include "Convert/FromVtk.h"
#include "Convert/Loans.h"
#include "Convert/TableCloud.h"
#include "Convert/ToVtk.h"
#include "Parallel/SpreadPoints.h"
#include "Sampling/Simplices.h"

#include "vtkIdList.h"
#include "vtkMath.h"
#include "vtkPointData.h"
#include "vtkTable.h"

#include <algorithm>
#include <utility>

namespace monge
{
namespace
{
/// For each distinct point.
std::vector<bool> AreBorrowed(const Numbering& points)
{
  std::vector<bool> borrowed(points.Copies.size());
  for (const int stored : points.Borrowed ? points.Borrowed->Borrowers() : std::vector<int>())
  {
    borrowed[points.Ids[stored]] = true;
  }
  return borrowed;
}

/// A borrowed point is a row only as a corner of faces.
std::vector<int> PointsInUse(const DataView& view, const CloudOptions& options)
{
  const Points& x = view.Coordinates;
  std::vector<double> low(x.Dimension, HUGE_VAL);
  std::vector<double> high(x.Dimension, -HUGE_VAL);
  const bool tracers = options.Tracers &&
    OnAny(
      view.Ranks, std::find(view.Counts.begin(), view.Counts.end(), false) != view.Counts.end());
  for (std::size_t i = 0; tracers && i < view.Counts.size(); ++i)
  {
    for (int d = 0; view.Counts[i] && d < x.Dimension; ++d)
    {
      low[d] = std::min(low[d], x[i][d]);
      high[d] = std::max(high[d], x[i][d]);
    }
  }
  for (int d = 0; tracers && d < x.Dimension; ++d)
  {
    low[d] = MinOver(view.Ranks, low[d]);
    high[d] = MaxOver(view.Ranks, high[d]);
  }
  const std::vector<bool> borrowed = AreBorrowed(view);
  // Farther off lie the fill values of hidden points, which would stretch every tree and grid.
  constexpr double nearDiagonals = 10;
  const double reach =
    nearDiagonals * nearDiagonals * SquaredDistance(low.data(), high.data(), x.Dimension);
  std::vector<int> ids;
  ids.reserve(view.Copies.size());
  for (int id = 0; id < std::ssize(view.Copies); ++id)
  {
    const int copy = view.Copies[id];
    if (view.Counts[copy] ||
      (tracers && (options.Surface || !borrowed[id]) &&
        SquaredDistance(x[copy], low.data(), x.Dimension) <= reach))
    {
      ids.push_back(id);
    }
  }
  return ids;
}

/// Of each distinct point, at its copy. A polygon shares its area evenly, whichever way it is cut;
/// a strip is its triangles.
std::vector<double> AreaShares(const DataView& view, const Points& positions)
{
  std::vector<double> areas(view.Ids.size());
  vtkNew<vtkIdList> vertices;
  view.ForEachSimplex(2,
    [&](const Piece& piece, vtkIdType cell, const std::array<int, 4>& corners)
    {
      const double area = SimplexSize(positions, corners, 3);
      piece.Data->GetCellPoints(cell, vertices);
      if (piece.Data->GetCellType(cell) == VTK_TRIANGLE_STRIP)
      {
        vertices->SetNumberOfIds(3);
        std::transform(corners.begin(), corners.begin() + 3, vertices->begin(),
          [&](int corner) { return corner - piece.First; });
      }
      for (const vtkIdType id : *vertices)
      {
        areas[view.Copies[view.Ids[piece.First + id]]] +=
          area / static_cast<double>(vertices->GetNumberOfIds());
      }
    });
  if (view.Borrowed)
  {
    view.Borrowed->AddUp(areas);
  }
  if (!OnAny(view.Ranks, std::ranges::any_of(areas, [](double area) { return area > 0; })))
  {
    throw InvalidInput(view.Role,
      " has no surface cells, so WeightByArea has no area to share. "
      "Turn it off, or give it a surface.");
  }
  return areas;
}

std::vector<double> Weigh(const DataView& view, const PointMap& map, const CloudOptions& options)
{
  const Points given =
    options.Weights.empty() ? Points(0, 1) : ReadPointArray(map.Data, options.Weights, view.Role);
  if (given.Dimension != 1)
  {
    throw InvalidInput(view.Role, ": the weights \"", options.Weights, "\" have ", given.Dimension,
      " components, but must have one. Make a scalar with Calculator.");
  }
  const std::vector<double> areas =
    options.ByArea ? AreaShares(view, ReadPositions(map.Data)) : std::vector<double>();
  std::vector<double> weights(map.Ids.size());
  for (std::size_t row = 0; row < weights.size(); ++row)
  {
    const int id = map.Ids[row];
    weights[row] = !map.Counts[row] ? 0
                                    : (given.Values.empty() ? 1 : given.Values[view.Copies[id]]) *
        (areas.empty() ? 1 : areas[view.Copies[id]]);
  }
  return weights;
}

void ReadSurface(const DataView& view, const std::vector<int>& rows, Measure& measure)
{
  view.ForEachSimplex(2,
    [&](const Piece& /*piece*/, vtkIdType /*cell*/, const std::array<int, 4>& corners) {
      measure.Faces.push_back({ rows[corners[0]], rows[corners[1]], rows[corners[2]] });
    });
  std::erase_if(measure.Faces, [](const Triangle& face) { return std::ranges::min(face) < 0; });
  const auto normalsOf = [](const Piece& piece)
  { return piece.Data->GetPointData()->GetNormals(); };
  if (!OnAll(view.Ranks, std::ranges::all_of(view.Pieces, normalsOf)))
  {
    return;
  }
  measure.Normals = Points(measure.Size(), 3);
  for (const Piece& piece : view.Pieces)
  {
    for (int i = 0; i < piece.Size(); ++i)
    {
      if (const int row = rows[piece.First + i]; row >= 0)
      {
        normalsOf(piece)->GetTuple(i, measure.Normals[row]);
        vtkMath::Normalize(measure.Normals[row]);
      }
    }
  }
}

template <class T>
std::vector<T> SpreadRows(const PointMap& map, std::vector<T> values, std::size_t width, T none)
{
  if (!map.Distinct.Borrowed && map.Ids.size() == map.Distinct.Ids.size() &&
    std::ranges::is_sorted(map.Distinct.Ids))
  {
    return values;
  }
  const std::vector<int> rows = map.Rows();
  std::vector<T> all(rows.size() * width, none);
  for (std::size_t i = 0; i < rows.size(); ++i)
  {
    if (rows[i] >= 0)
    {
      std::copy_n(&values[rows[i] * width], width, &all[i * width]);
    }
  }
  if (map.Distinct.Borrowed)
  {
    map.Distinct.Borrowed->Fill(all.data(), width);
  }
  return all;
}

void KeepRows(InputCloud& cloud, const std::function<bool(int row)>& keeps)
{
  std::vector<int> rows;
  PointMap& map = cloud.Map;
  for (int row = 0; row < std::ssize(map.Ids); ++row)
  {
    if (keeps(row))
    {
      map.Ids[rows.size()] = map.Ids[row];
      map.Counts[rows.size()] = map.Counts[row];
      rows.push_back(row);
    }
  }
  map.Ids.resize(rows.size());
  map.Counts.resize(rows.size());
  cloud.Content = Subset(cloud.Content, rows);
}
}

std::vector<int> PointMap::Stored() const
{
  std::vector<int> stored(this->Ids.size());
  std::ranges::transform(
    this->Ids, stored.begin(), [&](int id) { return this->Distinct.Copies[id]; });
  return stored;
}

std::vector<int> PointMap::Rows() const
{
  std::vector<int> ofDistinct(this->Distinct.Copies.size(), -1);
  for (int row = 0; row < std::ssize(this->Ids); ++row)
  {
    ofDistinct[this->Ids[row]] = row;
  }
  std::vector<int> rows(this->Distinct.Ids.size());
  std::ranges::transform(this->Distinct.Ids, rows.begin(), [&](int id) { return ofDistinct[id]; });
  return rows;
}

std::vector<std::int64_t> PointMap::GlobalIds(
  const std::vector<int>& rows, Communicator* ranks) const
{
  const std::vector<bool> borrowed = AreBorrowed(this->Distinct);
  std::int64_t next = Portion(ranks, std::count(borrowed.begin(), borrowed.end(), false)).First;
  std::vector<std::int64_t> ids;
  auto counted = borrowed.begin();
  for (const int row : rows)
  {
    const auto own = borrowed.begin() + this->Ids[row];
    ids.push_back(next += std::count(std::exchange(counted, own), own, false));
  }
  return ids;
}

Points PointMap::Spread(Points values) const
{
  values.Values = SpreadRows<double>(*this, std::move(values.Values), values.Dimension, NAN);
  return values;
}

std::vector<double> PointMap::Spread(std::vector<double> values) const
{
  return SpreadRows<double>(*this, std::move(values), 1, NAN);
}

std::vector<int> PointMap::Spread(std::vector<int> values) const
{
  return SpreadRows(*this, std::move(values), 1, -1);
}

void PointMap::Move(vtkDataObject* copy, const Points& coordinates) const
{
  const Points all = this->Spread(coordinates);
  if (!this->Coordinates.empty())
  {
    AddPointArray(copy, NewArray(this->Coordinates, all));
  }
  if (this->Coordinates.empty() || !this->Columns.empty())
  {
    MovePoints(copy, all);
  }
}

InputCloud ReadCloud(vtkDataObject* data, CloudOptions options, Report& report)
{
  const auto poll = [&]
  {
    if (options.Host != nullptr)
    {
      options.Host->Poll();
    }
  };
  PointMap map{ .Data = data };
  if (auto* table = vtkTable::SafeDownCast(data))
  {
    TableCloud cloud = ReadTableCloud(table,
      { .Role = options.View.Role,
        .Coordinates = options.View.Coordinates,
        .Weights = options.Weights,
        .Order = options.Columns,
        .Ranks = options.View.Ranks },
      report);
    map.Data = cloud.Data;
    map.Columns = std::move(cloud.Columns);
    options.View.Coordinates = cloud.Coordinates;
  }
  DataView view(map.Data, options.View);
  view.RequirePoints();
  poll();
  map.Coordinates = options.View.Coordinates;
  map.Ids = PointsInUse(view, options);
  map.Counts.resize(map.Ids.size());
  for (std::size_t row = 0; row < map.Ids.size(); ++row)
  {
    map.Counts[row] = view.Counts[view.Copies[map.Ids[row]]];
  }
  Measure measure{ .Weights = Weigh(view, map, options) };
  poll();
  map.Distinct = { std::move(view.Ids), std::move(view.Copies), std::move(view.Split),
    view.Borrowed };
  if (options.Surface)
  {
    ReadSurface(view, map.Rows(), measure);
  }
  const bool asStored = view.Pieces.size() == 1 && map.Ids.size() == view.Counts.size();
  measure.Positions =
    asStored ? std::move(view.Coordinates) : Subset(view.Coordinates, map.Stored());
  Validate(view.Ranks, measure, view.Role);
  if (map.Coordinates.empty())
  {
    CheckResolution(map.Data, measure, view.Role, report, view.Ranks);
  }
  PoolWarnings(view.Ranks, report);
  poll();
  return { std::move(measure), std::move(map) };
}

void RequirePositions(const PointMap& map, const std::string& role)
{
  if (!map.Coordinates.empty())
  {
    throw InvalidInput(role,
      " must be positions, but its table has more than three numeric "
      "columns. Choose three with Table To Points.");
  }
}

void PairUp(InputCloud& source, InputCloud& target, Report& report)
{
  if (source.Map.Distinct.Split != target.Map.Distinct.Split)
  {
    report.Warn("Input and Target are split into pieces in different ways, so Paired may match the "
                "wrong points. Give both global point ids.");
  }
  // With unequal numbers of points, those that count are paired in their order.
  const bool alike = source.Map.Distinct.Copies.size() == target.Map.Distinct.Copies.size();
  for (const auto& [own, other] : { std::pair(&source, &target), std::pair(&target, &source) })
  {
    const PointMap& map = own->Map;
    const std::vector<int>& partners = other->Map.Ids;
    if (!alike || map.Ids != partners)
    {
      KeepRows(*own,
        [&](int row)
        { return alike ? std::ranges::binary_search(partners, map.Ids[row]) : map.Counts[row]; });
    }
  }
  for (std::size_t row = 0; alike && row < source.Map.Ids.size(); ++row)
  {
    source.Content.Weights[row] *= target.Map.Counts[row] ? 1 : 0;
  }
}
}
