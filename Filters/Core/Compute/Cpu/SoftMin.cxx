// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/Cpu/Reductions.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Compute/Cpu/SoftMin.cxx"
#include <hwy/foreach_target.h>

#include "Compute/Cpu/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace monge::cpu::HWY_NAMESPACE
{
/// The soft-minimum of one tile at a time. Rows lie across the lanes, and columns are broadcast.
/// A batch of columns takes two passes: the exponents and their maximum, then the exponentials.
template <class Real, int Dimension>
class SoftMinWorker
{
public:
  explicit SoftMinWorker(const SoftMinJob& job)
    : Job(job)
    , Rate(Log2E / job.Epsilon)
  {
  }

  void Reduce(const RowTile& tile)
  {
    this->Rows = tile.Rows;
    std::fill_n(this->Peak, TileRows, -HUGE_VAL);
    std::fill_n(this->Sum, TileRows, 0.0);
    for (int d = 0; d < Dimension; ++d)
    {
      const double* axis = this->Job.Rows.Axis(d);
      const double center = Single ? axis[Anchor(tile.Rows)] : 0;
      this->RowCenter[d] = center;
      LoadRows(axis, tile.Rows, this->X[d]);
      for (int i = 0; i < TileRows; ++i)
      {
        this->X[d][i] -= center;
        this->U[d][i] = static_cast<Real>(this->X[d][i]);
        this->Moment[d][i] = 0;
      }
    }
    ForBatches<Batch>(this->Job.Pairs, tile, *this);

    for (int i = 0; i < tile.Rows.Size(); ++i)
    {
      const std::size_t row = tile.Rows.Begin + i;
      this->Job.Values[row] = -(this->Peak[i] + std::log2(this->Sum[i])) / this->Rate;
      for (int d = 0; this->Job.Vectors != nullptr && d < Dimension; ++d)
      {
        this->Job.Vectors[row + static_cast<std::size_t>(d) * this->Job.Rows.Count] =
          this->Moment[d][i] / this->Sum[i];
      }
    }
  }

  HWY_INLINE void Stage(Span columns, int position)
  {
    Copy(this->Job.Heights + columns.Begin, columns.Size(), this->Height + position);
    for (int d = 0; d < Dimension; ++d)
    {
      Copy(this->Job.Columns.Axis(d) + columns.Begin, columns.Size(), this->Y[d] + position);
    }
  }

  void Consume(int count)
  {
    this->SplitExponents(count);
    for (int first = 0; first < this->Rows.Size(); first += Group)
    {
      this->TakeExponents(first, count);
      if (this->RaisePeaks(first))
      {
        if (this->Job.Vectors == nullptr)
        {
          this->SumTerms<false>(first, count);
        }
        else
        {
          this->SumTerms<true>(first, count);
          this->SumMoments(first, count);
        }
      }
    }
  }

private:
  using V = Vec<Real>;
  using Wide = Vec<double>;
  static constexpr bool Single = std::is_same_v<Real, float>;
  static constexpr int Batch = 128;
  static constexpr int Lanes = Width<Real>;
  static constexpr int Group = 2 * Lanes;
  /// A batch this many bits under the peak adds nothing, even if a billion columns are like it.
  static constexpr double Negligible = Single ? 54 : 83;

  /// Spans are too short to pay for a call to memcpy.
  static HWY_INLINE void Copy(const double* from, int count, double* to)
  {
    int j = 0;
    for (; j + Width<double> <= count; j += Width<double>)
    {
      Store(Load(from + j), to + j);
    }
    for (; j < count; ++j)
    {
      to[j] = from[j];
    }
  }

  /// Fills the columns' terms B, their offsets W and the rows' terms (see Staging.h).
  HWY_INLINE void SplitExponents(int count)
  {
    const double rate = this->Rate;
    const int padded = (count + Group - 1) / Group * Group;
    std::fill(this->Height + count, this->Height + padded, this->Height[0]);
    std::fill_n(this->RowTerm, TileRows, 0.0);
    for (int d = 0; d < Dimension; ++d)
    {
      std::fill(this->Y[d] + count, this->Y[d] + padded, this->Y[d][0]);
    }

    Wide highest = Splat<Wide>(-HUGE_VAL);
    for (int j = 0; Single && j < padded; j += Width<double>)
    {
      Wide square = Splat<Wide>(0);
      for (int d = 0; d < Dimension; ++d)
      {
        square = AddSquaredGap(Load(this->Y[d] + j), Broadcast(this->RowCenter[d]), square);
      }
      const Wide height = MulAdd(square, Splat<Wide>(-0.5), Load(this->Height + j));
      Store(height, this->Height + j);
      highest = Max(highest, height);
    }
    const double top = Single ? Largest(highest) : 0;
    for (int j = 0; j < padded; ++j)
    {
      this->B[j] = static_cast<Real>(rate * (this->Height[j] - top));
    }

    for (int d = 0; d < Dimension; ++d)
    {
      const double* HWY_RESTRICT y = this->Y[d];
      const double* HWY_RESTRICT x = this->X[d];
      Real* HWY_RESTRICT w = this->W[d];
      const double center = Single ? y[count / 2] : 0;
      const double gap = center - this->RowCenter[d];
      this->CenterGap[d] = gap;
      for (int j = 0; j < padded; ++j)
      {
        w[j] = static_cast<Real>(Single ? rate * (y[j] - center) : y[j]);
      }
      for (int i = 0; Single && i < TileRows; ++i)
      {
        this->RowTerm[i] += x[i] * (gap - x[i] / 2);
      }
    }
    for (double& term : this->RowTerm)
    {
      term = rate * (term + top);
    }
  }

  HWY_INLINE void TakeExponents(int first, int count)
  {
    const V rate = Splat<V>(-this->Rate / 2);
    // Local copies stay in registers; the compiler cannot tell that the stores leave U alone.
    V u[2][Dimension];
    for (int d = 0; d < Dimension; ++d)
    {
      u[0][d] = Load(this->U[d] + first);
      u[1][d] = Load(this->U[d] + first + Lanes);
    }
    V high0 = Splat<V>(-HUGE_VAL);
    V high1 = high0;
    for (int j = 0; j < count; ++j)
    {
      V e0 = Broadcast(this->B[j]);
      V e1 = e0;
      for (int d = 0; d < Dimension; ++d)
      {
        const V w = Broadcast(this->W[d][j]);
        e0 = AddExponent<Single>(u[0][d], w, rate, e0);
        e1 = AddExponent<Single>(u[1][d], w, rate, e1);
      }
      Store(e0, this->Terms[j]);
      Store(e1, this->Terms[j] + Lanes);
      high0 = Max(high0, e0);
      high1 = Max(high1, e1);
    }
    Store(high0, this->Shift);
    Store(high1, this->Shift + Lanes);
  }

  /// Rescales the totals to the highest exponent so far. False if the batch can be skipped.
  HWY_INLINE bool RaisePeaks(int first)
  {
    alignas(64) double high[Group];
    for (int i = 0; i < Group; ++i)
    {
      high[i] = this->RowTerm[first + i] + this->Shift[i];
    }
    bool matters = false;
    for (int i = 0; i < Group; i += Width<double>)
    {
      const int row = first + i;
      const Wide old = Load(this->Peak + row);
      const Wide peak = Load(high + i);
      matters = matters || AnyLess(Sub(old, Splat<Wide>(Negligible)), peak) ||
        !AnyLess(peak, old); // Where subtracting Negligible is lost to rounding.
      if (AnyLess(old, peak))
      {
        const Wide raised = Max(old, peak);
        const Wide factor = Exp2(Sub(old, raised));
        Store(raised, this->Peak + row);
        Store(Mul(factor, Load(this->Sum + row)), this->Sum + row);
        for (int d = 0; this->Job.Vectors != nullptr && d < Dimension; ++d)
        {
          Store(Mul(factor, Load(this->Moment[d] + row)), this->Moment[d] + row);
        }
      }
    }
    for (int i = 0; i < Group; ++i)
    {
      this->Shift[i] = static_cast<Real>(this->RowTerm[first + i] - this->Peak[first + i]);
    }
    return matters;
  }

  template <bool Keep>
  HWY_INLINE void SumTerms(int first, int count)
  {
    const V shift0 = Load(this->Shift);
    const V shift1 = Load(this->Shift + Lanes);
    V sum0 = Splat<V>(0);
    V sum1 = sum0;
    for (int j = 0; j < count; ++j)
    {
      const V term0 = Exp2(Add(Load(this->Terms[j]), shift0));
      const V term1 = Exp2(Add(Load(this->Terms[j] + Lanes), shift1));
      sum0 = Add(sum0, term0);
      sum1 = Add(sum1, term1);
      if constexpr (Keep)
      {
        Store(term0, this->Terms[j]);
        Store(term1, this->Terms[j] + Lanes);
      }
    }
    Store(sum0, this->BatchSum);
    Store(sum1, this->BatchSum + Lanes);
    for (int i = 0; i < Group; ++i)
    {
      this->Sum[first + i] += this->BatchSum[i];
    }
  }

  HWY_INLINE void SumMoments(int first, int count)
  {
    for (int d = 0; d < Dimension; ++d)
    {
      const V u0 = Load(this->U[d] + first);
      const V u1 = Load(this->U[d] + first + Lanes);
      V sum0 = Splat<V>(0);
      V sum1 = sum0;
      for (int j = 0; j < count; ++j)
      {
        const V w = Broadcast(this->W[d][j]);
        sum0 = MulAdd(Load(this->Terms[j]), Single ? w : Sub(w, u0), sum0);
        sum1 = MulAdd(Load(this->Terms[j] + Lanes), Single ? w : Sub(w, u1), sum1);
      }
      alignas(64) Real sums[Group];
      Store(sum0, sums);
      Store(sum1, sums + Lanes);
      const double gap = this->CenterGap[d];
      const double unit = 1 / this->Rate;
      for (int i = 0; i < Group; ++i)
      {
        this->Moment[d][first + i] +=
          Single ? sums[i] * unit + this->BatchSum[i] * (gap - this->X[d][first + i]) : sums[i];
      }
    }
  }

  alignas(64) Real Terms[Batch][Group];
  alignas(64) double Height[Batch];
  alignas(64) Real B[Batch];
  alignas(64) double Peak[TileRows]; ///< In bits. Sum and Moment are in units of 2^Peak.
  alignas(64) double Sum[TileRows];
  alignas(64) double RowTerm[TileRows];
  alignas(64) Real Shift[Group];
  alignas(64) Real BatchSum[Group];
  alignas(64) double X[Dimension][TileRows];
  alignas(64) Real U[Dimension][TileRows];
  alignas(64) double Moment[Dimension][TileRows];
  alignas(64) double Y[Dimension][Batch];
  alignas(64) Real W[Dimension][Batch];
  const SoftMinJob& Job;
  double Rate;
  Span Rows;
  double RowCenter[Dimension];
  double CenterGap[Dimension];
};

void SoftMinTiles(const SoftMinJob& job, Span tiles)
{
  WithLowTypes(job,
    [&](auto real, auto dimension) HWY_ATTR
    {
      SoftMinWorker<decltype(real), decltype(dimension)::value> worker(job);
      for (int tile = tiles.Begin; tile < tiles.End; ++tile)
      {
        if (job.Pairs.Tiles[tile].Entries.Size() > 0)
        {
          worker.Reduce(job.Pairs.Tiles[tile]);
        }
      }
    });
}
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace monge::cpu
{
HWY_EXPORT(SoftMinTiles);

void SoftMin(const SoftMinJob& job, Span tiles)
{
  HWY_DYNAMIC_DISPATCH(SoftMinTiles)(job, tiles);
}
}
#endif
