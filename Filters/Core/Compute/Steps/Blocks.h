// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Steps that split a cloud's cubes, and that make the sites which stand for them.

#include "Compute/Steps/Moments.h"
#include "Compute/Steps/Voxels.h"

#include <cstring>

namespace monge::op
{
constexpr int Octants = 8;

/// A cube of a grid with a corner at the origin.
struct Block
{
  Span Members;
  double Width;
  int Parent; ///< In the blocks that these were split from.
  bool Exact; ///< Its stand-ins are its points.
};

struct BlockedCloud
{
  PointsView Points;
  const double* Weights;
  int* Order; ///< The points, block after block.

  /// Offsets from a member keep a pile of duplicates exact. Returns the weight.
  MONGE_DEVICE double Offset(int k, const double* origin, double (&x)[3]) const
  {
    const int i = this->Order[k];
    x[0] = this->Points.Axis(0)[i] - origin[0];
    x[1] = this->Points.Axis(1)[i] - origin[1];
    x[2] = this->Points.Dimension > 2 ? this->Points.Axis(2)[i] - origin[2] : 0;
    return this->Weights[i];
  }

  MONGE_DEVICE void Position(int k, double (&x)[3]) const
  {
    const double origin[3] = {};
    this->Offset(k, origin, x);
  }
};

struct ListBlocks
{
  Groups Cells;
  double Width;
  Block* Blocks;

  MONGE_DEVICE void operator()(int b) const
  {
    this->Blocks[b] = { this->Cells.Of(b), this->Width, -1, false };
  }
};

/// A piece of a block, recorded at the place of its first member.
struct Piece
{
  int End;
  short Halvings; ///< So far.
  short Times;    ///< Still to come.
};

/// Splits each block its number of Times, and counts its pieces. With no Times it is split once,
/// unless its points' mean weight is Light.
struct DivideBlocks
{
  static constexpr int Threads = 64;
  static constexpr int Grain = 4;
  using Scratch = Sums<Octants>;

  /// A piece with over this share of its block's radius would show no change, and so hide its
  /// error. It is split again while its radius is over a PileWidths-th of its width. Below that it
  /// is a pile, which no split would part.
  static constexpr double NearlyWhole = 0.8;
  static constexpr double PileWidths = 16;
  static constexpr int MostHalvings = 40;

  BlockedCloud Cloud;
  const int* OldOrder;
  const Block* Blocks;
  const int* Times;
  double Light;
  bool IsChecked; ///< Against pieces that are nearly whole.
  int* Spare;
  Piece* Pieces;
  int* Counts;

  template <class Team>
  MONGE_DEVICE void operator()(int b, Team& team) const
  {
    const Block block = this->Blocks[b];
    team.For(block.Members, [&](int k) { this->Cloud.Order[k] = this->OldOrder[k]; });
    int times = this->Times != nullptr ? this->Times[b] : 1;
    if (this->Light > 0 &&
      this->Moments(team, block.Members).Sum[4] < this->Light * block.Members.Size())
    {
      times = 0;
    }
    Once(team,
      [&]
      {
        this->Pieces[block.Members.Begin] = { block.Members.End, 0,
          static_cast<short>(block.Exact ? 0 : times) };
      });
    int count = 0;
    for (int first = block.Members.Begin; first < block.Members.End;)
    {
      const Piece piece = this->Pieces[first];
      if (piece.Times > 0)
      {
        this->Halve(team, { first, piece.End }, piece, ldexp(block.Width, -piece.Halvings - 1));
      }
      else
      {
        first = piece.End;
        ++count;
      }
    }
    Once(team, [&] { this->Counts[b] = count; });
  }

  /// The first moments, the second, and the mass.
  template <class Team>
  MONGE_DEVICE Sums<5> Moments(Team& team, Span members) const
  {
    double origin[3];
    this->Cloud.Position(members.Begin, origin);
    return Reduce<Sums<5>>(team, members,
      [&](int k, Sums<5>& sums)
      {
        double x[3];
        const double weight = this->Cloud.Offset(k, origin, x);
        for (int d = 0; d < 3; ++d)
        {
          sums.Sum[d] += weight * x[d];
        }
        sums.Sum[3] += weight * (x[0] * x[0] + x[1] * x[1] + x[2] * x[2]);
        sums.Sum[4] += weight;
      });
  }

