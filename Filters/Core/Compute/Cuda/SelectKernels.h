// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// SelectJob and DrawJob. Scores are doubled, as 2 height - |x - y|^2.

#include "Compute/Cuda/Scalar.h"
#include "Compute/Cuda/TreeWalk.h"
#include "Compute/DrawJob.h"
#include "Compute/SelectJob.h"
#include "Compute/Step.h"

namespace monge::gpu
{
/// So few tiles would walk a tree on a few warps, while the whole card sums all their pairs sooner.
constexpr int FewestTilesToSelect = 8;

/// Sets the offsets of the bounds, with a team for each node.
struct FitOffsets
{
  static constexpr int Threads = 64;
  using Scratch = Totals;
  SelectJob Job;

  template <class Team>
  MONGE_DEVICE void operator()(int node, Team& team) const
  {
    const SelectJob& job = this->Job;
    if (job.IsSkipped() || job.Nodes[node].Range.Size() == 0)
    {
      return;
    }
    const auto offsets = Reduce<Totals>(team, job.Nodes[node].Range,
      [&](int j, Totals& totals)
      {
        double offset = job.Heights[j];
        for (int d = 0; d < job.Columns.Dimension; ++d)
        {
          offset -= job.Bounds[node].Slope[d] * job.Columns.Axis(d)[j];
        }
        totals.Bound(offset);
      });
    Once(team, [&] { job.Bounds[node].Offset = offsets.High; });
  }
};

/// A warp for each tile. Each row first finds its best score by a walk of its own. Then all walk
/// together from left to right, and vote on each node.
template <int Dimension>
struct SelectKernel
{
  static constexpr int Threads = TileRows;

  struct Shared
  {
  };

  struct Row
  {
    double X[Dimension];
    double Floor;
    SpanWriter Spans; ///< Only the first thread writes.
  };

  SelectJob Job;
  int FirstTile;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& /*shared*/) const
  {
    const SelectJob& job = this->Job;
    const int tile = this->FirstTile + block.Index();
    const Span range = job.RowsOf(tile);
    if (job.IsSkipped())
    {
      return;
    }
    const bool walks = job.Own.Has(range.Begin) && job.TileCount() >= FewestTilesToSelect;
    typename Block::template PerThread<Row> rows;
    block.ForEachThread(
      [&](int thread)
      {
        rows[thread].Spans = job.Open(tile);
        if (walks)
        {
          this->FindFloor(Lesser(range.Begin + thread, range.End - 1), rows[thread]);
        }
        else if (thread == 0 && job.Own.Has(range.Begin))
        {
          rows[thread].Spans.Add({ 0, job.Columns.Count });
        }
      });
    for (TreeWalk walk; walks && !walk.HasEnded();)
    {
      const TreeNode& node = job.Nodes[walk.Node()];
      const bool counts = block.Any(
        [&](int thread)
        {
          const Row& row = rows[thread];
          return (node.Left != 0 ? this->Ceiling(row, walk.Node()) : this->Best(row, node.Range)) >=
            row.Floor;
        });
      if (counts && node.Left != 0)
      {
        walk.Descend(false);
        continue;
      }
      if (counts)
      {
        block.ForEachThread(
          [&](int thread)
          {
            if (thread == 0)
            {
              rows[thread].Spans.Add(node.Range);
            }
          });
      }
      walk.Leave();
    }
    block.ForEachThread(
      [&](int thread)
      {
        if (thread == 0)
        {
          job.Close(tile, rows[thread].Spans);
        }
      });
  }

private:
  /// The best score under the node's bound: it lies where x + slope is nearest to the box.
  MONGE_DEVICE double Ceiling(const Row& row, int node) const
  {
    const TreeNode& box = this->Job.Nodes[node];
    const AffineBound& bound = this->Job.Bounds[node];
    double score = 2 * bound.Offset;
    for (int d = 0; d < Dimension; ++d)
    {
      const double y = Clamp(row.X[d] + bound.Slope[d], box.Low[d], box.High[d]);
      score += 2 * bound.Slope[d] * y - Square(row.X[d] - y);
    }
    return score;
  }

  MONGE_DEVICE double Best(const Row& row, Span columns) const
  {
    double least = HUGE_VAL;
    for (int j = columns.Begin; j < columns.End; ++j)
    {
      double cost = -2 * this->Job.Heights[j];
      for (int d = 0; d < Dimension; ++d)
      {
        cost = AddSquaredGap(row.X[d], this->Job.Columns.Axis(d)[j], cost);
      }
      least = Lesser(least, cost);
    }
    return -least;
  }

  MONGE_DEVICE void FindFloor(int i, Row& row) const
  {
    for (int d = 0; d < Dimension; ++d)
    {
      row.X[d] = this->Job.Rows.Axis(d)[i];
    }
    double best = this->Job.Rivals != nullptr ? -2 * this->Job.Rivals[i] : -HUGE_VAL;
    for (TreeWalk walk; !walk.HasEnded();)
    {
      const TreeNode& node = this->Job.Nodes[walk.Node()];
      const bool helps = this->Ceiling(row, walk.Node()) > best;
      if (helps && node.Left != 0)
      {
        walk.Descend(this->Ceiling(row, node.Left + 1) > this->Ceiling(row, node.Left));
        continue;
      }
      best = helps ? Greater(best, this->Best(row, node.Range)) : best;
      walk.Leave();
    }
    row.Floor = best - 2 * this->Job.Depth;
  }
};

/// A warp for each tile, and a thread for each row.
struct DrawKernel
{
  static constexpr int Threads = TileRows;

  struct Shared
  {
  };

  DrawJob Job;
  int FirstTile;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& /*shared*/) const
  {
    const RowTile tile = this->Job.Pairs.Tiles[this->FirstTile + block.Index()];
    block.ForEachThread(
      [&](int thread)
      {
        if (thread < tile.Rows.Size())
        {
          this->Draw(tile, thread);
        }
      });
  }

private:
  MONGE_DEVICE void Draw(const RowTile& tile, int thread) const
  {
    const DrawJob& job = this->Job;
    const int row = tile.Rows.Begin + thread;
    const double rate = 1 / job.Epsilon;
    double best[Draws + 1];
    int columns[Draws + 1];
    for (int k = 0; k <= Draws; ++k)
    {
      best[k] = -HUGE_VAL;
      columns[k] = -1;
    }
    for (int entry = tile.Entries.Begin; entry < tile.Entries.End; ++entry)
    {
      const Span span = job.Pairs.Columns[entry];
      for (int j = span.Begin; j < span.End; ++j)
      {
        double square = 0;
        for (int d = 0; d < job.Rows.Dimension; ++d)
        {
          square = AddSquaredGap(job.Rows.Axis(d)[row], job.Columns.Axis(d)[j], square);
        }
        const double priority = (job.Potential[row] + job.Heights[j] - square / 2) * rate +
          job.NoiseOf(tile.Rows, j)[thread];
        if (!(priority > best[Draws]))
        {
          continue;
        }
        MONGE_UNROLL
        for (int k = Draws; k >= 0; --k)
        {
          const int above = k > 0 ? k - 1 : 0;
          const bool sinks = k > 0 && priority > best[above];
          columns[k] = sinks ? columns[above] : (priority > best[k] ? j : columns[k]);
          best[k] = sinks ? best[above] : Greater(best[k], priority);
        }
      }
    }
    for (int k = 0; k < Draws; ++k)
    {
      job.Partners[ByAxis(k, row, job.Rows.Count)] = columns[k];
    }
    job.Thresholds[row] = best[Draws];
  }
};
}
