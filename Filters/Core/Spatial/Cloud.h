// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/ResidentMeasure.h"
#include "Compute/Steps/Trees.h"

#include <algorithm>
#include <span>

namespace monge
{
/// The nodes of a balanced k-d tree, with no boxes yet, and the order of its points.
struct KdOrder
{
  /// The points lie point after point.
  KdOrder(Backend& backend, const double* positions, int dimension, const TreeShape& shape);

  TreeShape Shape;
  Buffer<TreeNode> Nodes;
  Buffer<int> Order;
};

/// Runs a Climb over a whole tree, in two jobs.
template <class Visitor>
void ClimbTree(Backend& backend, const TreeShape& shape, const Visitor& visitor)
{
  constexpr int subtreeLevels = 8;
  const int levels = shape.Levels();
  const int top = std::max(levels - subtreeLevels, 0);
  backend.Each(std::size_t{ 1 } << top, op::Climb<Visitor>{ visitor, top, levels - top });
  backend.Each(top > 0 ? 1 : 0, op::Climb<Visitor>{ visitor, 0, top });
}

/// A cloud as the host can read it.
struct HostCloud
{
  int Size() const { return static_cast<int>(this->Order.size()); }
  PointsView View() const { return { this->Coordinates.data(), this->Size(), this->Dimension }; }

  /// One value per point, from the measure's order to the tree's.
  std::vector<double> Sort(const std::vector<double>& values) const;

  /// One vector per point, from the tree's order and layout to the measure's.
  Points Unsort(const std::vector<double>& vectors) const;

  int Dimension = 0;
  std::span<const int> Order;
  std::span<const double> Coordinates;
  std::span<const double> Weights;
};

/// A measure on a back end, sorted by a balanced k-d tree with tight boxes: every node is a range
/// of the points, and every TileRows consecutive points are a node. Buffers of values per point,
/// and the indices in them, are in the order of its tree. Of data that is Spread it has a rank's
/// part, but the Total, Mass and Ranges of the whole.
class Cloud
{
public:
  /// `leafSize` is a power of two. The points must be finite. Only a rank's part may have none.
  Cloud(Backend& backend, const ResidentMeasure& measure, int leafSize = TileRows);
  Cloud(Backend& backend, const Measure& measure, int leafSize = TileRows);

  int Size() const { return this->Shape.Count; }
  int Dimension() const { return this->Axes; }
  bool IsSpread() const { return this->Held == Holding::Spread; }
  PointsView View() const { return { this->Coordinates.Data(), this->Size(), this->Axes }; }

  /// Of values or vectors at its points.
  PointsView ViewOf(const SharedVector& vectors) const
  {
    return { vectors.Data(), this->Size(),
      static_cast<int>(vectors.Size() / std::max(this->Size(), 1)) };
  }

  /// `factor` times one vector per point, from the tree's order and layout to the measure's.
  SharedVector Unsort(const SharedVector& vectors, double factor = 1) const;

  /// Some of the points, by their numbers in the tree, as a measure of equal weights.
  ResidentMeasure Sample(const Buffer<int>& some) const;

  /// The same with their own weights.
  ResidentMeasure Part(const Buffer<int>& some) const;

  /// The lowest and the highest coordinate on each axis.
  const std::vector<Totals>& Ranges() const { return *this->AxisRanges; }

  /// A GPU's points are fetched at the first call, which must not be within a parallel loop.
  const HostCloud& OnHost() const;

  Backend& Device;
  const Holding Held;
  const double Total; ///< The count of points.
  const TreeShape Shape;
  const int Axes;
  const double Mass;
  const Buffer<TreeNode> Nodes;
  const Buffer<int> Order; ///< The measure's index of each sorted point.
  const Vector Coordinates;
  const Vector Weights;

private:
  Cloud(Backend& backend, const ResidentMeasure& measure, KdOrder tree);

  struct Mirror
  {
    HostCloud Spans;
    std::vector<int> Order;
    std::vector<double> Coordinates;
    std::vector<double> Weights;
  };

  Later<std::vector<Totals>> AxisRanges;
  mutable Mirror Host;
};

/// The order of a Cloud of these points.
std::vector<int> TreeOrder(Context& context, const Points& points, int leafSize);

/// The diagonal of the box around two clouds.
double Diameter(const Cloud& a, const Cloud& b);

/// For each point of one cloud, a nearest point of another. Both are numbered as their trees do.
struct ResidentNeighbors
{
  Buffer<int> Indices;
  Vector SquaredDistances;
};

ResidentNeighbors SearchNearest(Backend& backend, const PointsView& from, const Cloud& to);

struct Neighbors
{
  std::vector<int> Indices;
  std::vector<double> SquaredDistances;
};

/// The same on the host, with both numbered as their measures were.
Neighbors FindNearest(Backend& backend, const Cloud& from, const Cloud& to);
}
