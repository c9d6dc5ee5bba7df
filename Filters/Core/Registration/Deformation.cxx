// SPDX-License-Identifier: BSD-3-Clause
#include "Registration/Deformation.h"

#include "Geometry/Rotations.h"
#include "Spatial/TreeSums.h"

#include <algorithm>
#include <set>

namespace monge
{
namespace
{
/// Points that are moved at a time, so that their Jacobians stay small beside a large mesh.
constexpr std::size_t MoveBatch = 1 << 16;

std::vector<double> ByAxis(const Points& points)
{
  std::vector<double> values(points.Values.size());
  const auto count = static_cast<Eigen::Index>(points.Size());
  Eigen::Map<Eigen::MatrixX3d>(values.data(), count, 3) =
    Eigen::Map<const Eigen::Matrix3Xd>(points.Values.data(), 3, count).transpose();
  return values;
}
}

Points Layer::Apply(Backend& backend, const Points& points, Points* jacobians) const
{
  Points moved = this->Affine(points);
  const int size = static_cast<int>(points.Size());
  const int count = static_cast<int>(this->Centers.Size());
  // Each axis of the displacement is a kernel sum, whose force is minus a row of the Jacobian.
  Later<std::vector<double>> values[3];
  Later<std::vector<double>> forces[3];
  const bool bends = size > 0 && count > 0;
  if (bends)
  {
    const Vector rows = backend.Upload(ByAxis(points));
    const Vector centers = backend.Upload(ByAxis(this->Centers));
    const Vector coefficients = backend.Upload(ByAxis(this->Coefficients));
    const TilePairs pairs = AllPairs(backend, size, count);
    for (int d = 0; d < 3; ++d)
    {
      const KernelSums sums = SumPairs(backend, { rows.Data(), size, 3 },
        { centers.Data(), count, 3 }, PointsView{ coefficients.Data(), count, 3 }.Axis(d), pairs,
        { .Kernel = { .Scale = this->Width }, .WithForces = jacobians != nullptr });
      values[d] = backend.Fetch(sums.Values.Data(), sums.Values.Size());
      forces[d] = backend.Fetch(sums.Forces.Data(), sums.Forces.Size());
    }
  }
  const Matrix3 linear = Linear(this->Affine);
  for (int i = 0; i < size; ++i)
  {
    Matrix3 own = linear;
    for (int d = 0; d < 3 && bends; ++d)
    {
      moved[i][d] += (*values[d])[i];
      for (int k = 0; k < 3 && jacobians != nullptr; ++k)
      {
        own(d, k) -= (*forces[d])[static_cast<std::size_t>(k) * size + i];
      }
    }
    if (jacobians != nullptr)
    {
      Eigen::Map<Matrix3> jacobian((*jacobians)[i]);
      jacobian = own * jacobian;
    }
  }
  return moved;
}

double Layer::Strain(Backend& backend) const
{
  // One and a half widths from the centers, their slopes have passed their peaks.
  constexpr int reach = 3;
  const double step = this->Width / 2;
  std::set<std::array<long, 3>> nodes{ { 1L << 40, 0, 0 } };
  for (std::size_t c = 0; c < this->Centers.Size(); ++c)
  {
    const Vector3 center = At(this->Centers, c) / step;
    for (int k = 0; k < (2 * reach + 1) * (2 * reach + 1) * (2 * reach + 1); ++k)
    {
      const int side = 2 * reach + 1;
      nodes.insert({ std::lround(center[0]) + k % side - reach,
        std::lround(center[1]) + k / side % side - reach,
        std::lround(center[2]) + k / (side * side) - reach });
    }
  }
  Points points;
  for (const std::array<long, 3>& node : nodes)
  {
    points.Values.insert(points.Values.end(), { step * node[0], step * node[1], step * node[2] });
  }
  Points jacobians;
  Deformation().Then(*this).Apply(backend, points, &jacobians);
  double largest = 0;
  for (std::size_t i = 0; i < points.Size(); ++i)
  {
    const Matrix3 change = Eigen::Map<const Matrix3>(jacobians[i]) - Matrix3::Identity();
    largest = change.squaredNorm() > largest
      ? std::max(largest, PrincipalAxes(change.transpose() * change).Variances[0])
      : largest;
  }
  return std::sqrt(largest);
}

Deformation Deformation::Then(const Layer& layer) const
{
  Deformation result = *this;
  if (this->IsAffine() && layer.Centers.Size() == 0)
  {
    result.Start = layer.Affine * this->Start;
  }
  else
  {
    result.Layers.push_back(std::make_shared<Layer>(layer));
  }
  return result;
}

Points Deformation::Apply(Backend& backend, const Points& points, Points* jacobians) const
{
  Points moved = this->Start(points);
  if (jacobians != nullptr)
  {
    *jacobians = Points(points.Size(), 9);
    for (std::size_t i = 0; i < points.Size(); ++i)
    {
      Eigen::Map<Matrix3>{ (*jacobians)[i] } = Linear(this->Start);
    }
  }
  for (const std::shared_ptr<const Layer>& layer : this->Layers)
  {
    moved = layer->Apply(backend, moved, jacobians);
  }
  return moved;
}

void Deformation::Move(Backend& backend, Measure& cloud) const
{
  const bool turns = cloud.Normals.Size() > 0;
  Points& points = cloud.Positions;
  for (std::size_t first = 0; first < points.Size(); first += MoveBatch)
  {
    Points some;
    some.Values.assign(points[first], points[std::min(first + MoveBatch, points.Size())]);
    Points jacobians;
    some = this->Apply(backend, some, turns ? &jacobians : nullptr);
    std::copy(some.Values.begin(), some.Values.end(), points[first]);
    for (std::size_t i = 0; i < jacobians.Size(); ++i)
    {
      auto normal = At(cloud.Normals, first + i);
      normal =
        (Eigen::Map<const Matrix3>(jacobians[i]).inverse().transpose() * normal).normalized();
    }
  }
}

Deformation Deformation::Outside(const Transform& frame) const
{
  const Transform back = frame.Inverse();
  const double scale = back.Values[0];
  Deformation result(back * this->Start * frame);
  for (const std::shared_ptr<const Layer>& layer : this->Layers)
  {
    result = result.Then({ back * layer->Affine * frame, back(layer->Centers),
      Transform::Scaling(scale)(layer->Coefficients), scale * layer->Width });
  }
  return result;
}
}
