// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/StoredKernel.h"

#include "Compute/Cpu/CostMatrix.h"
#include "Compute/Staging.h"

#include <algorithm>
#include <cfloat>
#include <numeric>

namespace monge
{
namespace
{
constexpr double MostBytes = 1 << 29;
/// In units of eps. A cost this large is rounded by float to 4e-5 of its entry.
constexpr double LargestFloatCost = 700;
/// In units of eps. Lower factors are raised to this, which keeps subnormal numbers out.
constexpr double LowestFactor = -80;
/// Columns that a thread sums together: a page of each row, or two.
constexpr std::size_t ColumnChunk = 1024;

Span ToSpan(std::size_t begin, std::size_t end)
{
  return { static_cast<int>(begin), static_cast<int>(end) };
}

/// A bound on all costs, by way of the columns' mean.
double LargestCost(const PointsView& rows, const PointsView& columns)
{
  std::vector<double> squares[2] = { std::vector<double>(rows.Count),
    std::vector<double>(columns.Count) };
  for (int d = 0; d < rows.Dimension; ++d)
  {
    const double mean = std::reduce(columns.Axis(d), columns.Axis(d + 1)) / columns.Count;
    for (int k = 0; k < 2; ++k)
    {
      const double* x = (k == 0 ? rows : columns).Axis(d);
      for (std::size_t i = 0; i < squares[k].size(); ++i)
      {
        squares[k][i] += (x[i] - mean) * (x[i] - mean);
      }
    }
  }
  return std::pow(
           std::sqrt(std::ranges::max(squares[0])) + std::sqrt(std::ranges::max(squares[1])), 2) /
    2;
}
}

std::vector<double> HeightsOf(
  Backend& backend, const Sites& sites, const Vector& potential, double epsilon)
{
  return backend.Download(HeightsOf(sites, potential, epsilon));
}

bool StoredKernel::Fits(const Sites& rows, const Sites& columns, bool single)
{
  return rows.Device.UsesHostMemory() &&
    1.0 * rows.Size() * columns.Size() * (single ? sizeof(float) : sizeof(double)) <= MostBytes;
}

StoredKernel::StoredKernel(
  Backend& backend, const Sites& rows, const Sites& columns, const Regularization& regularization)
  : Device(backend)
  , Rows(rows)
  , Columns(columns)
  , Settings(regularization)
  , HostMemory(MakeCpuBackend(backend.Host()))
  , RowTerms(rows.Size())
{
  const bool single = regularization.Single &&
    LargestCost(rows.OnHost().View(), columns.OnHost().View()) <=
      LargestFloatCost * regularization.Epsilon;
  this->Memory = this->HostMemory->Allocate<std::byte>(
    (single ? sizeof(float) : sizeof(double)) * rows.Size() * columns.Size());
  this->Matrix = { this->Memory.Data(), rows.Size(), columns.Size(), single };
}

void StoredKernel::Absorb(std::vector<double> heights)
{
  this->ColumnTerms = std::move(heights);
  const std::size_t stride = this->Columns.Size();
  this->Device.Host().ParallelFor(this->Rows.Size(), RowStripe,
    [&](std::size_t begin, std::size_t end)
    {
      const auto fill = [&](auto* entries)
      {
        cpu::CostBlock(this->Rows.OnHost().View(), ToSpan(begin, end),
          this->Columns.OnHost().View(), ToSpan(0, stride), entries + begin * stride, stride);
      };
      this->Matrix.Single ? fill(static_cast<float*>(this->Matrix.Entries))
                          : fill(static_cast<double*>(this->Matrix.Entries));
      cpu::Exponentiate(this->Matrix, ToSpan(begin, end), this->ColumnTerms.data(),
        this->Settings.Epsilon, this->RowTerms.data());
    });
  std::ranges::transform(this->RowTerms, this->RowTerms.begin(), std::negate());
}

template <class Sum>
std::vector<double> StoredKernel::SoftMinima(std::vector<double> heights,
  const std::vector<double>& absorbed, const std::vector<double>& offsets, const Sum& sum) const
{
  if (this->ColumnTerms.empty())
  {
    return {};
  }
  const double epsilon = this->Settings.Epsilon;
  std::ranges::transform(heights, absorbed, heights.begin(), std::minus());
  const double top = std::ranges::max(heights);
  for (double& factor : heights)
  {
    factor = std::exp(std::max((factor - top) / epsilon, LowestFactor));
  }
  std::vector<double> totals(offsets.size());
  sum(heights.data(), totals.data());

  const double floor =
    std::max(std::exp(LowestFactor), this->Matrix.Single ? std::exp2(LowestExponent<float>) : 0.0);
  const double least = floor * static_cast<double>(heights.size()) /
    (this->Settings.Single ? FLT_EPSILON : DBL_EPSILON);
  if (!(std::ranges::min(totals) >= least))
  {
    return {};
  }
  for (std::size_t i = 0; i < totals.size(); ++i)
  {
    totals[i] = offsets[i] - top - epsilon * std::log(totals[i]);
  }
  return totals;
}

void StoredKernel::SumRows(const Vector& g, Vector& out)
{
  const auto sum = [&](const double* factors, double* totals)
  {
    this->Device.Host().ParallelFor(this->Rows.Size(), RowStripe,
      [&](std::size_t begin, std::size_t end)
      { cpu::SumRows(this->Matrix, ToSpan(begin, end), factors, totals); });
  };
  const std::vector<double> heights =
    HeightsOf(this->Device, this->Columns, g, this->Settings.Epsilon);
  std::vector<double> soft = this->SoftMinima(heights, this->ColumnTerms, this->RowTerms, sum);
  if (soft.empty())
  {
    this->Absorb(heights);
    soft = this->SoftMinima(heights, this->ColumnTerms, this->RowTerms, sum);
  }
  soft.resize(this->Rows.Size(), NAN); // Only a potential that has overflowed leaves none.
  out = this->Device.Upload(soft);
}

void StoredKernel::SumColumns(const Vector& f, Vector& out)
{
  const std::vector<double> soft =
    this->SoftMinima(HeightsOf(this->Device, this->Rows, f, this->Settings.Epsilon), this->RowTerms,
      this->ColumnTerms,
      [&](const double* factors, double* totals)
      {
        this->Device.Host().ParallelFor(this->Columns.Size(), ColumnChunk,
          [&](std::size_t begin, std::size_t end)
          { cpu::SumColumns(this->Matrix, ToSpan(begin, end), factors, totals); });
      });
  if (soft.empty())
  {
    // A column that no row cares for is under the floor whatever is absorbed.
    return TiledSoftMin(this->Device, this->Columns, this->Rows, {}, this->Settings).Apply(f, out);
  }
  out = this->Device.Upload(soft);
}
}