  template <class Team>
  MONGE_DEVICE double Radius(Team& team, Span members) const
  {
    const Sums<5> sums = this->Moments(team, members);
    double variance = sums.Sum[3] / sums.Sum[4];
    for (int d = 0; d < 3; ++d)
    {
      variance -= Square(sums.Sum[d] / sums.Sum[4]);
    }
    return sqrt(Greater(variance, 0.0));
  }

  /// A stable counting sort by octant, in which each lane takes a run of the members.
  template <class Team>
  MONGE_DEVICE void Halve(Team& team, Span members, Piece whole, double width) const
  {
    const bool checks = this->IsChecked && whole.Times == 1 && whole.Halvings < MostHalvings &&
      members.Size() > Octants;
    const double radius = checks ? this->Radius(team, members) : 0;
    double center[3];
    this->Cloud.Position(members.Begin, center);
    for (double& x : center)
    {
      x = (2 * floor(x / (2 * width)) + 1) * width;
    }
    const int run = (members.Size() + Team::Lanes - 1) / Team::Lanes;
    const auto forRun = [&](int lane, const auto& f)
    {
      for (int k = members.Begin + lane * run;
           k < Lesser(members.Begin + (lane + 1) * run, members.End); ++k)
      {
        double x[3];
        this->Cloud.Offset(k, center, x);
        f(k, (x[0] >= 0 ? 1 : 0) + (x[1] >= 0 ? 2 : 0) + (x[2] >= 0 ? 4 : 0));
      }
    };
    auto* places = reinterpret_cast<int(*)[Octants]>(team.Slots());
    team.For({ 0, Team::Lanes },
      [&](int lane)
      {
        int counts[Octants] = {};
        forRun(lane, [&](int /*k*/, int octant) { ++counts[octant]; });
        memcpy(places[lane], counts, sizeof(counts));
      });
    Once(team,
      [&]
      {
        int next = members.Begin;
        for (int octant = 0; octant < Octants; ++octant)
        {
          const int first = next;
          for (int lane = 0; lane < Team::Lanes; ++lane)
          {
            int count = 0;
            memcpy(&count, &places[lane][octant], sizeof(int));
            memcpy(&places[lane][octant], &next, sizeof(int));
            next += count;
          }
          if (next > first)
          {
            this->Pieces[first] = { next, static_cast<short>(whole.Halvings + 1),
              static_cast<short>(whole.Times - 1) };
          }
        }
      });
    team.For({ 0, Team::Lanes },
      [&](int lane)
      {
        int next[Octants];
        memcpy(next, places[lane], sizeof(next));
        forRun(
          lane, [&](int k, int octant) { this->Spare[next[octant]++] = this->Cloud.Order[k]; });
      });
    team.For(members, [&](int k) { this->Cloud.Order[k] = this->Spare[k]; });

    for (int first = members.Begin; checks && first < members.End;)
    {
      const Span piece{ first, this->Pieces[first].End };
      if (piece.Size() > Octants &&
        this->Radius(team, piece) > Greater(NearlyWhole * radius, width / PileWidths))
      {
        Once(team, [&] { this->Pieces[first].Times = 1; });
      }
      first = piece.End;
    }
  }
};

struct ListPieces
{
  static constexpr int Grain = 256;
  const Block* Blocks;
  const Piece* Pieces;
  const int* Starts;
  Block* Out;

  MONGE_DEVICE void operator()(int b) const
  {
    const Block block = this->Blocks[b];
    Block* out = this->Out + this->Starts[b];
    for (int first = block.Members.Begin; first < block.Members.End;
         first = this->Pieces[first].End)
    {
      *out++ = { { first, this->Pieces[first].End },
        ldexp(block.Width, -this->Pieces[first].Halvings), b, false };
    }
  }
};

struct StandIn
{
  double Position[3];
  double Weight;
};

/// Gives each block up to Octants stand-ins. See Blocks.
struct Represent
{
  static constexpr int Threads = 64;
  static constexpr int Grain = 8;
  using Scratch = Sums<4 * Octants>;

  /// Stand-ins that lose only this share of the variance are the points, up to rounding.
  static constexpr double NoVariance = 1e-13;

  BlockedCloud Cloud;
  Block* Blocks;
  StandIn* Out;
  int* Counts;

