// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/SparseKernel.h"

#include "Parallel/Archive.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
/// In units of eps. Lower terms and factors are raised to these, which keeps subnormal numbers out.
constexpr double LowestTerm = -80;
constexpr double LowestFactor = -500;
/// A sum under this may be made of those floors.
constexpr double LeastSum = 1e-190;
/// The relative error of a sum of terms that are stored in float.
constexpr double TermRounding = 1e-7;

double LogSumExp(const std::vector<double>& values)
{
  const double top = std::ranges::max(values);
  double sum = 0;
  for (const double value : values)
  {
    sum += std::exp(std::max(value - top, LowestFactor));
  }
  return top + std::log(sum);
}
}

PlanSupport FindSupport(Context& host, const Sites& x, const Sites& y, const CheckedSide& rows,
  const CheckedSide& columns, double depth, double epsilon)
{
  std::vector<double> deeper[2] = { rows.SoftMin, columns.SoftMin };
  for (std::vector<double>& limits : deeper)
  {
    std::ranges::for_each(limits, [&](double& limit) { limit += depth * epsilon; });
  }
  PlanSupport support(x.Size());
  host.DistributedFor(
    support.size(), RowStripe,
    [&](std::size_t begin, std::size_t end)
    {
      const PlanSupport part = cpu::CostsWithin(x.OnHost().View(),
        { static_cast<int>(begin), static_cast<int>(end) }, y.OnHost().View(),
        { { { deeper[0].data(), columns.Heights.data() },
          { rows.Heights.data(), deeper[1].data() } } });
      std::ranges::copy(part, &support[begin]); // A copy has no spare capacity.
    },
    [&](std::size_t begin, std::size_t end, Archive& archive)
    { std::for_each(&support[begin], support.data() + end, [&](auto& row) { archive(row); }); });
  return support;
}

SparseKernel::SparseKernel(Backend& backend, const Sites& x, const Sites& y,
  const CheckedSide& rows, const CheckedSide& columns, const PlanSupport& support,
  const Regularization& regularization)
  : Settings(regularization)
  , SideCount(&rows == &columns ? 1 : 2)
{
  const double epsilon = regularization.Epsilon;
  for (int k = 0; k < this->SideCount; ++k)
  {
    Side& side = this->Sides[k];
    side.Device = &backend;
    side.Epsilon = epsilon;
    side.Points = k == 0 ? &x : &y;
    side.Checked = k == 0 ? &rows : &columns;
    side.Other = &this->Sides[this->SideCount - 1 - k];

    side.Starts.assign(side.Points->Size() + 1, 0);
    const auto forPairs = [&](const auto& f)
    {
      for (int i = x.Size(); i-- > 0;)
      {
        for (const cpu::CostEntry& entry : support[i])
        {
          k == 0 ? f(i, entry.Column, entry.Cost) : f(entry.Column, i, entry.Cost);
        }
      }
    };
    forPairs([&](int own, int /*partner*/, double /*cost*/) { ++side.Starts[own]; });
    std::partial_sum(side.Starts.begin(), side.Starts.end(), side.Starts.begin());
    side.Partners.resize(side.Starts.back());
    side.Terms.resize(side.Starts.back());
    const std::vector<double>& heights = (k == 0 ? columns : rows).Heights;
    forPairs(
      [&](int own, int partner, double cost)
      {
        const std::size_t place = --side.Starts[own];
        const double exponent = (side.Checked->SoftMin[own] + heights[partner] - cost) / epsilon;
        side.Partners[place] = partner;
        side.Terms[place] = static_cast<float>(std::clamp(exponent, LowestTerm, 0.0));
      });

    side.Kept.resize(side.Points->Size());
    backend.Host().ParallelFor(side.Kept.size(), RowStripe,
      [&](std::size_t begin, std::size_t end)
      {
        for (std::size_t i = begin; i < end; ++i)
        {
          for (std::size_t place = side.Starts[i]; place < side.Starts[i + 1]; ++place)
          {
            side.Kept[i] += side.Terms[place] = std::exp(side.Terms[place]);
          }
        }
      });
  }
  const std::vector<double>& kept = this->Sides[0].Kept;
  this->TailShare = std::max(
    1 - std::inner_product(kept.begin(), kept.end(), x.OnHost().Weights.begin(), 0.0) / x.Mass,
    0.0);
}

