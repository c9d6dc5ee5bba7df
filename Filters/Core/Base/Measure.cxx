// SPDX-License-Identifier: BSD-3-Clause
#include "Base/Measure.h"

#include "Base/Error.h"
#include "Base/Statistics.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
/// An outlier lies OutlierRadii times as far from the median point as the BulkShare of the points
/// do. That is well beyond the tails of any compact shape.
constexpr double BulkShare = 0.9;
constexpr double OutlierRadii = 3;
/// In fewer points, one tenth is a single point, and none is called an outlier.
constexpr std::size_t FewestPointsWithOutliers = 20;

// Indices are 32 bits wide, and two clouds may share a tree.
constexpr std::size_t MaximumPoints = 1'000'000'000;

constexpr const char* WeightsCure = "Mend them with Calculator, or choose another array.";

/// Throws unless `good(i)` holds for every point.
template <class Test>
void RequireAll(
  std::size_t size, const Test& good, const std::string& name, const char* fault, const char* cure)
{
  std::size_t count = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < size; ++i)
  {
    if (!good(i) && count++ == 0)
    {
      first = i;
    }
  }
  if (count > 0)
  {
    throw InvalidInput(
      name, ": ", count, " of ", size, " ", fault, " (the first is point ", first, "). ", cure);
  }
}
}

Measure Uniform(Points positions)
{
  const std::size_t size = positions.Size();
  return { std::move(positions), std::vector<double>(size, 1.0 / static_cast<double>(size)) };
}

namespace
{
void ValidateCount(const Points& points, const std::string& name)
{
  if (points.Size() == 0)
  {
    throw InvalidInput(name, " is empty: it has no points.");
  }
  if (points.Size() > MaximumPoints)
  {
    throw InvalidInput(
      name, " has more than ", MaximumPoints, " points. Thin it with Mask Points.");
  }
}
}

void Validate(const Points& points, const std::string& name)
{
  ValidateCount(points, name);
  RequireAll(
    points.Size(), [&](std::size_t i) { return IsUsable(points[i], points.Dimension); }, name,
    "points are not finite", "Leave them out.");
}

void ValidateLayout(const Measure& measure, const std::string& name)
{
  ValidateCount(measure.Positions, name);
  const std::vector<double>& weights = measure.Weights;
  if (weights.size() != measure.Positions.Size())
  {
    throw InvalidInput(
      name, " has ", weights.size(), " weights for ", measure.Positions.Size(), " points.");
  }

  const auto isPoint = [&](int i) { return i >= 0 && i < static_cast<int>(weights.size()); };
  for (const Triangle& face : measure.Faces)
  {
    if (!std::all_of(face.begin(), face.end(), isPoint))
    {
      throw InvalidInput(name, ": a face names a point that it does not have.");
    }
  }
  if (measure.Normals.Size() != 0 && measure.Normals.Size() != weights.size())
  {
    throw InvalidInput(
      name, " has ", measure.Normals.Size(), " normals for ", weights.size(), " points.");
  }
}

void Validate(const Measure& measure, const std::string& name)
{
  ValidateValues(measure, name);
  ValidateMass(Mass(measure), name);
}

void ValidateValues(const Measure& measure, const std::string& name)
{
  ValidateLayout(measure, name);
  Validate(measure.Positions, name);
  const std::vector<double>& weights = measure.Weights;
  RequireAll(
    weights.size(), [&](std::size_t i) { return std::isfinite(weights[i]); }, name,
    "weights are not finite", WeightsCure);
  RequireAll(
    weights.size(), [&](std::size_t i) { return weights[i] >= 0; }, name, "weights are negative",
    WeightsCure);
}

void ValidateMass(double mass, const std::string& name)
{
  if (mass == 0)
  {
    throw InvalidInput(name, ": all weights are zero, so it has no mass. ", WeightsCure);
  }
  if (!std::isfinite(mass))
  {
    throw InvalidInput(name, ": the sum of the weights is not finite. ", WeightsCure);
  }
}

double Mass(const Measure& measure)
{
  // A plain sum of a million equal weights is off by 1e-11, which an exact plan would notice.
  return static_cast<double>(std::accumulate(measure.Weights.begin(), measure.Weights.end(), 0.0L));
}

std::vector<double> Centroid(const Measure& measure)
{
  // Summing offsets from a point of the cloud keeps survey coordinates, and piles, exact.
  const auto heaviest = std::max_element(measure.Weights.begin(), measure.Weights.end());
  const double* origin = measure.Positions[heaviest - measure.Weights.begin()];
  const double mass = Mass(measure);
  std::vector<double> centroid(measure.Dimension());
  for (int d = 0; d < measure.Dimension(); ++d)
  {
    double sum = 0;
    for (std::size_t i = 0; i < measure.Size(); ++i)
    {
      sum += measure.Weights[i] * (measure.Positions[i][d] - origin[d]);
    }
    centroid[d] = origin[d] + sum / mass;
  }
  return centroid;
}

double Extent(const Measure& measure)
{
  const std::vector<double> centroid = Centroid(measure);
  double sum = 0;
  for (std::size_t i = 0; i < measure.Size(); ++i)
  {
    sum += measure.Weights[i] *
      SquaredDistance(measure.Positions[i], centroid.data(), measure.Dimension());
  }
  return 2 * std::sqrt(sum / Mass(measure));
}

Measure Normalized(Measure measure)
{
  const double mass = Mass(measure);
  for (double& weight : measure.Weights)
  {
    weight /= mass;
  }
  return measure;
}

