// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cuda/Scalar.h"

namespace monge::gpu
{
/// A block solves one match. Thread t has row t and column t. The kernel matrix would not fit in
/// shared memory, and its entries cost less to compute again than to fetch from global memory.
struct ShapeMatchKernel
{
  static constexpr int Threads = ShapeCapacity;

  struct alignas(16) Site
  {
    float Vectors[ShapeVectors];
    float Bits;    ///< The point's own term of the exponent.
    float Weighed; ///< Its weight times its scaling.
  };

  struct Shared
  {
    Site Rows[Threads];
    Site Columns[Threads];
    float Terms[9][Threads];
    double Values[Threads];
    bool Done;
  };

  struct State
  {
    float Row;
    float Column;
    float Sum;
  };

  ShapeMatchJob Job;
  int FirstMatch;

  MONGE_DEVICE float Rate() const { return static_cast<float>(Log2E) / this->Job.Epsilon; }

  MONGE_DEVICE float Entry(const Site& one, const Site& other) const
  {
    return KernelEntry(
      2 * this->Rate() * FeatureProduct(one.Vectors, other.Vectors) + (one.Bits + other.Bits));
  }

  MONGE_DEVICE float Sum(const Site own, const Site* others) const
  {
    float sum = 0;
    for (int k = 0; k < this->Job.Size; ++k)
    {
      sum += this->Entry(own, others[k]) * others[k].Weighed;
    }
    return sum;
  }

  MONGE_DEVICE void SumMoments(int t, Shared& shared) const
  {
    const Site own = shared.Rows[t];
    float sums[ShapeVectors] = {};
    for (int j = 0; j < this->Job.Size; ++j)
    {
      const Site& other = shared.Columns[j];
      const float mass = this->Entry(own, other) * other.Weighed;
      const float turning = 2 * mass * NormalProduct(own.Vectors, other.Vectors);
      MONGE_UNROLL
      for (int k = 0; k < ShapeVectors; ++k)
      {
        sums[k] += (k < 6 ? mass : turning) * other.Vectors[k];
      }
    }
    MONGE_UNROLL
    for (int k = 0; k < 9; ++k)
    {
      shared.Terms[k][t] = own.Weighed *
        (own.Vectors[k / 3] * sums[k % 3] + own.Vectors[3 + k / 3] * sums[3 + k % 3] +
          own.Vectors[6 + k / 3] * sums[6 + k % 3]);
    }
  }

  template <class Block>
  MONGE_DEVICE void operator()(Block& block, Shared& shared) const
  {
    const int index = this->FirstMatch + block.Index();
    const ShapeMatch& match = this->Job.Matches[index];
    if (match.Slot < 0)
    {
      return;
    }
    const std::ptrdiff_t size = this->Job.Size;
    const float* first = this->Job.Shapes + size * ShapeValues * match.First;
    const float* second = this->Job.Shapes + size * ShapeValues * match.Second;
    const float* a = first + size * ShapeVectors;
    const float* b = second + size * ShapeVectors;
    double* g = this->Job.Potentials + size * match.Slot;
    typename Block::template PerThread<State> state;
    const auto forEachPoint = [&](const auto& f)
    {
      block.ForEachThread(
        [&](int t)
        {
          if (t < size)
          {
            f(t);
          }
        });
    };

    forEachPoint(
      [&](int t)
      {
        Site& column = shared.Columns[t];
        for (int k = 0; k < ShapeVectors; ++k)
        {
          const float* from = first + std::ptrdiff_t{ size } * (k - k % 3) + t;
          const float* turn = match.Rotation + std::ptrdiff_t{ 3 } * (k % 3);
          shared.Rows[t].Vectors[k] =
            turn[0] * from[0] + turn[1] * from[size] + turn[2] * from[2 * size];
          column.Vectors[k] = second[k * size + t];
        }
        column.Bits = this->Rate() *
          (static_cast<float>(g[t]) - FeatureProduct(column.Vectors, column.Vectors));
        column.Weighed = b[t];
        state[t].Column = 1;
      });
    forEachPoint(
      [&](int t)
      {
        Site& row = shared.Rows[t];
        float top = -1e30F;
        for (int j = 0; j < size; ++j)
        {
          const Site& column = shared.Columns[j];
          top =
            Max(top, 2 * this->Rate() * FeatureProduct(row.Vectors, column.Vectors) + column.Bits);
        }
        row.Bits = -top;
        state[t].Row = 1 / this->Sum(row, shared.Columns);
        row.Weighed = a[t] * state[t].Row;
      });

    for (int iteration = 1; iteration == 1 || !shared.Done; ++iteration)
    {
      forEachPoint(
        [&](int t)
        {
          state[t].Sum = this->Sum(shared.Columns[t], shared.Rows);
          shared.Terms[0][t] = b[t] * std::fabs(state[t].Column * state[t].Sum - 1);
        });
      forEachPoint(
        [&](int t)
        {
          float misplaced = 0;
          for (int j = 0; j < size; ++j)
          {
            misplaced += shared.Terms[0][j];
          }
          const bool done =
            iteration >= this->Job.MaximumIterations || misplaced <= this->Job.Tolerance;
          state[t].Column = done ? 1 / state[t].Sum : OverRelax(state[t].Column, state[t].Sum);
          shared.Columns[t].Weighed = b[t] * state[t].Column;
          if (t == 0)
          {
            shared.Done = done;
          }
        });
      forEachPoint(
        [&](int t)
        {
          const float sum = this->Sum(shared.Rows[t], shared.Columns);
          state[t].Row = shared.Done ? 1 / sum : OverRelax(state[t].Row, sum);
          shared.Rows[t].Weighed = a[t] * state[t].Row;
        });
    }

    forEachPoint(
      [&](int t)
      {
        const Site& row = shared.Rows[t];
        const float base = FeatureProduct(row.Vectors, row.Vectors) + row.Bits / this->Rate();
        g[t] += this->Job.Epsilon * std::log(state[t].Column);
        shared.Values[t] = b[t] * g[t] + a[t] * (base + this->Job.Epsilon * std::log(state[t].Row));
        this->SumMoments(t, shared);
      });
    block.ForEachThread(
      [&](int t)
      {
        double total = 0;
        for (int i = 0; i < size && t <= 9; ++i)
        {
          total += t < 9 ? shared.Terms[t][i] : shared.Values[i];
        }
        if (t <= 9)
        {
          (t < 9 ? this->Job.Results[index].Cross[t] : this->Job.Results[index].Value) = total;
        }
      });
  }
};
}
