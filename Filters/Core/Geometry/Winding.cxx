// SPDX-License-Identifier: BSD-3-Clause
#include "Geometry/Winding.h"

#include "Geometry/Patches.h"
#include "Geometry/Rotations.h"
#include "Parallel/SpreadPoints.h"
#include "Spatial/SpreadMesh.h"

#include <map>
#include <numeric>
#include <set>

namespace monge
{
namespace
{
/// A shell is closed if discs as long around as its rims have under this share of its area.
constexpr double HoleShare = 0.05;
/// The same for the edges at which its faces cannot wind alike. Shorter ones are faults of meshing.
constexpr double ClashShare = 1e-3;
/// A sheet that hangs on others, and has under this share of the largest one's area, is a flap or
/// a pocket of that, as decimation leaves them in thin bone. Its own volume says nothing.
constexpr double AppendageShare = 0.05;
/// Loose open sheets with under this share of it in all do not make a surface open.
constexpr double DebrisShare = 0.005;
/// In place of a side's twin: its edge has no other side, or several.
constexpr int Rim = -1;
constexpr int Seam = -2;
/// A shell is a cavity if the corners of so many of its faces, spread over it, all lie within
/// another.
constexpr std::size_t CavityProbes = 64;

/// The area of discs that are as long around as each connected run of some sides.
double DiscArea(const Patchwork& work, const std::vector<int>& sides)
{
  std::multimap<int, int> neighbors;
  for (const int side : sides)
  {
    const auto [a, b] = work.Sides[side].Edge();
    neighbors.insert({ { a, b }, { b, a } });
  }
  double area = 0;
  while (!neighbors.empty())
  {
    double length = 0;
    for (std::vector open{ neighbors.begin()->first }; !open.empty();)
    {
      const int a = open.back();
      open.pop_back();
      while (const auto edge = neighbors.extract(a))
      {
        length += (At(work.Ends, a) - At(work.Ends, edge.mapped())).norm() / 2;
        open.push_back(edge.mapped());
      }
    }
    area += Square(length) / (4 * M_PI);
  }
  return area;
}

/// Patches that are joined by edges, and what they measure once they wind as the first does.
struct Sheet
{
  std::vector<int> Patches;
  double Area = 0;
  double TurnedArea = 0;
  double Volume = 0;
  Eigen::AlignedBox3d Box;
  bool HasSeam = false;
  bool OneSided = false;
  bool IsShell = false;
};

class SheetFinder
{
public:
  explicit SheetFinder(const Patchwork& work)
    : Turns(work.Patches.size())
    , Work(work)
    , Twins(work.Sides.size())
    , SidesOf(work.Patches.size())
  {
    for (int first = 0, end = 0; first < std::ssize(work.Sides); first = end)
    {
      while (end < std::ssize(work.Sides) && work.Sides[end].Edge() == work.Sides[first].Edge())
      {
        ++end;
      }
      for (int side = first; side < end; ++side)
      {
        this->Twins[side] =
          end - first == 2 ? 2 * first + 1 - side : (end - first == 1 ? Rim : Seam);
        this->SidesOf[work.Sides[side].Patch].push_back(side);
      }
    }
    for (int patch = 0; patch < std::ssize(work.Patches); ++patch)
    {
      if (this->Turns[patch] == 0)
      {
        this->Sheets.push_back(this->Grow(patch));
      }
    }
  }

  std::vector<Sheet> Sheets;
  /// 1 for a patch that stays, -1 for one that must turn, and 0 for one not yet reached.
  std::vector<int> Turns;

private:
  int& TurnAt(int side) { return this->Turns[this->Work.Sides[side].Patch]; }

