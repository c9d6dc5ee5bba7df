// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/MultilevelSums.h"

#include "Compute/Steps/Octrees.h"
#include "Compute/Steps/Vectors.h"
#include "Spatial/BrickTransfer.h"
#include "Spatial/OctreeHalo.h"

#include <algorithm>
#include <climits>
#include <utility>

namespace monge
{
namespace
{
using lattice::Side;

/// In points: the most that a piece has, and that a group of rows has whose box is not a leaf.
constexpr int PieceSize = 2048;
constexpr int GroupSize = 64;

/// So many pieces are spread at a time, each into a window of its own: what fits a thread's cache,
/// or what fills a card.
constexpr int WavePerThread = 16;
constexpr int WaveOnACard = 2048;

/// The cloud's size is within this factor of the kernel's scale, so that squares fit a float.
constexpr double Proportion = 1e15;

/// A node of a coarse lattice is the sum of the fine ones from Degree before its place to 1 after.
double RefinementTap(int node)
{
  constexpr double binomials[Side + 1] = { 1, 8, 28, 56, 70, 56, 28, 8, 1 };
  return node > -Side && node <= 1 ? binomials[1 - node] / (1 << (Side - 1)) : 0;
}

template <class F>
void ForPieces(Span range, const F& f)
{
  for (int first = range.Begin; first < range.End; first += PieceSize)
  {
    f(Span{ first, std::min(first + PieceSize, range.End) });
  }
}

/// One level's B-splines, on the bricks that its boxes' points touch.
struct Lattice
{
  CellSet Bricks;
  Vector Values; ///< The charges on the way up, and the field on the way down.
  Buffer<lattice::Piece> Leaves;
};

class Summation
{
public:
  /// The tree's first level is `top` of the split.
  Summation(Backend& backend, const Charges& cloud, const MultilevelOptions& options,
    const KernelSplit& split, int top)
    : Device(backend)
    , Options(options)
    , Split(split)
    , Top(top)
    , Dimension(cloud.Dimension)
    , Tree(backend, cloud.View(), 1 / (Side * split.Spacing(top)),
        [&](int depth)
        {
          const double cutoff = this->Residuals.emplace_back(split.Residual(top + depth)).Cutoff;
          return static_cast<int>(
            std::ceil(cutoff * options.Kernel.Scale / (Side * split.Spacing(top + depth))));
        })
    , Sorted(WithNearPoints(backend, this->Tree, cloud.View(4)))
    , Sums(backend.Zeros(this->Sorted.Size()))
    , Count(static_cast<int>(this->Sorted.Size() / 4))
  {
  }

  CloudSums Run()
  {
    this->SumLattices();
    for (std::size_t depth = 0; depth < this->Tree.Levels.size(); ++depth)
    {
      this->SumNearPairs(depth);
    }
    Vector forces = this->Device.Allocate(this->Options.Rows * this->Dimension);
    const Later<Totals> energy = this->Device.Reduce(this->Tree.Order.Size(),
      op::UnsortForces{ { this->Sums.Data(), this->Count, 4 }, this->View().Axis(3),
        this->Tree.Order.Data(), static_cast<int>(this->Options.Rows), this->Dimension,
        forces.Data() });
    return { energy->Sum[0], std::move(forces) };
  }

private:
  PointsView View() const { return { this->Sorted.Data(), this->Count, 3 }; }

