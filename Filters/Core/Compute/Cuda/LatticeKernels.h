// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The jobs of LatticeJobs.h, with a block for each piece or brick.

#include "Compute/Cuda/Tiling.h"
#include "Compute/LatticeJobs.h"

namespace monge::gpu
{
/// A point's weights along one axis, and their slopes.
struct AxisStencil
{
  MONGE_DEVICE AxisStencil(const lattice::Pieces& at, const lattice::Piece& piece, int i, int d)
  {
    constexpr lattice::Polynomials splines;
    const double place = at.Factor * at.Points.Axis(d)[i] - piece.Corner[d];
    this->First = Clamp(static_cast<int>(place), 0, lattice::Side - 1);
    const double fraction = place - this->First;
    MONGE_UNROLL
    for (int k = 0; k < lattice::Side; ++k)
    {
      this->Weights[k] = this->Slopes[k] = 0;
      MONGE_UNROLL
      for (int power = lattice::Side - 1; power >= 0; --power)
      {
        this->Slopes[k] = this->Slopes[k] * fraction + this->Weights[k];
        this->Weights[k] = this->Weights[k] * fraction + splines.Terms[power][k];
      }
    }
  }

  double Weights[lattice::Side];
  double Slopes[lattice::Side];
  int First;
};

/// A thread has a line of the window along z.
struct LatticeSpreadKernel
{
  static constexpr int Side = lattice::WindowSide;
  static constexpr int Threads = Side * Side;
  static constexpr int Points = 64;

  struct Shared
  {
    double Weights[3][Points][Side];
  };

  struct Line
  {
    double Nodes[Side];
  };

  lattice::SpreadJob Job;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const lattice::Piece& piece = this->Job.From.List[block.Index()];
    typename Block::template PerThread<Line> lines;
    block.ForEachThread([&](int thread) { lines[thread] = {}; });
    for (int first = piece.Range.Begin; first < piece.Range.End; first += Points)
    {
      const int count = Lesser(Points, piece.Range.End - first);
      block.ForEachThread(
        [&](int thread)
        {
          const int d = thread / Points;
          const int p = thread % Points;
          if (d >= 3 || p >= count)
          {
            return;
          }
          const AxisStencil stencil(this->Job.From, piece, first + p, d);
          const double charge = d == 0 ? this->Job.Charges[first + p] : 1;
          for (double& weight : shared.Weights[d][p])
          {
            weight = 0;
          }
          for (int k = 0; k < lattice::Side; ++k)
          {
            shared.Weights[d][p][stencil.First + k] = charge * stencil.Weights[k];
          }
        });
      block.ForEachThread(
        [&](int thread)
        {
          for (int p = 0; p < count; ++p)
          {
            const double share =
              shared.Weights[0][p][thread % Side] * shared.Weights[1][p][thread / Side];
            MONGE_UNROLL
            for (int z = 0; z < Side; ++z)
            {
              lines[thread].Nodes[z] += share * shared.Weights[2][p][z];
            }
          }
        });
    }
    block.ForEachThread(
      [&](int thread)
      {
        MONGE_UNROLL
        for (int z = 0; z < Side; ++z)
        {
          this->Job.Windows[ByPoint(block.Index(), z * Threads + thread, lattice::WindowSize)] =
            lines[thread].Nodes[z];
        }
      });
  }
};

/// The window lies in shared memory, and a thread takes a point at a time.
struct LatticeGatherKernel
{
  static constexpr int Threads = 128;

  struct Shared
  {
    double Window[lattice::WindowSize];
  };

  lattice::GatherJob Job;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    using lattice::BrickSize;
    const lattice::Piece& piece = this->Job.To.List[block.Index()];
    block.ForEachThread(
      [&](int thread)
      {
        for (int k = thread; k < lattice::WindowSize && piece.Bricks[k / BrickSize] >= 0;
             k += Threads)
        {
          shared.Window[lattice::InWindow(k / BrickSize, k % BrickSize)] =
            this->Job.Bricks[ByPoint(piece.Bricks[k / BrickSize], k % BrickSize, BrickSize)];
        }
      });
    block.ForEachThread(
      [&](int thread)
      {
        for (int i = piece.Range.Begin + thread; i < piece.Range.End; i += Threads)
        {
          this->Interpolate(piece, i, shared.Window);
        }
      });
  }

private:
  MONGE_DEVICE void Interpolate(const lattice::Piece& piece, int i, const double* window) const
  {
    const lattice::Pieces& at = this->Job.To;
    const AxisStencil x(at, piece, i, 0);
    const AxisStencil y(at, piece, i, 1);
    const AxisStencil z(at, piece, i, 2);
    double totals[4] = {};
    MONGE_UNROLL_BY(1)
    for (int c = 0; c < lattice::Side; ++c)
    {
      double plane[3] = {}; // The field, and its slopes along x and y.
      MONGE_UNROLL
      for (int b = 0; b < lattice::Side; ++b)
      {
        const int row =
          ((z.First + c) * lattice::WindowSide + y.First + b) * lattice::WindowSide + x.First;
        double line[2] = {};
        MONGE_UNROLL
        for (int a = 0; a < lattice::Side; ++a)
        {
          line[0] += x.Weights[a] * window[row + a];
          line[1] += x.Slopes[a] * window[row + a];
        }
        plane[0] += y.Weights[b] * line[0];
        plane[1] += y.Weights[b] * line[1];
        plane[2] += y.Slopes[b] * line[0];
      }
      totals[0] += z.Weights[c] * plane[1];
      totals[1] += z.Weights[c] * plane[2];
      totals[2] += z.Slopes[c] * plane[0];
      totals[3] += z.Weights[c] * plane[0];
    }
    for (int d = 0; d < 4; ++d)
    {
      this->Job.Sums[ByAxis(d, i, at.Points.Count)] += (d < 3 ? -at.Factor : 1) * totals[d];
    }
  }
};

