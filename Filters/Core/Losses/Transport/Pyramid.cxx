// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Transport/Pyramid.h"

#include <array>
#include <cstdint>

namespace monge
{
namespace
{
using Cell = std::array<std::int64_t, TreeAxes>;

/// Numbers cells in the order in which they are met. A std::unordered_map would take longer than
/// the whole solve on the cells.
class CellNumbers
{
public:
  std::size_t Size() const { return this->Cells.size(); }

  std::size_t Of(const Cell& cell)
  {
    if (2 * this->Cells.size() >= this->Slots.size())
    {
      this->Slots.assign(4 * this->Slots.size(), -1);
      for (std::size_t number = 0; number < this->Cells.size(); ++number)
      {
        this->Slot(this->Cells[number]) = static_cast<int>(number);
      }
    }
    int& slot = this->Slot(cell);
    if (slot < 0)
    {
      slot = static_cast<int>(this->Cells.size());
      this->Cells.push_back(cell);
    }
    return slot;
  }

private:
  int& Slot(const Cell& cell)
  {
    std::uint64_t hash = 0;
    for (const std::int64_t index : cell)
    {
      hash = (hash ^ (hash >> 29) ^ static_cast<std::uint64_t>(index)) * 0x9E3779B97F4A7C15ULL;
    }
    for (hash >>= 32;; ++hash)
    {
      int& slot = this->Slots[hash & (this->Slots.size() - 1)];
      if (slot < 0)
      {
        return slot;
      }
      const Cell& held = this->Cells[slot];
      if (held[0] == cell[0] && held[1] == cell[1] && held[2] == cell[2])
      {
        return slot;
      }
    }
  }

  std::vector<int> Slots = std::vector<int>(256, -1);
  std::vector<Cell> Cells;
};

/// The cells' centroids and masses, unless there are more than `most`.
std::optional<Measure> Gather(const Sites& sites, double width, double most)
{
  constexpr double largestIndex = 1e18;
  const PointsView points = sites.Tree.View();
  Measure cells{ Points(0, points.Dimension), {} };
  CellNumbers numbers;
  for (int i = 0; i < points.Count; ++i)
  {
    Cell cell{};
    for (int d = 0; d < points.Dimension; ++d)
    {
      const double index = points.Axis(d)[i] / width;
      if (!(std::abs(index) < largestIndex))
      {
        return std::nullopt;
      }
      cell[d] = static_cast<std::int64_t>(index) - (index < 0 ? 1 : 0);
    }
    const std::size_t number = numbers.Of(cell);
    if (number == cells.Size())
    {
      if (static_cast<double>(number) >= most)
      {
        return std::nullopt;
      }
      cells.Weights.push_back(0);
      cells.Positions.Values.resize(cells.Positions.Values.size() + points.Dimension);
    }
    const double weight = sites.HostWeights[i];
    cells.Weights[number] += weight;
    for (int d = 0; d < points.Dimension; ++d)
    {
      cells.Positions[number][d] += weight * points.Axis(d)[i];
    }
  }
  for (std::size_t number = 0; number < cells.Size(); ++number)
  {
    for (int d = 0; d < points.Dimension; ++d)
    {
      cells.Positions[number][d] /= cells.Weights[number];
    }
  }
  return cells;
}
}

Pyramid::Pyramid(Backend& backend, const Measure& measure, double unit)
  : Device(backend)
  , Unit(unit)
  , AllPoints(std::make_shared<Sites>(backend, measure))
  , Massive(this->AllPoints)
{
  const std::vector<int> support = Support(measure);
  if (support.size() < measure.Size())
  {
    this->Massive = std::make_shared<Sites>(backend, Subset(measure, support));
  }
}

SharedSites Pyramid::Level(int level)
{
  constexpr int fewPoints = 128;
  constexpr double worthwhileShare = 0.6;
  SharedSites& sites = this->Levels[level];
  if (!sites)
  {
    // Cells nest, so the next finer level gives the same cells as the points do.
    const auto finer = this->Levels.find(level - 1);
    const Sites& from =
      finer != this->Levels.end() && finer->second ? *finer->second : *this->Massive;
    std::optional<Measure> cells;
    if (this->Massive->Size() > fewPoints && from.Dimension() <= TreeAxes)
    {
      cells = Gather(from, std::ldexp(this->Unit, level), worthwhileShare * this->Massive->Size());
    }
    sites = cells ? std::make_shared<Sites>(this->Device, *cells) : this->Massive;
  }
  return sites;
}
}
