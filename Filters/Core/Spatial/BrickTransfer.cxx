// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/BrickTransfer.h"

#include <algorithm>
#include <numeric>

namespace monge
{
BrickTransfer::BrickTransfer(
  Backend& backend, const CellSet& from, const CellSet& to, Kind kind, int reach)
  : Device(backend)
  , Map(kind)
  , Reach(reach)
{
  // Pass p runs along axis 2 - p.
  const auto forSources = [&](Cell cell, int pass, const auto& f)
  {
    const std::int64_t own = cell[2 - pass];
    for (int offset = -reach; offset <= reach; ++offset)
    {
      if (kind != Kind::Prolongation || (own - offset) % 2 == 0)
      {
        cell[2 - pass] = kind == Kind::Prolongation
          ? (own - offset) / 2
          : (kind == Kind::Restriction ? 2 * own : own) + offset;
        f(cell, offset + reach);
      }
    }
  };
  CellSet between[2];
  const CellSet* sets[4] = { &from, &between[0], &between[1], &to };
  for (int pass = 2; pass > 0; --pass)
  {
    for (int b = 0; b < sets[pass + 1]->Size(); ++b)
    {
      forSources((*sets[pass + 1])[b], pass,
        [&](const Cell& cell, int /*offset*/) { between[pass - 1].Insert(cell); });
    }
  }

  std::vector<int> places(from.Size()); // Of a set's bricks among those that have sources, or -1.
  std::iota(places.begin(), places.end(), 0);
  for (int p = 0; p < 3; ++p)
  {
    std::vector<int> starts{ 0 };
    std::vector<lattice::Source> sources;
    std::vector<int> next(sets[p + 1]->Size(), -1);
    for (int b = 0; b < sets[p + 1]->Size(); ++b)
    {
      forSources((*sets[p + 1])[b], p,
        [&](const Cell& cell, int offset)
        {
          if (const int found = sets[p]->Find(cell); found >= 0 && places[found] >= 0)
          {
            sources.push_back({ places[found], offset });
          }
        });
      if (p == 2 || static_cast<int>(sources.size()) > starts.back())
      {
        next[b] = static_cast<int>(starts.size()) - 1;
        starts.push_back(static_cast<int>(sources.size()));
      }
    }
    this->Passes[p] = { backend.Upload(starts), backend.Upload(sources) };
    places = std::move(next);
  }
}

void BrickTransfer::Apply(const std::function<double(int)>& tap, double factor, const double* in,
  double* out, std::array<Vector, 2>& spare) const
{
  std::vector<double> matrices;
  for (int offset = -this->Reach; offset <= this->Reach; ++offset)
  {
    for (int k = 0; k < lattice::Side * lattice::Side; ++k)
    {
      const int from = k / lattice::Side;
      const int to = k % lattice::Side;
      matrices.push_back(tap(offset * lattice::Side +
        (this->Map == Kind::Prolongation ? to - 2 * from
                                         : from - (this->Map == Kind::Restriction ? 2 * to : to))));
    }
  }
  Vector resident = this->Device.Upload(matrices);
  for (int p = 0; p < 3; ++p)
  {
    const Pass& pass = this->Passes[p];
    const std::size_t count = pass.Starts.Size() - 1;
    if (p == 2)
    {
      this->Device.Combine(resident, factor, resident, 0, resident);
    }
    else if (spare[p].Size() < count * lattice::BrickSize)
    {
      spare[p] = {};
      spare[p] = this->Device.Allocate(count * lattice::BrickSize);
    }
    double* bricks = p == 2 ? out : spare[p].Data();
    this->Device.Run(lattice::MixJob{ static_cast<int>(count), pass.Starts.Data(),
      pass.Sources.Data(), resident.Data(), in, bricks, p == 2 });
    in = bricks;
  }
}
}