  template <class Team>
  MONGE_DEVICE void operator()(int b, Team& team) const
  {
    const Span members = this->Blocks[b].Members;
    StandIn* out = this->Out + std::ptrdiff_t{ Octants } * b;
    if (members.Size() <= 2 * this->Cloud.Points.Dimension)
    {
      return Once(team,
        [&]
        {
          const double origin[3] = {};
          for (int k = 0; k < members.Size(); ++k)
          {
            out[k].Weight = this->Cloud.Offset(members.Begin + k, origin, out[k].Position);
          }
          this->Counts[b] = members.Size();
          this->Blocks[b].Exact = true;
        });
    }

    double origin[3];
    this->Cloud.Position(members.Begin, origin);
    const auto moments = Reduce<Sums<10>>(team, members,
      [&](int k, Sums<10>& sums)
      {
        double x[3];
        const double weight = this->Cloud.Offset(k, origin, x);
        for (int d = 0; d < 3; ++d)
        {
          sums.Sum[d] += weight * x[d];
          sums.Sum[3 + d] += weight * x[d] * x[d];
          sums.Sum[6 + d] += weight * x[(d + 1) % 3] * x[(d + 2) % 3];
        }
        sums.Sum[9] += weight;
      });
    const double mass = moments.Sum[9];
    const double mean[3] = { moments.Sum[0] / mass, moments.Sum[1] / mass, moments.Sum[2] / mass };
    Matrix covariance;
    for (int k = 0; k < 9; ++k)
    {
      covariance.At[k / 3][k % 3] =
        moments.Sum[k / 3 == k % 3 ? 3 + k / 3 : 9 - k / 3 - k % 3] / mass;
    }
    covariance.AddOuter(-1, mean, mean);

    const Matrix normals = CuttingPlanes(covariance);
    auto parts = Reduce<Scratch>(team, members,
      [&](int k, Scratch& sums)
      {
        double x[3];
        const double weight = this->Cloud.Offset(k, origin, x);
        int part = 0;
        for (int d = 0; d < 3; ++d)
        {
          x[d] -= mean[d];
        }
        for (int d = 0; d < 3; ++d)
        {
          part += normals.RowTimes(d, x) > 0 ? 4 << d : 0;
        }
        for (int d = 0; d < 3; ++d)
        {
          sums.Sum[part + d] += weight * x[d];
        }
        sums.Sum[part + 3] += weight;
      });

    Once(team,
      [&]
      {
        Matrix held;
        Matrix lost = covariance;
        int count = 0;
        for (const double* part = parts.Sum; part < parts.Sum + std::ptrdiff_t{ 4 } * Octants;
             part += 4)
        {
          if (part[3] > 0)
          {
            const StandIn centroid{ { part[0] / part[3], part[1] / part[3], part[2] / part[3] },
              part[3] };
            held.AddOuter(part[3] / mass, centroid.Position, centroid.Position);
            lost.AddOuter(-part[3] / mass, centroid.Position, centroid.Position);
            out[count++] = centroid;
          }
        }
        const bool exact = lost.Trace() <= NoVariance * covariance.Trace();
        const Matrix stretch = exact ? Matrix::Identity() : Stretch(held, lost);
        for (int k = 0; k < count; ++k)
        {
          const StandIn centroid = out[k];
          for (int d = 0; d < 3; ++d)
          {
            out[k].Position[d] = origin[d] + (mean[d] + stretch.RowTimes(d, centroid.Position));
          }
        }
        this->Counts[b] = count;
        this->Blocks[b].Exact = exact;
      });
  }
};

/// Sum[0] counts the stand-ins, Sum[1] the pairs within blocks that they save on a Share of the
/// points, and Sum[2] the blocks that are not exact.
struct JudgeStandIns
{
  using Result = Totals;
  const Block* Blocks;
  const int* Counts;
  double Share;

  MONGE_DEVICE void operator()(int b, Totals& totals) const
  {
    totals.Sum[0] += this->Counts[b];
    totals.Sum[1] += Square(this->Share * this->Blocks[b].Members.Size()) - Square(this->Counts[b]);
    totals.Sum[2] += this->Blocks[b].Exact ? 0 : 1;
  }
};

struct PackStandIns
{
  static constexpr int Grain = 1024;
  const StandIn* Made;
  const int* Starts;
  int Dimension;
  double* Positions;
  double* Weights;

  MONGE_DEVICE void operator()(int b) const
  {
    const StandIn* site = this->Made + std::ptrdiff_t{ Octants } * b;
    for (int k = this->Starts[b]; k < this->Starts[b + 1]; ++k, ++site)
    {
      for (int d = 0; d < this->Dimension; ++d)
      {
        this->Positions[ByPoint(k, d, this->Dimension)] = site->Position[d];
      }
      this->Weights[k] = site->Weight;
    }
  }
};

using BlockSteps =
  StepList<ListBlocks, DivideBlocks, ListPieces, Represent, JudgeStandIns, PackStandIns>;
}
