// SPDX-License-Identifier: BSD-3-Clause
#include "Geometry/Quadrature.h"

#include "Compute/Steps/Shapes.h"

namespace monge
{
std::vector<ResidentMeasure> Quadratures(
  Backend& backend, const std::vector<const Measure*>& surfaces, int count)
{
  struct Cut
  {
    SharedVector Vertices;
    Buffer<const Triangle> Faces;
    Buffer<Totals> Area;
    Buffer<int> Starts;
    op::CutPatches Step{};
    Later<int> Patches;
  };
  std::vector<Cut> cuts;
  for (const Measure* surface : surfaces)
  {
    const std::size_t faces = surface->Faces.size();
    Cut& cut = cuts.emplace_back(
      Cut{ backend.Share(surface->Positions.Values), backend.Share(surface->Faces),
        backend.Allocate<Totals>(1), backend.Allocate<int>(faces + 1) });
    if (faces > 0)
    {
      cut.Step = { { cut.Vertices.Data(), reinterpret_cast<const int*>(cut.Faces.Data()) },
        cut.Area.Data(), count, cut.Starts.Data() };
      backend.Reduce(faces, op::TotalArea{ cut.Step.Of }, cut.Area.Data());
      backend.Each(faces, cut.Step);
      backend.Scan(cut.Starts);
      cut.Patches = backend.Fetch(cut.Starts.Data() + faces);
    }
  }

  std::vector<ResidentMeasure> measures;
  for (Cut& cut : cuts)
  {
    if (cut.Faces.Size() == 0)
    {
      measures.push_back(Uniform(backend, cut.Vertices, 3));
      continue;
    }
    Vector weights = backend.Allocate(*cut.Patches);
    Vector positions = backend.Allocate(3 * weights.Size());
    cut.Step.Positions = positions.Data();
    cut.Step.Weights = weights.Data();
    backend.Each(cut.Faces.Size(), cut.Step);
    measures.push_back({ std::move(positions), std::move(weights), 3, 1 });
  }
  return measures;
}
}
