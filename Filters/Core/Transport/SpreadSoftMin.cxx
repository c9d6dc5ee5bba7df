// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/SpreadSoftMin.h"

#include "Compute/HostAccess.h"
#include "Parallel/Route.h"

namespace monge
{
namespace
{
/// Each rank sums its own rows over a copy of all the columns.
class GatheredColumns final : public PairSoftMin
{
public:
  GatheredColumns(Backend& backend, const Sites& rows, const Sites& columns,
    const SharedVector& slopes, const Regularization& regularization, Use use)
    : PairSoftMin(backend, rows, columns, regularization)
    , Sums(backend, rows, *columns.Gathered(), GatheredSlopes(columns, slopes), regularization, use)
  {
  }

  void ReduceBeside(const Vector& rivals, const Vector& g, Vector& out, Vector* shifts) override
  {
    this->Sums.ReduceBeside(rivals,
      GatherValues(*this->Columns.Gathered(), { g.Data(), this->Columns.Size(), 1 }), out, shifts);
  }

private:
  static SharedVector GatheredSlopes(const Sites& columns, const SharedVector& slopes)
  {
    PointsView own = columns.ViewOf(slopes);
    own.Dimension = MaxOver(columns.Device.Host().Holders(), own.Dimension);
    return GatherValues(*columns.Gathered(), own);
  }

  TiledSoftMin Sums;
};

/// Each rank sums a copy of all the rows over its own columns, and sends the sums to the rows'
/// ranks.
class GatheredRows final : public PairSoftMin
{
public:
  GatheredRows(Backend& backend, const Sites& rows, const Sites& columns,
    const SharedVector& slopes, const Regularization& regularization, Use use)
    : PairSoftMin(backend, rows, columns, regularization)
    , All(*rows.Gathered())
  {
    Communicator& ranks = *backend.Host().Holders();
    std::vector<int> ends = OfEach(&ranks, rows.Size());
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<int> places = backend.Download(this->All.Order);
    std::vector<int> owners(columns.Size() > 0 ? places.size() : 0);
    for (std::size_t k = 0; k < owners.size(); ++k)
    {
      owners[k] = static_cast<int>(std::ranges::upper_bound(ends, places[k]) - ends.begin());
      places[k] -= owners[k] > 0 ? ends[owners[k] - 1] : 0;
    }
    this->Home = std::make_unique<Route>(ranks, owners);
    this->ArrivedRows = this->Home->Send(places.data());
    if (columns.Size() > 0)
    {
      this->Sums.emplace(backend, this->All, columns, slopes, regularization, use);
    }
  }

  void ReduceBeside(const Vector& /*rivals*/, const Vector& g, Vector& out, Vector* shifts) override
  {
    Backend& device = this->Device;
    Vector values = device.Allocate(this->All.Size());
    Vector vectors = device.Allocate(shifts != nullptr ? this->All.Coordinates.Size() : 0);
    if (this->Sums)
    {
      this->Sums->Reduce(g, values, shifts != nullptr ? &vectors : nullptr);
    }
    const std::vector<double> shares = this->Merge(this->Sent(values.Data()), out);
    for (int d = 0; shifts != nullptr && d < this->All.Dimension(); ++d)
    {
      const std::vector<double> parts = this->Sent(vectors.Data() + ByAxis(d, 0, this->All.Size()));
      std::vector<double> means(out.Size());
      for (std::size_t k = 0; k < parts.size(); ++k)
      {
        means[this->ArrivedRows[k]] += shares[k] * parts[k];
      }
      device.UploadBytes(shifts->Data() + ByAxis(d, 0, this->Rows.Size()), means.data(),
        means.size() * sizeof(double));
    }
  }

private:
  std::vector<double> Sent(const double* values) const
  {
    return this->Home->Send(HostValues(this->Device, values, this->All.Size()).Data());
  }

  /// Writes the soft-minimum of each row's parts, and returns their shares of its sum.
  std::vector<double> Merge(std::vector<double> parts, Vector& out) const
  {
    const double epsilon = this->Settings.Epsilon;
    const std::vector<int>& rows = this->ArrivedRows;
    std::vector<double> least(out.Size(), HUGE_VAL);
    std::vector<double> sums(out.Size());
    for (std::size_t k = 0; k < parts.size(); ++k)
    {
      least[rows[k]] = std::min(least[rows[k]], parts[k]);
    }
    for (std::size_t k = 0; k < parts.size(); ++k)
    {
      sums[rows[k]] += parts[k] = std::exp((least[rows[k]] - parts[k]) / epsilon);
    }
    for (std::size_t k = 0; k < parts.size(); ++k)
    {
      parts[k] /= sums[rows[k]];
    }
    std::ranges::transform(least, sums, least.begin(),
      [&](double value, double sum) { return value - epsilon * std::log(sum); });
    this->Device.UploadBytes(out.Data(), least.data(), least.size() * sizeof(double));
    return parts;
  }

  const Sites& All;
  std::unique_ptr<Route> Home;
  std::vector<int> ArrivedRows;
  std::optional<TiledSoftMin> Sums; ///< None on a rank that has no columns.
};
}

std::unique_ptr<PairSoftMin> OverPairs(Backend& backend, const Sites& rows, const Sites& columns,
  const SharedVector& slopes, const Regularization& regularization, PairSoftMin::Use use)
{
  if (!columns.IsSpread())
  {
    return std::make_unique<TiledSoftMin>(backend, rows, columns, slopes, regularization, use);
  }
  if (columns.Total <= rows.Total)
  {
    return std::make_unique<GatheredColumns>(backend, rows, columns, slopes, regularization, use);
  }
  return std::make_unique<GatheredRows>(backend, rows, columns, slopes, regularization, use);
}

Potential Extend(Backend& backend, const Sites& rows, const Sites& columns, const Potential& g,
  const Regularization& regularization)
{
  return OverPairs(backend, rows, columns, g.Slopes, regularization, PairSoftMin::Use::Once)
    ->ApplyWithSlopes(g.Values);
}
}
