// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/SplineBasis.h"

#include "Base/Error.h"
#include "Compute/HostAccess.h"

namespace monge
{
namespace
{
/// With three vectors on them, they take a few GB.
constexpr double MostNodes = 5e7;

op::SplineNodes NodesAround(
  Backend& backend, const SharedVector& points, double spacing, int margin)
{
  Later<Totals> ranges[3];
  for (int d = 0; d < 3; ++d)
  {
    ranges[d] = backend.Reduce(points.Size() / 3, op::BoundPoints{ points.Data(), d });
  }
  op::SplineNodes nodes{ .Spacing = spacing };
  double count = 1;
  for (int d = 0; d < 3; ++d)
  {
    // Centered on the points, with a hundredth of a cell to spare for rounding.
    const double size =
      std::ceil((ranges[d]->High - ranges[d]->Low) / spacing + 0.01) + 3 + 2 * margin;
    count *= size;
    if (!(count <= MostNodes))
    {
      throw InvalidInput("The points span too many widths of a smooth map. Raise the width "
                         "(Width or SmoothingWidth), or remove far outliers.");
    }
    nodes.Size[d] = static_cast<int>(size);
    nodes.Origin[d] = (ranges[d]->Low + ranges[d]->High - (size - 1) * spacing) / 2;
  }
  return nodes;
}
}

SplineBasis::SplineBasis(Backend& backend, const SharedVector& points, double spacing, int margin)
  : Device(backend)
  , Nodes(NodesAround(backend, points, spacing, margin))
  , Taps(backend.Allocate<op::SplineTaps>(points.Size() / 3))
  , Starts(backend.Allocate<int>(this->Nodes.Rows() + 1))
{
  const std::size_t count = this->Taps.Size();
  Buffer<SortKey> keys = backend.Allocate<SortKey>(count);
  Buffer<int> order = backend.Allocate<int>(count);
  backend.Each(
    count, op::TapSplines{ this->Nodes, points.Data(), keys.Data(), order.Data(), nullptr });
  backend.Sort(keys, order, BitsFor(this->Nodes.Count()));
  backend.Each(
    count, op::TapSplines{ this->Nodes, points.Data(), nullptr, order.Data(), this->Taps.Data() });
  backend.Each(this->Starts.Size(),
    op::ListSplineRows{
      this->Taps.Data(), static_cast<int>(count), this->Nodes.Size[0], this->Starts.Data() });
}

Vector SplineBasis::Gather(const double* coefficients, const double* metrics) const
{
  Vector values = this->Device.Allocate(3 * this->Taps.Size());
  this->Device.Each(this->Taps.Size(),
    op::GatherSpline{ this->Nodes, this->Taps.Data(), coefficients, metrics, values.Data() });
  return values;
}

Vector SplineBasis::Smooth(const MeasureView& vectors) const
{
  constexpr double leastMass = 1e-300;
  const Vector weighed = this->Device.Allocate(3 * this->Taps.Size());
  this->Device.Each(this->Taps.Size(), op::WeighVectors{ vectors, weighed.Data() });
  const Vector means = this->Spread<3>(weighed.Data());
  const Vector masses = this->Spread<1>(vectors.Weights);
  if (Communicator* ranks = this->Device.Host().Holders())
  {
    for (const Vector* sums : { &means, &masses })
    {
      EditOnHost(this->Device, sums->Data(), sums->Size(),
        [&](std::span<double> values) { SumEach(ranks, values); });
    }
  }
  const Buffer<Totals> unused = this->Device.Allocate<Totals>(1);
  this->Device.Reduce(masses.Size(),
    op::DivideNodes{ means.Data(), masses.Data(), leastMass, means.Data() }, unused.Data());
  return this->Gather(means.Data());
}
}