bool IsFlat(const Points& points)
{
  for (std::size_t i = 0, count = points.Size(); i < count; ++i)
  {
    if (points.Dimension != 3 || points[i][2] != points[0][2])
    {
      return false;
    }
  }
  return true;
}

bool SharePlane(const std::vector<Measure>& clouds)
{
  return std::ranges::all_of(clouds,
    [&](const Measure& cloud)
    { return IsFlat(cloud.Positions) && cloud.Positions[0][2] == clouds[0].Positions[0][2]; });
}

std::size_t StridedPick(std::size_t k, std::size_t picks, std::size_t size)
{
  const std::size_t first = k * size / picks;
  const std::size_t width = (k + 1) * size / picks - first;
  return first + (k * 0x9E3779B97F4A7C15ULL >> 40) % width;
}

std::vector<int> Strided(std::size_t size, std::size_t most)
{
  std::vector<int> picks(std::min(size, most));
  for (std::size_t k = 0; k < picks.size(); ++k)
  {
    picks[k] = static_cast<int>(StridedPick(k, picks.size(), size));
  }
  return picks;
}

Measure Strided(const Measure& measure, std::size_t most)
{
  return measure.Size() <= most ? measure : Subset(measure, Strided(measure.Size(), most));
}

Measure WithoutOutliers(const Measure& measure)
{
  std::vector<double> values(measure.Size());
  std::vector<double> middle(measure.Dimension());
  for (int d = 0; d < measure.Dimension(); ++d)
  {
    for (std::size_t i = 0; i < values.size(); ++i)
    {
      values[i] = measure.Positions[i][d];
    }
    middle[d] = Quantile(values, 0.5);
  }
  for (std::size_t i = 0; i < values.size(); ++i)
  {
    values[i] = SquaredDistance(measure.Positions[i], middle.data(), measure.Dimension());
  }
  const double reach = OutlierRadii * OutlierRadii * Quantile(values, BulkShare);
  std::vector<int> near;
  for (std::size_t i = 0; i < values.size(); ++i)
  {
    if (values[i] <= reach || values.size() < FewestPointsWithOutliers)
    {
      near.push_back(static_cast<int>(i));
    }
  }
  const Measure core = Subset(measure, near);
  return Mass(core) > 0 ? core : measure;
}

std::vector<int> Support(const Measure& measure)
{
  std::vector<int> indices;
  indices.reserve(measure.Size());
  for (std::size_t i = 0; i < measure.Size(); ++i)
  {
    if (measure.Weights[i] > 0)
    {
      indices.push_back(static_cast<int>(i));
    }
  }
  return indices;
}

void Append(Measure& measure, const Measure& more)
{
  const int first = static_cast<int>(measure.Size());
  for (const auto& [a, b, c] : more.Faces)
  {
    measure.Faces.push_back({ first + a, first + b, first + c });
  }
  std::vector<double>& normals = measure.Normals.Values;
  normals.insert(normals.end(), more.Normals.Values.begin(), more.Normals.Values.end());
  normals.resize(measure.Normals.Size() == measure.Size() + more.Size() ? normals.size() : 0);
  std::vector<double>& values = measure.Positions.Values;
  values.insert(values.end(), more.Positions.Values.begin(), more.Positions.Values.end());
  measure.Weights.insert(measure.Weights.end(), more.Weights.begin(), more.Weights.end());
}

Points Subset(const Points& points, const std::vector<int>& indices)
{
  Points subset(indices.size(), points.Dimension);
  for (std::size_t i = 0; i < indices.size(); ++i)
  {
    std::copy_n(points[indices[i]], points.Dimension, subset[i]);
  }
  return subset;
}

Measure Subset(const Measure& measure, const std::vector<int>& indices)
{
  Measure subset{ Subset(measure.Positions, indices), std::vector<double>(indices.size()) };
  for (std::size_t i = 0; i < indices.size(); ++i)
  {
    subset.Weights[i] = measure.Weights[indices[i]];
  }
  if (measure.Normals.Size() > 0)
  {
    subset.Normals = Subset(measure.Normals, indices);
  }
  std::vector<int> numbers(measure.Faces.empty() ? 0 : measure.Size(), -1);
  for (std::size_t i = 0; i < indices.size() && !numbers.empty(); ++i)
  {
    numbers[indices[i]] = static_cast<int>(i);
  }
  for (const auto& [a, b, c] : measure.Faces)
  {
    if (std::min({ numbers[a], numbers[b], numbers[c] }) >= 0)
    {
      subset.Faces.push_back({ numbers[a], numbers[b], numbers[c] });
    }
  }
  return subset;
}

std::vector<int> MergeCopies(Measure& measure)
{
  const Points& x = measure.Positions;
  const auto before = [&](int i, int j)
  { return std::lexicographical_compare(x[i], x[i] + x.Dimension, x[j], x[j] + x.Dimension); };
  std::vector<int> places(measure.Size());
  std::iota(places.begin(), places.end(), 0);
  std::vector<int> order = places;
  std::ranges::stable_sort(order, before);
  for (std::size_t k = 1; k < order.size(); ++k)
  {
    if (!before(order[k - 1], order[k]))
    {
      places[order[k]] = places[order[k - 1]];
      measure.Weights[places[order[k]]] += measure.Weights[order[k]];
    }
  }
  std::vector<int> kept;
  for (int i = 0; i < static_cast<int>(places.size()); ++i)
  {
    const bool first = places[i] == i;
    places[i] = first ? static_cast<int>(kept.size()) : places[places[i]];
    if (first)
    {
      kept.push_back(i);
    }
  }
  measure = Subset(measure, kept);
  return places;
}
}
