// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/Cloud.h"

#include "Compute/Steps/Vectors.h"
#include "Parallel/Pooling.h"
#include "Spatial/TilePairs.h"

#include <algorithm>

namespace monge
{
std::vector<double> HostCloud::Sort(const std::vector<double>& values) const
{
  std::vector<double> sorted(values.size());
  std::ranges::transform(this->Order, sorted.begin(), [&](int i) { return values[i]; });
  return sorted;
}

Points HostCloud::Unsort(const std::vector<double>& vectors) const
{
  Points result(this->Order.size(), static_cast<int>(vectors.size() / this->Order.size()));
  cpu::RunRange(op::UnsortVectors{ { vectors.data(), this->Size(), result.Dimension },
                  this->Order.data(), 1, result.Values.data() },
    0, this->Size());
  return result;
}

KdOrder::KdOrder(Backend& backend, const double* positions, int dimension, const TreeShape& shape)
  : Shape(shape)
  , Nodes(backend.Allocate<TreeNode>(shape.Nodes()))
  , Order(backend.Allocate<int>(shape.Count))
{
  backend.Each(this->Nodes.Size(), op::LayNodes{ shape, this->Nodes.Data() });
  if (shape.Count > 0)
  {
    backend.Run(TreeJob{ positions, dimension, shape, this->Nodes.Data(), this->Order.Data() });
  }
}

Cloud::Cloud(Backend& backend, const ResidentMeasure& measure, int leafSize)
  : Cloud(backend, measure,
      KdOrder(backend, measure.Positions.Data(), measure.Axes, { measure.Size(), leafSize }))
{
}

Cloud::Cloud(Backend& backend, const ResidentMeasure& measure, KdOrder tree)
  : Device(backend)
  , Held(backend.Host().Held())
  , Total(SumOver<double>(backend.Host().Holders(), measure.Size()))
  , Shape(tree.Shape)
  , Axes(measure.Axes)
  , Mass(measure.Mass)
  , Nodes(std::move(tree.Nodes))
  , Order(std::move(tree.Order))
  , Coordinates(backend.Allocate(measure.Positions.Size()))
  , Weights(backend.Allocate(measure.Size()))
{
  backend.Each(this->Size(),
    op::SortPoints{
      measure.View(), this->Order.Data(), this->Coordinates.Data(), this->Weights.Data() });
  ClimbTree(backend, this->Shape, op::FitBox{ this->View(), this->Nodes.Data() });

  if (backend.UsesHostMemory())
  {
    this->OnHost();
  }
  if (this->Axes > TreeAxes)
  {
    const Buffer<Totals> ranges = backend.Allocate<Totals>(this->Axes);
    backend.Each(this->Axes, op::BoundAxes{ this->View(), ranges.Data() });
    this->AxisRanges = backend.Fetch(ranges.Data(), ranges.Size());
    return;
  }
  this->AxisRanges = backend.Fetch(this->Nodes.Data())
                       .Then(
                         [axes = this->Axes](const TreeNode& root)
                         {
                           std::vector<Totals> ranges(axes);
                           for (int d = 0; d < axes; ++d)
                           {
                             ranges[d] = { .Low = root.Low[d], .High = root.High[d] };
                           }
                           return ranges;
                         });
  if (Communicator* ranks = backend.Host().Holders())
  {
    std::vector<Totals> ranges =
      this->Size() > 0 ? this->Ranges() : std::vector<Totals>(this->Axes);
    std::ranges::for_each(ranges, [&](Totals& range) { range = Merged(ranks, range); });
    this->AxisRanges = ranges;
  }
}

Cloud::Cloud(Backend& backend, const Measure& measure, int leafSize)
  : Cloud(backend, Share(backend, measure), leafSize)
{
}

SharedVector Cloud::Unsort(const SharedVector& vectors, double factor) const
{
  Vector unsorted = this->Device.Allocate(vectors.Size());
  this->Device.Each(this->Size(),
    op::UnsortVectors{ this->ViewOf(vectors), this->Order.Data(), factor, unsorted.Data() });
  return unsorted;
}

ResidentMeasure Cloud::Sample(const Buffer<int>& some) const
{
  Vector positions = this->Device.Allocate(some.Size() * this->Axes);
  this->Device.Each(
    some.Size(), op::TakeSorted{ this->View(), nullptr, some.Data(), positions.Data(), nullptr });
  return Uniform(this->Device, std::move(positions), this->Axes);
}

ResidentMeasure Cloud::Part(const Buffer<int>& some) const
{
  Vector positions = this->Device.Allocate(some.Size() * this->Axes);
  Vector weights = this->Device.Allocate(some.Size());
  this->Device.Each(some.Size(),
    op::TakeSorted{
      this->View(), this->Weights.Data(), some.Data(), positions.Data(), weights.Data() });
  const Vector ones = this->Device.Filled(some.Size(), 1);
  const double mass =
    this->Device.Reduce(some.Size(), op::Dot{ weights.Data(), ones.Data() })->Sum[0];
  return { std::move(positions), std::move(weights), this->Axes, mass };
}

const HostCloud& Cloud::OnHost() const
{
  const auto read = [&]<class T>(
                      const Buffer<T>& buffer, std::vector<T>& copy) -> std::span<const T>
  {
    if (this->Device.UsesHostMemory())
    {
      return { buffer.Data(), buffer.Size() };
    }
    return copy = this->Device.Download(buffer);
  };
  if (Mirror& host = this->Host; host.Spans.Order.empty())
  {
    host.Spans = { this->Axes, read(this->Order, host.Order),
      read(this->Coordinates, host.Coordinates), read(this->Weights, host.Weights) };
  }
  return this->Host.Spans;
}

std::vector<int> TreeOrder(Context& context, const Points& points, int leafSize)
{
  const std::unique_ptr<Backend> cpu = MakeCpuBackend(context);
  const TreeShape shape{ static_cast<int>(points.Size()), leafSize };
  return cpu->Download(KdOrder(*cpu, points.Values.data(), points.Dimension, shape).Order);
}

double Diameter(const Cloud& a, const Cloud& b)
{
  double sum = 0;
  for (int d = 0; d < a.Dimension(); ++d)
  {
    Totals range = a.Ranges()[d];
    range.Merge(b.Ranges()[d]);
    sum += Square(range.High - range.Low);
  }
  return std::sqrt(sum);
}

ResidentNeighbors SearchNearest(Backend& backend, const PointsView& from, const Cloud& to)
{
  if (from.Dimension > TreeAxes)
  {
    CheckAllPairs(from.Count, to.Size()); // The tree may prune nothing.
  }
  ResidentNeighbors neighbors{ backend.Allocate<int>(from.Count), backend.Allocate(from.Count) };
  if (from.Count == 0)
  {
    return neighbors;
  }
  backend.Run(NearestJob{ .Rows = from,
    .Columns = to.View(),
    .Nodes = to.Nodes.Data(),
    .Indices = neighbors.Indices.Data(),
    .SquaredDistances = neighbors.SquaredDistances.Data() });
  return neighbors;
}

Neighbors FindNearest(Backend& backend, const Cloud& from, const Cloud& to)
{
  ResidentNeighbors found = SearchNearest(backend, from.View(), to);
  const Buffer<int> indices = backend.Allocate<int>(from.Size());
  backend.Each(from.Size(),
    op::UnsortIndices{ found.Indices.Data(), from.Order.Data(), to.Order.Data(), indices.Data() });
  return { backend.Download(indices),
    backend.Download(from.Unsort(std::move(found.SquaredDistances))) };
}
}
