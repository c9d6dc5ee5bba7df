// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Cpu/Reductions.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Compute/Cpu/ShapeMatch.cxx"
#include <hwy/foreach_target.h>

#include "Compute/Cpu/Simd-inl.h"

#include <hwy/aligned_allocator.h>

HWY_BEFORE_NAMESPACE();
namespace monge::cpu::HWY_NAMESPACE
{
/// Solves one match at a time on its stored kernel, which fits in the second-level cache.
class Matcher
{
  using V = Vec<float>;
  static constexpr int Step = Width<float>;
  static constexpr int Ways = 4;

public:
  explicit Matcher(const ShapeMatchJob& job)
    : Job(job)
    , Size(job.Size)
    , Pitch(job.Size + TileRows / 2) // A power of two would send a column to one cache set.
    , Kernel(hwy::AllocateAligned<float>(this->Size * this->Pitch))
  {
  }

  ShapeMatchResult Solve(const ShapeMatch& match)
  {
    const float* first = this->Job.Shapes + this->Size * ShapeValues * match.First;
    this->Second = this->Job.Shapes + this->Size * ShapeValues * match.Second;
    const float* a = first + this->Size * ShapeVectors;
    const float* b = this->Second + this->Size * ShapeVectors;
    double* g = this->Job.Potentials + this->Size * match.Slot;
    this->Turn(first, match.Rotation);
    this->FillKernel(g);

    std::fill_n(this->Columns, this->Size, 1.0F);
    this->SumRows(b);
    this->Scale(this->Rows, false);
    for (int iteration = 1;; ++iteration)
    {
      this->SumColumns(a);
      const bool done =
        iteration >= this->Job.MaximumIterations || this->MarginalError(b) <= this->Job.Tolerance;
      this->Scale(this->Columns, !done);
      this->SumRows(b);
      this->Scale(this->Rows, !done);
      if (done)
      {
        break;
      }
    }

    ShapeMatchResult result{};
    for (int i = 0; i < this->Size; ++i)
    {
      g[i] += this->Job.Epsilon * std::log(this->Columns[i]);
      result.Value +=
        b[i] * g[i] + a[i] * (this->Base[i] + this->Job.Epsilon * std::log(this->Rows[i]));
    }
    this->SumMoments(a, b, result.Cross);
    return result;
  }

private:
  HWY_INLINE void LoadColumn(int j, V (&q)[ShapeVectors]) const
  {
    for (int k = 0; k < ShapeVectors; ++k)
    {
      q[k] = Load(this->Second + k * this->Size + j);
    }
  }

  HWY_INLINE void LoadRow(int i, V (&p)[ShapeVectors]) const
  {
    for (int k = 0; k < ShapeVectors; ++k)
    {
      p[k] = Broadcast(this->Turned[k][i]);
    }
  }

  void Turn(const float* shape, const float (&rotation)[9])
  {
    for (int k = 0; k < ShapeVectors; ++k)
    {
      const float* from = shape + std::ptrdiff_t{ k } / 3 * 3 * this->Size;
      const float* row = rotation + std::ptrdiff_t{ 3 } * (k % 3);
      for (int i = 0; i < this->Size; ++i)
      {
        this->Turned[k][i] =
          row[0] * from[i] + row[1] * from[this->Size + i] + row[2] * from[2 * this->Size + i];
      }
    }
  }

  /// Each row's largest entry is 1; Base holds the potential that makes it so.
  void FillKernel(const double* g)
  {
    const auto rate = static_cast<float>(Log2E / this->Job.Epsilon);
    V p[ShapeVectors];
    V q[ShapeVectors];
    std::copy_n(g, this->Size, this->Sums);
    for (int j = 0; j < this->Size; j += Step)
    {
      this->LoadColumn(j, q);
      Store(Mul(Sub(Load(this->Sums + j), FeatureProduct(q, q)), Broadcast(rate)), this->Sums + j);
    }
    for (int i = 0; i < this->Size; ++i)
    {
      float* row = this->Kernel.get() + i * this->Pitch;
      this->LoadRow(i, p);
      V tops = Splat<V>(-1e30);
      for (int j = 0; j < this->Size; j += Step)
      {
        this->LoadColumn(j, q);
        const V bits = MulAdd(FeatureProduct(p, q), Broadcast(2 * rate), Load(this->Sums + j));
        tops = Max(tops, bits);
        Store(bits, row + j);
      }
      const float top = Largest(tops);
      this->Base[i] = hn::GetLane(FeatureProduct(p, p)) - top / rate;
      for (int j = 0; j < this->Size; j += Step)
      {
        Store(KernelEntry(Sub(Load(row + j), Broadcast(top))), row + j);
      }
    }
  }

  void Weigh(const float* scalings, const float* weights)
  {
    for (int j = 0; j < this->Size; j += Step)
    {
      Store(Mul(Load(scalings + j), Load(weights + j)), this->Weighed + j);
    }
  }