  /// Patches that wind alike as given are joined first, so that one bad edge turns none of them.
  Sheet Grow(int seed)
  {
    const std::vector<LooseSide>& sides = this->Work.Sides;
    Sheet sheet{ { seed } };
    this->Turns[seed] = 1;
    std::vector<int> rims;
    std::vector<int> opposed; // The sides whose twins run the same way.
    std::size_t crossed = 0;
    const auto reach = [&](int side, int turn)
    {
      if (const int twin = this->Twins[side]; this->TurnAt(twin) == 0)
      {
        this->TurnAt(twin) = turn;
        sheet.Patches.push_back(sides[twin].Patch);
      }
    };
    for (std::size_t next = 0; next < sheet.Patches.size(); ++next)
    {
      for (const int side : this->SidesOf[sheet.Patches[next]])
      {
        const int twin = this->Twins[side];
        sheet.HasSeam = sheet.HasSeam || twin == Seam;
        if (twin < 0 || sides[twin].From == sides[side].From)
        {
          (twin < 0 ? rims : opposed).push_back(side);
          continue;
        }
        reach(side, this->TurnAt(side));
      }
      for (; next + 1 == sheet.Patches.size() && crossed < opposed.size(); ++crossed)
      {
        reach(opposed[crossed], -this->TurnAt(opposed[crossed]));
      }
    }
    this->AddUp(sheet);

    std::erase_if(opposed,
      [&](int side) {
        return side > this->Twins[side] || this->TurnAt(side) != this->TurnAt(this->Twins[side]);
      });
    this->CloseTouchingRims(rims);
    const bool isTight = DiscArea(this->Work, rims) < HoleShare * sheet.Area;
    sheet.IsShell = isTight && DiscArea(this->Work, opposed) < ClashShare * sheet.Area;
    sheet.OneSided = !sheet.IsShell && !opposed.empty();
    return sheet;
  }

  void AddUp(Sheet& sheet) const
  {
    for (const int p : sheet.Patches)
    {
      sheet.Box.extend(Vector3(this->Work.Patches[p].Low));
      sheet.Box.extend(Vector3(this->Work.Patches[p].High));
    }
    for (const int p : sheet.Patches)
    {
      const Patch& patch = this->Work.Patches[p];
      sheet.Area += patch.Area;
      sheet.TurnedArea += this->Turns[p] < 0 ? patch.Area : 0;
      sheet.Volume += this->Turns[p] *
        (patch.Volume +
          Vector3(patch.VectorArea).dot(Vector3(patch.Origin) - sheet.Box.center()) / 3);
    }
  }

  /// A sheet that touches itself has no hole there.
  void CloseTouchingRims(std::vector<int>& rims)
  {
    const auto wound = [&](int side, int way)
    {
      const LooseSide& ends = this->Work.Sides[side];
      return this->TurnAt(side) == way ? std::pair(ends.From, ends.To)
                                       : std::pair(ends.To, ends.From);
    };
    std::set<std::pair<int, int>> seams;
    for (const int side : rims)
    {
      if (this->Twins[side] == Seam)
      {
        seams.insert(wound(side, 1));
      }
    }
    std::erase_if(rims, [&](int side) { return seams.contains(wound(side, -1)); });
  }