  /// Numbers the bricks of a level's windows, and spreads its leaves on them if it `hasPoints`. The
  /// points of a plane all lie in a window's first cells.
  Lattice Spread(const Octree::Level& level, bool hasPoints)
  {
    Backend& device = this->Device;
    Lattice lattice;
    std::vector<lattice::Piece> pieces;
    for (int b = 0; b < level.OwnBoxes; ++b)
    {
      const Cell& box = level.Cells[b];
      lattice::Piece piece{};
      std::ranges::transform(
        box, piece.Corner, [](std::int64_t index) { return Side * static_cast<double>(index); });
      for (int k = 0; k < 8; ++k)
      {
        piece.Bricks[k] = k < 1 << this->Dimension
          ? lattice.Bricks.Insert({ box[0] + (k & 1), box[1] + (k >> 1 & 1), box[2] + (k >> 2) })
          : -1;
      }
      ForPieces(hasPoints && level.Boxes[b].IsLeaf ? level.Boxes[b].Range : Span(),
        [&](Span range)
        {
          piece.Range = range;
          pieces.push_back(piece);
        });
    }
    std::vector<Span> links(8 * pieces.size(), { -1, INT_MAX });
    std::vector<int> last(lattice.Bricks.Size(), -1);
    for (int cover = 0; std::cmp_less(cover, links.size()); ++cover)
    {
      const int brick = pieces[cover / 8].Bricks[cover % 8];
      const int before = brick >= 0 ? std::exchange(last[brick], cover) : -1;
      if (before >= 0)
      {
        links[cover].Begin = before;
        links[before].End = cover;
      }
    }

    lattice.Values = device.Zeros(std::size_t{ lattice::BrickSize } * lattice.Bricks.Size());
    lattice.Leaves = device.Upload(pieces);
    const Buffer<const Span> resident = device.Share(links);
    const int count = static_cast<int>(pieces.size());
    const int wave = std::min(
      count, device.UsesHostMemory() ? WavePerThread * device.Host().Threads() : WaveOnACard);
    const Vector windows = device.Allocate(std::size_t{ lattice::WindowSize } * wave);
    for (int first = 0; first < count; first += wave)
    {
      const int size = std::min(wave, count - first);
      const Span covers{ 8 * first, 8 * (first + size) };
      device.Run(lattice::SpreadJob{
        { this->View(), Side * level.Factor, lattice.Leaves.Data() + first, size },
        this->View().Axis(3), windows.Data() });
      device.Each(covers.Size(),
        op::MergeWindows{
          lattice.Leaves.Data(), resident.Data(), covers, windows.Data(), lattice.Values.Data() });
    }
    return lattice;
  }

  /// Adds the other ranks' to a lattice's Values, and returns the bricks that those are then on.
  CellSet AddOthersCharges(Lattice& lattice, int reach) const
  {
    CellSet bricks = lattice.Bricks;
    if (Communicator* ranks = this->Device.Host().Holders())
    {
      const CellHalo halo(*ranks, bricks, reach);
      Vector all = this->Device.Allocate(std::size_t{ lattice::BrickSize } * bricks.Size());
      const double* own = lattice.Values.Data();
      this->Device.Each(lattice.Values.Size(), op::Combine{ all.Data(), 1, own, 0, own });
      halo.Sum(this->Device, all.Data(), lattice::BrickSize);
      lattice.Values = std::move(all);
    }
    return bricks;
  }

  /// Charges go up from the finest lattice, and fields come down from the coarsest.
  void SumLattices()
  {
    using Kind = BrickTransfer::Kind;
    Backend& device = this->Device;
    const int first = this->Split.FirstLevel() - this->Top;
    const int depths = static_cast<int>(this->Tree.Levels.size());
    std::vector<Lattice> lattices(std::max(depths - first, 0));
    std::array<Vector, 2> spare;
    for (int depth = depths - 1; depth >= first; --depth)
    {
      // Above the tree, every level has the boxes around the origin.
      Lattice& lattice = lattices[depth - first] =
        this->Spread(this->Tree.Levels[std::max(depth, 0)], depth >= 0);
      if (depth + 1 < depths)
      {
        const Lattice& finer = lattices[depth + 1 - first];
        BrickTransfer(device, finer.Bricks, lattice.Bricks, Kind::Restriction, 1)
          .Apply(RefinementTap, 1, finer.Values.Data(), lattice.Values.Data(), spare);
      }
    }
    device.Host().Progress(0.2);

    const std::vector<std::vector<double>>& stencils = this->Split.Stencils;
    for (int depth = first; depth < depths; ++depth)
    {
      Lattice& lattice = lattices[depth - first];
      Vector field = device.Zeros(lattice.Values.Size());
      const int reach = static_cast<int>(stencils.back().size()) / Side;
      const BrickTransfer convolution(
        device, this->AddOthersCharges(lattice, reach), lattice.Bricks, Kind::Convolution, reach);
      const std::vector<double> weights = this->Split.Weights(this->Top + depth);
      for (std::size_t k = 0; k < weights.size(); ++k)
      {
        const auto tap = [&](int node) {
          return std::cmp_less(std::abs(node), stencils[k].size()) ? stencils[k][std::abs(node)]
                                                                   : 0;
        };
        convolution.Apply(tap, weights[k], lattice.Values.Data(), field.Data(), spare);
      }
      lattice.Values = std::move(field);
      if (depth > first)
      {
        const Lattice coarser = std::move(lattices[depth - 1 - first]);
        BrickTransfer(device, coarser.Bricks, lattice.Bricks, Kind::Prolongation, 1)
          .Apply(RefinementTap, 1, coarser.Values.Data(), lattice.Values.Data(), spare);
      }
      if (const int count = static_cast<int>(lattice.Leaves.Size()); count > 0)
      {
        device.Run(lattice::GatherJob{
          { this->View(), Side * this->Tree.Levels[depth].Factor, lattice.Leaves.Data(), count },
          lattice.Values.Data(), this->Sums.Data() });
      }
    }
    device.Host().Progress(0.6);
  }