EntropicProblem SparseKernel::Problem(double share, double leastTail)
{
  double masses[2] = {};
  for (int k = 0; k < this->SideCount; ++k)
  {
    Side& side = this->Sides[k];
    std::vector<double> weights = side.Device->Download(side.Points->Weights);
    side.Tails.resize(weights.size());
    side.LogTailMasses.resize(weights.size());
    for (std::size_t i = 0; i < weights.size(); ++i)
    {
      side.Tails[i] = share * std::max(1 - side.Kept[i], leastTail);
      side.LogTailMasses[i] = std::log(side.Tails[i]) +
        (side.Checked->Heights[i] - side.Checked->SoftMin[i]) / side.Epsilon;
      masses[k] += weights[i] *= side.Kept[i] + side.Tails[i];
    }
    const double total = LogSumExp(side.LogTailMasses);
    std::ranges::for_each(side.LogTailMasses, [&](double& mass) { mass -= total; });
    side.Weights = side.Device->Upload(weights);
  }

  Side& rows = this->Sides[0];
  Side& columns = this->Sides[this->SideCount - 1];
  if (this->SideCount == 2 && this->Settings.Softness == 0)
  {
    // Hard marginals need equal masses. The offset keeps the mass that the columns are brought.
    const double factor = masses[0] / masses[1];
    columns.Device->Combine(columns.Weights, factor, columns.Weights, 0, columns.Weights);
    columns.Offset = columns.Epsilon * std::log(factor);
    masses[1] = masses[0];
  }
  Regularization settings = this->Settings;
  settings.Accuracy = TermRounding;
  return { .ToRows = rows,
    .ToColumns = columns,
    .Rows = { rows.Weights.Data(), rows.Weights.Size(), masses[0] },
    .Columns = { columns.Weights.Data(), columns.Weights.Size(), masses[this->SideCount - 1] },
    .Settings = settings,
    .CostScale =
      std::abs(std::ranges::max(rows.Checked->SoftMin, {}, [](double s) { return std::abs(s); })) };
}

double SparseKernel::Side::LogSum(
  std::size_t i, const std::vector<double>& changes, double logMean) const
{
  std::vector<double> logs{ std::log(this->Tails[i]) + logMean };
  for (std::size_t place = this->Starts[i]; place < this->Starts[i + 1]; ++place)
  {
    logs.push_back(std::log(this->Terms[place]) + changes[this->Partners[place]]);
  }
  return LogSumExp(logs);
}

void SparseKernel::Side::Apply(const Vector& g, Vector& out)
{
  std::vector<double> changes = this->Device->Download(g);
  for (std::size_t j = 0; j < changes.size(); ++j)
  {
    changes[j] = (changes[j] - this->Other->Checked->Potential[j]) / this->Epsilon;
  }
  const double top = std::ranges::max(changes);
  std::vector<double> factors(changes.size());
  std::ranges::transform(changes, this->Other->LogTailMasses, factors.begin(), std::plus());
  const double logMean = LogSumExp(factors);
  const double mean = std::exp(std::max(logMean - top, LowestFactor));
  std::ranges::transform(changes, factors.begin(),
    [&](double change) { return std::exp(std::max(change - top, LowestFactor)); });

  std::vector<double> soft(this->Kept.size());
  this->Device->Host().ParallelFor(soft.size(), RowStripe,
    [&](std::size_t begin, std::size_t end)
    {
      for (std::size_t i = begin; i < end; ++i)
      {
        double sum = this->Tails[i] * mean;
#pragma omp simd reduction(+ : sum)
        for (std::size_t place = this->Starts[i]; place < this->Starts[i + 1]; ++place)
        {
          sum += this->Terms[place] * factors[this->Partners[place]];
        }
        const double whole = this->Kept[i] + this->Tails[i];
        const double change = sum > LeastSum ? top + std::log(sum / whole)
                                             : this->LogSum(i, changes, logMean) - std::log(whole);
        soft[i] = this->Checked->SoftMin[i] - this->Epsilon * change + this->Offset;
      }
    });
  out = this->Device->Upload(soft);
}
}