  void SumRows(const float* b)
  {
    this->Weigh(this->Columns, b);
    for (int i = 0; i < this->Size; i += Ways)
    {
      const float* rows = this->Kernel.get() + i * this->Pitch;
      V sums[Ways] = { Splat<V>(0), Splat<V>(0), Splat<V>(0), Splat<V>(0) };
      for (int j = 0; j < this->Size; j += Step)
      {
        for (int way = 0; way < Ways; ++way)
        {
          sums[way] =
            MulAdd(Load(rows + way * this->Pitch + j), Load(this->Weighed + j), sums[way]);
        }
      }
      for (int way = 0; way < Ways; ++way)
      {
        this->Sums[i + way] = Total(sums[way]);
      }
    }
  }

  void SumColumns(const float* a)
  {
    this->Weigh(this->Rows, a);
    for (std::ptrdiff_t j = 0; j < this->Size; j += std::ptrdiff_t{ Ways } * Step)
    {
      V sums[Ways] = { Splat<V>(0), Splat<V>(0), Splat<V>(0), Splat<V>(0) };
      for (int i = 0; i < this->Size; ++i)
      {
        const float* row = this->Kernel.get() + i * this->Pitch + j;
        for (std::ptrdiff_t way = 0; way < Ways; ++way)
        {
          sums[way] = MulAdd(Load(row + way * Step), Broadcast(this->Weighed[i]), sums[way]);
        }
      }
      for (std::ptrdiff_t way = 0; way < Ways; ++way)
      {
        Store(sums[way], this->Sums + j + way * Step);
      }
    }
  }

  float MarginalError(const float* b) const
  {
    V total = Splat<V>(0);
    for (int j = 0; j < this->Size; j += Step)
    {
      const V gap = MulAdd(Load(this->Columns + j), Load(this->Sums + j), Splat<V>(-1));
      total = MulAdd(Load(b + j), hn::Abs(gap), total);
    }
    return Total(total);
  }

  void Scale(float* scalings, bool relax) const
  {
    for (int j = 0; j < this->Size; j += Step)
    {
      const V sum = Load(this->Sums + j);
      Store(relax ? OverRelax(Load(scalings + j), sum) : Div(Splat<V>(1), sum), scalings + j);
    }
  }

  void SumMoments(const float* a, const float* b, double (&cross)[9])
  {
    this->Weigh(this->Rows, a);
    V totals[9];
    std::fill_n(totals, 9, Splat<V>(0));
    for (int j = 0; j < this->Size; j += Step)
    {
      V p[ShapeVectors];
      V q[ShapeVectors];
      V sums[ShapeVectors];
      std::fill_n(sums, ShapeVectors, Splat<V>(0));
      this->LoadColumn(j, q);
      for (int i = 0; i < this->Size; ++i)
      {
        this->LoadRow(i, p);
        const V mass =
          Mul(Load(this->Kernel.get() + i * this->Pitch + j), Broadcast(this->Weighed[i]));
        const V turning = Mul(mass, NormalProduct(p, q));
        for (int k = 0; k < ShapeVectors; ++k)
        {
          sums[k] = MulAdd(k < 6 ? mass : turning, p[k], sums[k]);
        }
      }
      const V scaling = Mul(Load(this->Columns + j), Load(b + j));
      for (int k = 0; k < ShapeVectors; ++k)
      {
        const V sum = Mul(sums[k], k < 6 ? scaling : Add(scaling, scaling));
        for (int d = 0; d < 3; ++d)
        {
          totals[k % 3 * 3 + d] = MulAdd(sum, q[k / 3 * 3 + d], totals[k % 3 * 3 + d]);
        }
      }
    }
    for (int k = 0; k < 9; ++k)
    {
      cross[k] = Total(totals[k]);
    }
  }

  const ShapeMatchJob Job;
  const std::ptrdiff_t Size;
  const std::ptrdiff_t Pitch;
  const hwy::AlignedFreeUniquePtr<float[]> Kernel;
  const float* Second = nullptr;
  alignas(64) float Turned[ShapeVectors][ShapeCapacity];
  alignas(64) float Base[ShapeCapacity];
  alignas(64) float Rows[ShapeCapacity];
  alignas(64) float Columns[ShapeCapacity];
  alignas(64) float Weighed[ShapeCapacity];
  alignas(64) float Sums[ShapeCapacity];
};

void MatchSome(const ShapeMatchJob& job, Span matches)
{
  Matcher matcher(job);
  for (int k = matches.Begin; k < matches.End; ++k)
  {
    if (job.Matches[k].Slot >= 0)
    {
      job.Results[k] = matcher.Solve(job.Matches[k]);
    }
  }
}
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace monge::cpu
{
HWY_EXPORT(MatchSome);

void MatchShapes(const ShapeMatchJob& job, Span matches)
{
  HWY_DYNAMIC_DISPATCH(MatchSome)(job, matches);
}
}
#endif