  const Patchwork& Work;
  std::vector<int> Twins;
  std::vector<std::vector<int>> SidesOf;
};

/// Whether each of some sheets lies within a shell, which it may touch. The faces are this rank's.
std::vector<bool> LieWithin(Backend& backend, const Measure& mesh, const std::vector<int>& shell,
  const std::vector<const std::vector<int>*>& sheets)
{
  Communicator* ranks = backend.Host().Holders();
  std::vector<int> probes;
  std::vector<std::size_t> owners;
  for (std::size_t s = 0; s < sheets.size(); ++s)
  {
    for (const int k : Strided(sheets[s]->size(), CavityProbes))
    {
      std::ranges::copy(mesh.Faces[(*sheets[s])[k]], std::back_inserter(probes));
      owners.resize(probes.size(), s);
    }
  }
  Measure part{ mesh.Positions, mesh.Weights };
  std::ranges::transform(
    shell, std::back_inserter(part.Faces), [&](int f) { return mesh.Faces[f]; });
  // The least of 2 for a corner on the shell, 1 for one within it, and 0 for one outside.
  std::vector<double> least(sheets.size(), 2);
  SearchFaces(backend, part, {}, Subset(mesh.Positions, probes),
    [&](std::size_t k, const op::SurfaceHit& hit, bool /*flag*/)
    {
      const bool touches = op::Dot3(hit.Offset, hit.Offset) == 0;
      const double side = op::Dot3(hit.Offset, hit.Normal) > 0 ? 1 : 0;
      least[owners[k]] = std::min(least[owners[k]], touches ? 2 : side);
    });
  MinEach(ranks, least);
  std::vector<bool> within(least.size());
  std::transform(least.begin(), least.end(), within.begin(), [](double side) { return side == 1; });
  return within;
}

/// For each sheet, whether it lies within an odd number of shells, which all face outward.
std::vector<bool> Cavities(Backend& backend, const Measure& mesh, const std::vector<Sheet>& sheets,
  const std::vector<std::vector<int>>& faces)
{
  std::vector<int> shells(sheets.size());
  std::iota(shells.begin(), shells.end(), 0);
  std::erase_if(shells, [&](int s) { return !sheets[s].IsShell; });
  const auto from = [&](int s) { return sheets[s].Box.min()[0]; };
  std::ranges::stable_sort(shells, {}, from);
  std::vector<bool> cavities(sheets.size());
  for (auto outer = shells.begin(); outer != shells.end(); ++outer)
  {
    backend.Host().Poll();
    const Eigen::AlignedBox3d& box = sheets[*outer].Box;
    std::vector<const std::vector<int>*> inners;
    for (auto inner = outer + 1; inner != shells.end() && from(*inner) < box.max()[0]; ++inner)
    {
      inners.insert(inners.end(), box.contains(sheets[*inner].Box) ? 1 : 0, &faces[*inner]);
    }
    const std::vector<bool> within =
      inners.empty() ? std::vector<bool>() : LieWithin(backend, mesh, faces[*outer], inners);
    for (std::size_t k = 0; k < within.size(); ++k)
    {
      const std::size_t s = inners[k] - faces.data();
      cavities[s] = cavities[s] != within[k];
    }
  }
  return cavities;
}

/// Turns each sheet's patches to its outer side. Returns whether the surface is closed.
bool FaceOutward(SheetFinder& found)
{
  const auto largest = std::ranges::max_element(found.Sheets, {}, &Sheet::Area);
  const auto mostlyTurned = [](const Sheet& sheet) { return 2 * sheet.TurnedArea > sheet.Area; };
  double openArea = 0;
  bool closed = true;
  for (Sheet& sheet : found.Sheets)
  {
    bool reversed = sheet.IsShell ? sheet.Volume < 0 : mostlyTurned(sheet);
    if (sheet.HasSeam && largest->IsShell && sheet.Area < AppendageShare * largest->Area &&
      (sheet.TurnedArea == 0 || !sheet.IsShell))
    {
      // It is turned only if the file is inside out.
      reversed = mostlyTurned(sheet) != (mostlyTurned(*largest) != (largest->Volume < 0));
      sheet.IsShell = false;
    }
    else
    {
      openArea += sheet.IsShell ? 0 : sheet.Area;
      closed = closed && (sheet.IsShell || openArea < DebrisShare * largest->Area);
    }
    for (const int patch : sheet.Patches)
    {
      found.Turns[patch] *= reversed ? -1 : 1;
    }
  }
  return closed;
}
}

OrientedSurface::OrientedSurface(Backend& backend, Measure mesh)
  : Regions(RedistributeFaces(backend, mesh))
{
  const std::vector<int> places = Weld(mesh.Positions, this->Originals);
  this->Mesh =
    Subset(Measure{ std::move(mesh.Positions), std::move(mesh.Weights) }, this->Originals);
  std::vector<Triangle>& faces = this->Mesh.Faces = std::move(mesh.Faces);
  for (Triangle& face : faces)
  {
    face = { places[face[0]], places[face[1]], places[face[2]] };
  }
  std::erase_if(
    faces, [](const Triangle& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
  const Patchwork work(backend.Host().Holders(), this->Mesh);
  SheetFinder found(work);
  this->Closed = FaceOutward(found);

  std::vector<int> sheetOf(work.Patches.size());
  for (int s = 0; s < std::ssize(found.Sheets); ++s)
  {
    std::ranges::for_each(found.Sheets[s].Patches, [&](int patch) { sheetOf[patch] = s; });
  }
  this->OneSided.resize(faces.size());
  this->SheetAreas.resize(faces.size());
  const auto turnIf = [&](int face, bool turns)
  { std::swap(faces[face][1], faces[face][turns ? 2 : 1]); };
  std::vector<std::vector<int>> facesOf(found.Sheets.size());
  for (int face = 0; face < std::ssize(faces); ++face)
  {
    const int s = sheetOf[work.PatchOf[face]];
    facesOf[s].push_back(face);
    this->OneSided[face] = found.Sheets[s].OneSided;
    this->SheetAreas[face] = found.Sheets[s].Area;
    turnIf(face, found.Turns[work.PatchOf[face]] < 0);
  }
  const std::vector<bool> cavities = Cavities(backend, this->Mesh, found.Sheets, facesOf);
  for (int face = 0; face < std::ssize(faces); ++face)
  {
    const int patch = work.PatchOf[face];
    this->RewoundFaces += (found.Turns[patch] < 0) != cavities[sheetOf[patch]] ? 1 : 0;
    turnIf(face, cavities[sheetOf[patch]]);
  }
  this->RewoundFaces = SumOver(backend.Host().Holders(), this->RewoundFaces);
}
}
