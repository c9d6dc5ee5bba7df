// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace monge
{
/// Vectors of one dimension, stored one after the other.
struct Points
{
  int Dimension = 3;
  std::vector<double> Values;

  Points() = default;
  Points(std::size_t count, int dimension)
    : Dimension(dimension)
    , Values(count * dimension)
  {
  }

  std::size_t Size() const { return this->Values.size() / this->Dimension; }
  double* operator[](std::size_t i) { return this->Values.data() + i * this->Dimension; }
  const double* operator[](std::size_t i) const
  {
    return this->Values.data() + i * this->Dimension;
  }
};

using Triangle = std::array<int, 3>;

/// Points with a mass each, which may also have faces and normals.
struct Measure
{
  Points Positions;
  std::vector<double> Weights;
  std::vector<Triangle> Faces;
  Points Normals; ///< One of unit length for each point, or none.

  std::size_t Size() const { return this->Weights.size(); }
  int Dimension() const { return this->Positions.Dimension; }
};

inline double SquaredDistance(const double* x, const double* y, int dimension)
{
  double sum = 0;
  for (int d = 0; d < dimension; ++d)
  {
    sum += (x[d] - y[d]) * (x[d] - y[d]);
  }
  return sum;
}

/// Whether a point is finite, and so are the squares of its coordinates.
inline bool IsUsable(const double* x, int dimension)
{
  constexpr double largest = 1e150;
  return std::all_of(x, x + dimension, [](double c) { return std::abs(c) < largest; });
}

/// Equal weights that sum to 1.
Measure Uniform(Points positions);

/// Throws InvalidInput, starting with `name`, if there is no point or one is not finite.
void Validate(const Points& points, const std::string& name);

/// Also throws if a weight is negative or not finite, or if all are 0, or if the faces or normals
/// are not those of these points.
void Validate(const Measure& measure, const std::string& name);

/// The parts of that: which reads no position and no weight; all but the mass; and the mass.
void ValidateLayout(const Measure& measure, const std::string& name);
void ValidateValues(const Measure& measure, const std::string& name);
void ValidateMass(double mass, const std::string& name);

double Mass(const Measure& measure);
std::vector<double> Centroid(const Measure& measure);

/// Twice the weighted RMS distance to the centroid: the unit of relative lengths.
double Extent(const Measure& measure);

/// With weights that sum to 1.
Measure Normalized(Measure measure);

/// Whether points in space all have one z.
bool IsFlat(const Points& points);
bool SharePlane(const std::vector<Measure>& clouds);

/// At most `most` of the points, picked evenly and with no period that a scan line could match.
Measure Strided(const Measure& measure, std::size_t most);
std::vector<int> Strided(std::size_t size, std::size_t most);
std::size_t StridedPick(std::size_t k, std::size_t picks, std::size_t size);

/// Without the points that lie over three times as far from the middle as nine in ten do.
Measure WithoutOutliers(const Measure& measure);

/// The indices of the points that carry mass.
std::vector<int> Support(const Measure& measure);

/// Adds the points of `more`, which have the same dimension. Normals stay if both have them.
void Append(Measure& measure, const Measure& more);

Points Subset(const Points& points, const std::vector<int>& indices);
/// A face stays if all its corners do.
Measure Subset(const Measure& measure, const std::vector<int>& indices);

/// Of points that coincide keeps the first, with the weight of all. Returns each one's new index.
std::vector<int> MergeCopies(Measure& measure);
}
