// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/TreeSums.h"

#include "Compute/Steps/Vectors.h"

#include <algorithm>

namespace monge
{
KernelSums SumPairs(Backend& backend, const PointsView& rows, const PointsView& columns,
  const double* charges, const TilePairs& pairs, const SumOptions& options)
{
  Vector values = backend.Allocate(rows.Count);
  Vector forces = backend.Allocate(options.WithForces ? values.Size() * rows.Dimension : 0);
  const PairwiseJob job{ .Rows = rows,
    .Columns = columns,
    .Pairs = pairs.View(),
    .Single = options.Single,
    .Values = values.Data(),
    .Vectors = options.WithForces ? forces.Data() : nullptr };
  backend.Run(KernelSumJob{ job, charges, options.Kernel });
  return { std::move(values), std::move(forces) };
}

KernelSums DenseSums(
  Backend& backend, const Cloud& rows, const Cloud& columns, const SumOptions& options)
{
  return SumPairs(backend, rows.View(), columns.View(), columns.Weights.Data(),
    AllPairs(backend, rows.Size(), columns.Size()), options);
}

Later<double> Integral(const Cloud& cloud, const Vector& values)
{
  return cloud.Device.Reduce(values.Size(), op::Dot{ values.Data(), cloud.Weights.Data() })
    .Then([](const Totals& totals) { return totals.Sum[0]; });
}

double DenseEnergy(Backend& backend, const Cloud& cloud, SumOptions options)
{
  CheckAllPairs(cloud.Size(), cloud.Size());
  options.WithForces = false;
  Later<double> energy;
  for (const int copies : { 1, 2 })
  {
    // Each stripe with itself counts once, and with those after it twice.
    PairList list;
    for (int first = 0; first < cloud.Size(); first += RowStripe)
    {
      const Span stripe{ first, std::min(first + RowStripe, cloud.Size()) };
      list.Add(stripe, { copies == 1 ? stripe : Span{ stripe.End, cloud.Size() } });
    }
    energy = energy +
      copies *
        Integral(cloud,
          SumPairs(backend, cloud.View(), cloud.View(), cloud.Weights.Data(),
            TilePairs(backend, list), options)
            .Values);
  }
  return *energy;
}
}
