// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/Sharpness.h"

#include "Compute/Cpu/CostMatrix.h"

#include <algorithm>
#include <numeric>

namespace monge
{
namespace
{
constexpr int SampledRows = 16;
/// In units of eps.
constexpr double BinWidth = 0.25;
constexpr double Deepest = 32;
}

Sharpness::Sharpness(
  const Sites& rows, const Sites& columns, const std::vector<double>& heights, double epsilon)
  : Counts(static_cast<std::size_t>(Deepest / BinWidth))
{
  const int count = std::min(SampledRows, rows.Size());
  std::vector<double> sample;
  for (int d = 0; d < rows.Dimension(); ++d)
  {
    for (std::int64_t k = 0; k < count; ++k)
    {
      sample.push_back(rows.OnHost().View().Axis(d)[(2 * k + 1) * rows.Size() / count / 2]);
    }
  }
  std::vector<double> costs(heights.size() * count);
  cpu::CostBlock(columns.OnHost().View(), { 0, columns.Size() },
    { sample.data(), count, rows.Dimension() }, { 0, count }, costs.data(), count);

  for (int k = 0; k < count; ++k)
  {
    const auto score = [&](std::size_t j) { return heights[j] - costs[j * count + k]; };
    double top = -HUGE_VAL;
    for (std::size_t j = 0; j < heights.size(); ++j)
    {
      top = std::max(top, score(j));
    }
    std::vector<double> bins(this->Counts.size());
    for (std::size_t j = 0; j < heights.size(); ++j)
    {
      if (const double depth = top - score(j); depth < Deepest * epsilon)
      {
        ++bins[std::min(static_cast<std::size_t>(depth / (BinWidth * epsilon)), bins.size() - 1)];
      }
    }
    double sum = 0;
    double moment = 0;
    double depth = 0;
    for (const double bin : bins)
    {
      const double mass = bin > 0 ? bin * std::exp(-depth) : 0;
      sum += mass;
      moment += mass * depth;
      depth += BinWidth;
    }
    sum = std::max(sum, 1.0);
    this->Entropy += (std::log(sum) + moment / sum) / count;
    for (auto b = static_cast<std::size_t>(std::log(sum) / BinWidth), from = b; b < bins.size();
         ++b)
    {
      this->Counts[b] += bins[b - from] / count;
    }
  }
  std::partial_sum(this->Counts.begin(), this->Counts.end(), this->Counts.begin());
}

double Sharpness::CountWithin(double depth) const
{
  return this
    ->Counts[std::min(static_cast<std::size_t>(depth / BinWidth), this->Counts.size() - 1)];
}
}
