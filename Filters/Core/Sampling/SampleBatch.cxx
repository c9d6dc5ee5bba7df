// SPDX-License-Identifier: BSD-3-Clause
#include "Sampling/SampleBatch.h"

#include "Compute/Steps/Vectors.h"

namespace monge
{
SampleBatch::SampleBatch(
  Backend& backend, const std::vector<ResidentMeasure>& measures, int centers)
  : Device(backend)
  , Count(centers)
  , Axes(measures.at(0).Axes)
  , Positions(backend.Zeros(measures.size() * centers * this->Axes))
  , Masses(backend.Allocate(measures.size() * centers))
{
  for (const ResidentMeasure& measure : measures)
  {
    this->MostTiles = std::max(this->MostTiles,
      (this->Clouds.emplace_back(backend, measure).Size() + TileRows - 1) / TileRows);
  }
  const std::size_t balls = static_cast<std::size_t>(this->MostTiles) * (this->Axes + 1);
  this->Balls = backend.Allocate(measures.size() * balls);
  std::vector<op::Sampled> clouds;
  for (const Cloud& cloud : this->Clouds)
  {
    const std::size_t first = clouds.size() * centers;
    clouds.push_back({ cloud.View(), cloud.Weights.Data(), this->AllPoints,
      this->Positions.Data() + first * this->Axes, this->Masses.Data() + first,
      this->Balls.Data() + clouds.size() * balls });
    this->AllPoints += cloud.Size();
  }
  this->Resident = backend.Upload(clouds);
  backend.Each(clouds.size() * this->MostTiles, op::FitBalls{ this->View() });
}

void SampleBatch::ChooseFarthest()
{
  const Vector gaps = this->Device.Allocate(this->AllPoints);
  const auto tiles = this->Device.Allocate<op::Farthest>(this->Clouds.size() * this->MostTiles);
  this->Picks = this->Device.Allocate<int>(this->Masses.Size());
  this->Device.Each(this->Clouds.size(),
    op::ChooseFarthest{ this->View(), gaps.Data(), tiles.Data(), this->Picks.Data() });
}

std::vector<int> SampleBatch::Chosen() const
{
  const std::vector<double> masses = *this->Device.Fetch(this->Masses.Data(), this->Count);
  std::vector<int> chosen =
    *this->Device.Fetch(this->Picks.Data(), std::ranges::find(masses, -1) - masses.begin());
  std::ranges::transform(
    chosen, chosen.begin(), [&](int i) { return this->Clouds[0].OnHost().Order[i]; });
  return chosen;
}

void SampleBatch::Start(const Measure& centers)
{
  const Vector given = this->Device.Upload(centers.Positions.Values);
  this->Device.Combine(this->Positions, 1, given, 0, given);
  this->Device.Each(this->Masses.Size(), op::Fill{ this->Masses.Data(), 1 });
}

void SampleBatch::Relax(int steps)
{
  Backend& device = this->Device;
  Buffer<SortKey> keys = device.Allocate<SortKey>(this->AllPoints);
  Buffer<int> order = device.Allocate<int>(this->AllPoints);
  const Buffer<int> guides = device.Allocate<int>(this->Clouds.size() * this->MostTiles);
  for (int step = 0; step < steps; ++step)
  {
    device.Each(guides.Size(),
      op::KeyByCenter{ this->View(), step > 0, guides.Data(), keys.Data(), order.Data() });
    device.Sort(keys, order, BitsFor(this->Masses.Size() - 1));
    const Later<Totals> moves = device.Reduce(
      this->Masses.Size(), op::MoveCenters{ this->View(), keys.Data(), order.Data() });

    // Further steps would change nothing, but a GPU is not waited for to learn that.
    if (device.UsesHostMemory() && moves->Sum[0] == 0)
    {
      break;
    }
  }
}

std::vector<Measure> SampleBatch::Centers() const
{
  const std::size_t count = this->Count;
  const auto masses = this->Device.Fetch(this->Masses.Data(), this->Masses.Size());
  const std::vector<double> positions = this->Device.Download(this->Positions);
  std::vector<Measure> centers(
    this->Clouds.size(), { Points(count, this->Axes), std::vector<double>(count) });
  for (std::size_t c = 0; c < centers.size(); ++c)
  {
    std::copy_n(&positions[c * count * this->Axes], count * this->Axes, centers[c].Positions[0]);
    std::copy_n(&(*masses)[c * count], count, centers[c].Weights.begin());
  }
  return centers;
}
}