/// A thread for each node.
struct MixKernel
{
  static constexpr int Threads = lattice::BrickSize;

  struct Shared
  {
  };

  lattice::MixJob Job;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& /*shared*/) const
  {
    constexpr int side = lattice::Side;
    const lattice::MixJob& job = this->Job;
    block.ForEachThread(
      [&](int node)
      {
        double& out = job.Out[ByPoint(block.Index(), node, Threads)];
        double sum = job.Adds ? out : 0;
        for (int s = job.Starts[block.Index()]; s < job.Starts[block.Index() + 1]; ++s)
        {
          const lattice::Source source = job.Sources[s];
          for (int plane = 0; plane < side; ++plane)
          {
            sum += job.Matrices[(source.Matrix * side + plane) * side + node % side] *
              job.In[ByPoint(source.Brick, plane * side * side + node / side, Threads)];
          }
        }
        out = sum;
      });
  }
};

/// A thread takes a row at a time, and the block stages the columns. Coordinates are offsets from
/// one of the rows, in units of the kernel's scale.
template <class Real>
struct NearFieldKernel
{
  static constexpr int Threads = TileThreads;

  struct Shared
  {
    Column<Real> Columns[Batch];
    Real Smooth[lattice::MostSmoothTerms][2];
  };

  struct Row
  {
    Real X[3];
    double Totals[4];
  };

  lattice::NearFieldJob Job;

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const lattice::NearFieldJob& job = this->Job;
    const lattice::NearPiece piece = job.List[block.Index()];
    const Span all{ job.Spans[piece.Groups.Begin].Begin, job.Spans[piece.Groups.End - 1].End };
    const double unit = 1 / job.Kernel.Scale;
    const auto offset = [&](int i, int d)
    { return static_cast<Real>((job.Points.Axis(d)[i] - job.Points.Axis(d)[Anchor(all)]) * unit); };
    typename Block::template PerThread<Row> rows;
    for (int first = all.Begin; first < all.End; first += Threads)
    {
      block.ForEachThread(
        [&](int thread)
        {
          const int i = Lesser(first + thread, all.End - 1);
          rows[thread] = { { offset(i, 0), offset(i, 1), offset(i, 2) }, {} };
          if (thread < 2 * job.Residual.Terms)
          {
            shared.Smooth[thread / 2][thread % 2] =
              static_cast<Real>(job.Residual.Smooth[thread / 2][thread % 2]);
          }
        });
      for (Cursor<> cursor(PairsView{ nullptr, 0, job.Spans }, { all, piece.Columns }, 0, 1);;)
      {
        const int count = cursor.Stage(block,
          [&](int /*thread*/, int j, int column)
          {
            shared.Columns[j] = { { offset(column, 0), offset(column, 1), offset(column, 2) },
              static_cast<Real>(job.Charges[column]) };
          });
        if (count == 0)
        {
          break;
        }
        block.ForEachThread([&](int thread)
          { this->Consume(shared, first + thread < all.End ? count : 0, rows[thread]); });
      }
      block.ForEachThread(
        [&](int thread)
        {
          MONGE_UNROLL
          for (int d = 0; d < 4; ++d)
          {
            if (first + thread < all.End)
            {
              job.Sums[ByAxis(d, first + thread, job.Points.Count)] +=
                (d < 3 ? unit : 1) * rows[thread].Totals[d];
            }
          }
        });
    }
  }

private:
  MONGE_DEVICE void Consume(const Shared& shared, int count, Row& row) const
  {
    const auto reach = static_cast<Real>(Square(this->Job.Residual.Cutoff));
    const Real stretch = 2 / reach;
    const auto smoothing = static_cast<Real>(this->Job.Kernel.Smoothing);
    Real totals[4] = {};
    for (int j = 0; j < count; ++j)
    {
      const Column<Real> column = shared.Columns[j];
      Real square = 0;
      for (int d = 0; d < 3; ++d)
      {
        square = AddSquaredGap(row.X[d], column.W[d], square);
      }
      if (!(square < reach))
      {
        continue;
      }
      Real smooth[2] = {};
      for (int k = 0; k < this->Job.Residual.Terms; ++k)
      {
        for (int part = 0; part < 2; ++part)
        {
          smooth[part] = smooth[part] * (square * stretch - 1) + shared.Smooth[k][part];
        }
      }
      Real value;
      Real push;
      EvaluateAnyProfile(this->Job.Kernel.Shape, square + smoothing, value, push);
      totals[3] += column.Value * (value - smooth[0]);
      for (int d = 0; d < 3; ++d)
      {
        totals[d] += column.Value * (push - smooth[1]) * (row.X[d] - column.W[d]);
      }
    }
    for (int d = 0; d < 4; ++d)
    {
      row.Totals[d] += totals[d];
    }
  }
};
}