  /// The pairs of which one point at least has its leaf on this level, and neither on a coarser.
  void SumNearPairs(std::size_t depth)
  {
    const Octree::Level& level = this->Tree.Levels[depth];
    std::vector<Span> spans;
    std::vector<lattice::NearPiece> pieces;
    const auto end = [&] { return static_cast<int>(spans.size()); };
    for (int b = 0; level.Reach > 0 && b < level.OwnBoxes; ++b)
    {
      const Octree::Box& box = level.Boxes[b];
      Span columns{ end(), 0 };
      level.ForNeighbors(b,
        [&](int neighbor)
        {
          const Octree::Box& other = level.Boxes[neighbor];
          for (const Span points : { other.Range, other.Borrowed })
          {
            if (points.Size() > 0 && (box.IsLeaf || other.IsLeaf))
            {
              spans.push_back(points);
            }
          }
        });
      columns.End = end();
      ForPieces(columns.Size() > 0 ? box.Range : Span(),
        [&](Span rows)
        {
          const int firstGroup = end();
          for (int first = rows.Begin; first < rows.End; first = spans.back().End)
          {
            const int last = std::min(*std::ranges::upper_bound(box.Octants, first), rows.End);
            spans.push_back({ first, box.IsLeaf ? last : std::min(last, first + GroupSize) });
          }
          pieces.push_back({ { firstGroup, end() }, columns });
        });
    }
    if (!pieces.empty())
    {
      this->Device.Run(
        lattice::NearFieldJob{ this->View(), this->View().Axis(3), this->Options.Kernel,
          this->Residuals[depth], this->Options.Single, this->Device.Share(pieces).Data(),
          static_cast<int>(pieces.size()), this->Device.Share(spans).Data(), this->Sums.Data() });
    }
  }

  Backend& Device;
  const MultilevelOptions& Options;
  const KernelSplit& Split;
  int Top;
  int Dimension;
  std::vector<lattice::ResidualKernel> Residuals; ///< By depth.
  Octree Tree;
  Vector Sorted; ///< Three coordinates and the charges, by axis.
  Vector Sums;   ///< The forces and the values, likewise.
  int Count;     ///< With the other ranks' points.
};
}

Charges::Charges(Backend& backend, const ResidentMeasure& positive, const ResidentMeasure& negative)
  : Count(positive.Size() + negative.Size())
  , Dimension(positive.Dimension())
  , Values(backend.Allocate(std::size_t{ 4 } * this->Count))
{
  backend.Each(
    positive.Size(), op::PlaceCharges{ positive.View(), 1, 0, this->Count, this->Values.Data() });
  backend.Each(negative.Size(),
    op::PlaceCharges{ negative.View(), -1, positive.Size(), this->Count, this->Values.Data() });
  this->Survey = backend.Reduce(this->Count, op::SurveyCharges{ this->View() });
}

std::optional<CloudSums> MultilevelSums(
  Backend& backend, const Charges& cloud, const MultilevelOptions& options)
{
  const double radius = cloud.Survey->High > 0 ? cloud.Survey->High : options.Kernel.Scale;
  if (std::abs(std::log(radius / options.Kernel.Scale)) > std::log(Proportion))
  {
    return std::nullopt;
  }
  const KernelSplit split(options.Kernel, options.Accuracy, 2 * radius * std::sqrt(3.0));

  // The boxes around the origin hold all points, with room for rounding.
  const int top = -std::ilogb(radius * (1 + 1e-9) / (Side * split.Spacing(0))) - 1;

  // A cloud within the first lattice's boxes starts there.
  const bool narrow = options.Kernel.Shape != Profile::Energy && top > split.FirstLevel();
  return Summation(backend, cloud, options, split, narrow ? split.FirstLevel() : top).Run();
}
}
