// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Measure.h"

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

namespace monge
{
class Communicator;

/// A place or a move, in cells along each axis. Node i is at i.
using GridVector = std::array<double, 3>;

/// So many nodes along each axis, from a first one. They may wrap around a period.
struct NodeBox
{
  std::array<int, 3> First{};
  std::array<int, 3> Size{};

  bool operator==(const NodeBox&) const = default;
};

/// Evenly spaced nodes along three perpendicular axes, of which x varies fastest. An axis with one
/// node takes no part, and its Spacing is a thickness. Each node stands for the box of the places
/// that are nearest to it.
struct RegularGrid
{
  std::array<int, 3> Size{ 1, 1, 1 };
  std::array<double, 3> Spacing{ 1, 1, 1 };
  std::array<bool, 3> Periodic{}; ///< The period is Size times Spacing.
  /// The domain ends at the outer nodes, as with an image's points, and not half a cell beyond.
  bool EndsAtNodes = false;

  /// The nodes that this rank has values for, unless they are all. Count, Index and Node go by
  /// them.
  std::optional<NodeBox> Part;
  int SlabAxis = -1; ///< Across which the ranks' own parts are cut, if they are.

  bool operator==(const RegularGrid&) const = default;

  NodeBox Held() const { return this->Part.value_or(NodeBox{ {}, this->Size }); }

  std::size_t Count() const
  {
    const std::array<int, 3>& size = this->Part ? this->Part->Size : this->Size;
    return static_cast<std::size_t>(size[0]) * size[1] * size[2];
  }

  /// The count of all nodes.
  double Total() const { return 1.0 * this->Size[0] * this->Size[1] * this->Size[2]; }

  bool IsActive(int axis) const { return this->Size[axis] > 1; }

  /// The place of a node of one axis among those of a box, which may lie past them.
  int Offset(const NodeBox& box, int axis, int i) const
  {
    return i - box.First[axis] + (i < box.First[axis] ? this->Size[axis] : 0);
  }

  std::size_t Index(std::array<int, 3> node) const
  {
    for (int axis = 0; this->Part && axis < 3; ++axis)
    {
      node[axis] = this->Offset(*this->Part, axis, node[axis]);
    }
    const std::array<int, 3>& size = this->Part ? this->Part->Size : this->Size;
    return (static_cast<std::size_t>(node[2]) * size[1] + node[1]) * size[0] + node[0];
  }

  std::array<int, 3> Node(std::size_t index) const
  {
    const std::array<int, 3>& size = this->Part ? this->Part->Size : this->Size;
    const std::size_t row = index / size[0];
    std::array<int, 3> node{ static_cast<int>(index % size[0]), static_cast<int>(row % size[1]),
      static_cast<int>(row / size[1]) };
    for (int axis = 0; this->Part && axis < 3; ++axis)
    {
      node[axis] = this->Fold(axis, node[axis] + this->Part->First[axis]);
    }
    return node;
  }

  /// The node that stands for place `i` of an axis, which may lie beyond its ends.
  int Fold(int axis, int i) const
  {
    const int size = this->Size[axis];
    if (i >= 0 && i < size)
    {
      return i;
    }
    return this->Periodic[axis] ? (i % size + size) % size : (i < 0 ? 0 : size - 1);
  }

  /// Where a node's box begins and ends along an axis.
  std::array<double, 2> Faces(int axis, int i) const
  {
    const bool cut = this->EndsAtNodes && !this->Periodic[axis] && this->IsActive(axis);
    return { cut && i == 0 ? 0 : i - 0.5, cut && i + 1 == this->Size[axis] ? i : i + 0.5 };
  }

  /// Of a node's box.
  double Volume(const std::array<int, 3>& node) const;

  /// The largest spacing of an active axis.
  double Cell() const;

  /// Interpolates values at the nodes, multilinearly. A place that is not finite gives NaN.
  template <class T>
  double Sample(const std::vector<T>& values, const GridVector& place) const;
};

/// A move for each node, in cells, axis by axis. That of an inactive axis is empty.
using GridDisplacement = std::array<std::vector<float>, 3>;

/// The mass of each node's box.
using GridMass = std::vector<double>;

double TotalOf(const GridMass& mass);

/// The nodes that have mass, with the first node at the origin.
Measure NodesOf(const RegularGrid& grid, const GridMass& mass);

/// Twice the RMS distance of the mass to its centroid.
double Extent(const RegularGrid& grid, const GridMass& mass, Communicator* ranks = nullptr);
double MeanExtent(const RegularGrid& grid, const std::vector<GridMass>& masses);
}
