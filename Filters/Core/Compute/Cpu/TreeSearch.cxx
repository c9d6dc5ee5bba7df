// SPDX-License-Identifier: BSD-3-Clause
// Searches of a tree by a whole tile of rows at once. A node is opened if any row could gain by it,
// so the tests are per row, and as tight for clouds that lie apart as for those that overlap.

#include "Compute/Cpu/Reductions.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Compute/Cpu/TreeSearch.cxx"
#include <hwy/foreach_target.h>

#include "Compute/Cpu/BlockProduct-inl.h"

HWY_BEFORE_NAMESPACE();
namespace monge::cpu::HWY_NAMESPACE
{
using V = Vec<double>;
constexpr int Lanes = Width<double>;
/// Vectors in flight: enough to hide latency, and few enough for the registers.
constexpr int Ways = HWY_MIN(TileRows / Lanes, Lanes >= 8 ? 4 : 2);

/// Depth first. search.Helps(node) says if some row may gain by a node, and of two children the one
/// with the larger search.Promise(node) goes first. Nodes of up to Search::LeafSize points are
/// leaves.
template <class Search>
HWY_INLINE void Walk(const TreeNode* nodes, Search& search)
{
  int stack[TreeDepth];
  int size = 0;
  for (int node = 0;;)
  {
    const int left = nodes[node].Left;
    if (left == 0 || nodes[node].Range.Size() <= Search::LeafSize)
    {
      search.Scan(node);
    }
    else
    {
      const bool useLeft = search.Helps(left);
      const bool useRight = search.Helps(left + 1);
      if (useLeft && useRight)
      {
        const int second = search.Promise(left) >= search.Promise(left + 1) ? 1 : 0;
        stack[size++] = left + second;
        node = left + 1 - second;
        continue;
      }
      if (useLeft || useRight)
      {
        node = useLeft ? left : left + 1;
        continue;
      }
    }
    do
    {
      if (size == 0)
      {
        return;
      }
      node = stack[--size];
    } while (!search.Helps(node));
  }
}

template <int Dimension>
class NearestSearch
{
public:
  static constexpr int LeafSize = 0;

  explicit NearestSearch(const NearestJob& job)
    : Job(job)
  {
  }

  void Run(Span rows)
  {
    for (int d = 0; d < Dimension; ++d)
    {
      LoadRows(this->Job.Rows.Axis(d), rows, this->X[d]);
    }
    std::fill_n(this->Best, TileRows, HUGE_VAL);
    std::fill_n(this->Index, TileRows, 0.0);
    Walk(this->Job.Nodes, *this);
    for (int i = 0; i < rows.Size(); ++i)
    {
      this->Job.Indices[rows.Begin + i] = static_cast<int>(this->Index[i]);
      this->Job.SquaredDistances[rows.Begin + i] = this->Best[i];
    }
  }

  HWY_INLINE bool Helps(int node)
  {
    V gain = Splat<V>(0);
    for (int i = 0; i < TileRows; i += Lanes)
    {
      gain = Max(gain, Sub(Load(this->Best + i), this->ToBox(node, i)));
    }
    return AnyLess(Splat<V>(0), gain);
  }

  HWY_INLINE double Promise(int node) { return -hn::GetLane(this->ToBox(node, TileRows / 2)); }

  HWY_INLINE void Scan(int node)
  {
    const Span columns = this->Job.Nodes[node].Range;
    // The rows of a vector are neighbours, so most leaves concern only some of the vectors.
    for (int i = 0; i < TileRows; i += Lanes)
    {
      V best = Load(this->Best + i);
      if (!AnyLess(this->ToBox(node, i), best))
      {
        continue;
      }
      V index = Load(this->Index + i);
      V column = Splat<V>(columns.Begin);
      for (int j = columns.Begin; j < columns.End; ++j)
      {
        V square = Splat<V>(0);
        for (int d = 0; d < Dimension; ++d)
        {
          square =
            AddSquaredGap(Load(this->X[d] + i), Broadcast(this->Job.Columns.Axis(d)[j]), square);
        }
        index = hn::IfThenElse(hn::Lt(square, best), column, index);
        best = Min(best, square);
        column = Add(column, Splat<V>(1));
      }
      Store(best, this->Best + i);
      Store(index, this->Index + i);
    }
  }

private:
  HWY_INLINE V ToBox(int node, int first)
  {
    const TreeNode& box = this->Job.Nodes[node];
    V square = Splat<V>(0);
    for (int d = 0; d < Dimension; ++d)
    {
      square = AddSquaredGapToBox(
        Load(this->X[d] + first), Broadcast(box.Low[d]), Broadcast(box.High[d]), square);
    }
    return square;
  }

  alignas(64) double Best[TileRows];
  alignas(64) double Index[TileRows];
  alignas(64) double X[Dimension][TileRows];
  const NearestJob& Job;
};

/// Above three dimensions, a whole stripe walks the tree. A product in float rules out most of a
/// leaf's columns, and the distances to the rest are taken directly, so the result is exact.
class ProductSearch
{
public:
  using Block = BlockProduct<float>;
  static constexpr int LeafSize = Block::LargestBatch;

  ProductSearch(const NearestJob& job, Span rows)
    : Product(job.Rows, rows, job.Columns, 1)
    , Job(job)
    , Rows(rows)
  {
  }

  void Run()
  {
    std::fill_n(this->Best, RowStripe, HUGE_VAL);
    std::fill_n(this->Index, RowStripe, 0);
    Walk(this->Job.Nodes, *this);
    std::copy_n(this->Index, this->Rows.Size(), this->Job.Indices + this->Rows.Begin);
    std::copy_n(this->Best, this->Rows.Size(), this->Job.SquaredDistances + this->Rows.Begin);
  }

  bool Helps(int node)
  {
    for (int tile = 0; tile < this->Product.Tiles; ++tile)
    {
      if (this->HelpsTile(node, tile))
      {
        return true;
      }
    }
    return false;
  }

  double Promise(int node) { return -hn::GetLane(this->ToBox(node, this->Product.Tiles / 2, 0)); }

  void Scan(int node)
  {
    const Span columns = this->Job.Nodes[node].Range;
    for (int first = columns.Begin; first < columns.End; first += this->Product.Batch)
    {
      Block& block = this->Product;
      block.StageForDistances({ first, std::min(first + block.Batch, columns.End) });
      for (int j = 0; j < block.Count; ++j)
      {
        this->Slack[j] = static_cast<float>(2 * block.Rounding()) * block.ColumnTerms[j];
      }
      for (int tile = 0; tile < block.Tiles; ++tile)
      {
        if (this->HelpsTile(node, tile))
        {
          this->ScanTile(tile);
        }
      }
    }
  }

private:
  HWY_INLINE V ToBox(int node, int tile, int first)
  {
    const TreeNode& box = this->Job.Nodes[node];
    V square = Splat<V>(0);
    for (int d = 0; d < TreeAxes; ++d)
    {
      square = AddSquaredGapToBox(Load(this->Product.X[tile * this->Product.Axes + d] + first),
        Broadcast(box.Low[d]), Broadcast(box.High[d]), square);
    }
    return square;
  }

  HWY_INLINE bool HelpsTile(int node, int tile)
  {
    const int first = tile * TileRows;
    V gain = Splat<V>(0);
    for (int i = 0; i < TileRows; i += Lanes)
    {
      gain = Max(gain, Sub(Load(this->Best + first + i), this->ToBox(node, tile, i)));
    }
    return AnyLess(Splat<V>(0), gain);
  }

  void ScanTile(int tile)
  {
    Block& block = this->Product;
    block.Multiply(tile);
    double* best = this->Best + std::ptrdiff_t{ tile } * TileRows;
    int* index = this->Index + std::ptrdiff_t{ tile } * TileRows;
    // A column can be the nearest only if its term is under those of the batch and the best so far.
    alignas(64) float ceilings[TileRows];
    for (int i = 0; i < TileRows; i += Block::Lanes)
    {
      Block::V least[2] = { Splat<Block::V>(HUGE_VAL), Splat<Block::V>(HUGE_VAL) };
      for (int j = 0; j < block.Count; ++j)
      {
        least[0] = Min(least[0], Add(Load(block.Terms[j] + i), Broadcast(this->Slack[j])));
        std::swap(least[0], least[1]);
      }
      Store(Min(least[0], least[1]), ceilings + i);
    }
    for (int i = 0; i < TileRows; ++i)
    {
      const double square = block.RowSquares[tile][i];
      const double ceiling = std::min<double>(best[i] - square, ceilings[i]);
      ceilings[i] = square < 1 / Underflow
        ? static_cast<float>(ceiling + 4 * block.Rounding() * square + Underflow)
        : HUGE_VALF;
    }
    for (int j = 0; j < block.Count; ++j)
    {
      const Block::V slack = Broadcast(this->Slack[j]);
      if (!Block::AnyRow([&](int i) HWY_ATTR
            { return hn::Not(hn::Gt(Sub(Load(block.Terms[j] + i), slack), Load(ceilings + i))); }))
      {
        continue;
      }
      alignas(64) double squares[TileRows];
      block.DirectSquares(tile, j, squares);
      const int column = block.First + j;
      for (int i = 0; i < TileRows; ++i)
      {
        index[i] = squares[i] < best[i] ? column : index[i];
        best[i] = std::min(best[i], squares[i]);
      }
    }
  }

  Block Product;
  alignas(64) double Best[RowStripe];
  alignas(64) int Index[RowStripe];
  alignas(64) float Slack[Block::LargestBatch]; ///< Each column's share of its terms' rounding.
  const NearestJob& Job;
  Span Rows;
};

/// Scores are doubled, as 2 height - |x - y|^2, which saves a product per pair.
template <int Dimension>
class PairSearch
{
public:
  static constexpr int LeafSize = 0;

  explicit PairSearch(const SelectJob& job)
    : Job(job)
  {
  }

  void Run(int tile)
  {
    const Span rows = this->Job.RowsOf(tile);
    SpanWriter spans = this->Job.Open(tile);
    if (!this->Job.Own.Has(rows.Begin))
    {
      return this->Job.Close(tile, spans);
    }
    for (int d = 0; d < this->Axes(); ++d)
    {
      LoadRows(this->Job.Rows.Axis(d), rows, this->X[d]);
    }
    std::fill_n(this->Floor, TileRows, -HUGE_VAL);
    for (int i = 0; this->Job.Rivals != nullptr && i < TileRows; ++i)
    {
      const double rival = this->Job.Rivals[std::min(rows.Begin + i, rows.End - 1)];
      this->Floor[i] = -2 * (rival + this->Job.Depth);
    }
    this->Seen.clear();
    Walk(this->Job.Nodes, *this);

    // The floors have risen since the first leaves were scanned.
    this->Kept.clear();
    for (const Leaf& leaf : this->Seen)
    {
      V gain = Splat<V>(-HUGE_VAL);
      for (int i = 0; i < TileRows; i += Lanes)
      {
        gain = Max(gain, Sub(Load(leaf.Best + i), Load(this->Floor + i)));
      }
      if (Largest(gain) >= 0)
      {
        this->Kept.push_back(leaf.Columns);
      }
    }
    std::sort(this->Kept.begin(), this->Kept.end(),
      [](const Span& a, const Span& b) { return a.Begin < b.Begin; });
    for (const Span leaf : this->Kept)
    {
      spans.Add(leaf);
    }
    this->Job.Close(tile, spans);
  }

  HWY_INLINE bool Helps(int node)
  {
    V gain = Splat<V>(0);
    for (int i = 0; i < TileRows; i += Lanes)
    {
      gain = Max(gain, Sub(this->Ceiling(node, i), Load(this->Floor + i)));
    }
    return AnyLess(Splat<V>(0), gain);
  }

  HWY_INLINE double Promise(int node) { return hn::GetLane(this->Ceiling(node, TileRows / 2)); }

  HWY_INLINE void Scan(int node)
  {
    Leaf& leaf = this->Seen.emplace_back();
    const Span columns = this->Job.Nodes[node].Range;
    leaf.Columns = columns;
    for (int first = 0; first < TileRows; first += Ways * Lanes)
    {
      V least[Ways];
      for (V& v : least)
      {
        v = Splat<V>(HUGE_VAL);
      }
      for (int j = columns.Begin; j < columns.End; ++j)
      {
        const V start = Broadcast(-2 * this->Job.Heights[j]);
        for (int k = 0; k < Ways; ++k)
        {
          V cost = start;
          for (int d = 0; d < this->Axes(); ++d)
          {
            cost = AddSquaredGap(
              Load(this->X[d] + first + k * Lanes), Broadcast(this->Job.Columns.Axis(d)[j]), cost);
          }
          least[k] = Min(least[k], cost);
        }
      }
      for (int k = 0; k < Ways; ++k)
      {
        double* floor = this->Floor + first + std::ptrdiff_t{ k } * Lanes;
        const V best = Neg(least[k]);
        Store(best, leaf.Best + first + k * Lanes);
        Store(Max(Load(floor), Sub(best, Splat<V>(2 * this->Job.Depth))), floor);
      }
    }
  }

private:
  struct Leaf
  {
    double Best[TileRows];
    Span Columns;
  };

  HWY_INLINE int Axes() const { return Dimension > 0 ? Dimension : this->Job.Rows.Dimension; }

  /// The best score under the node's bound: it lies where x + slope is nearest to the box.
  HWY_INLINE V Ceiling(int node, int first)
  {
    const TreeNode& box = this->Job.Nodes[node];
    const AffineBound& bound = this->Job.Bounds[node];
    V height = Broadcast(bound.Offset);
    V square = Splat<V>(0);
    for (int d = 0; d < (Dimension > 0 ? Dimension : TreeAxes); ++d)
    {
      const V x = Load(this->X[d] + first);
      const V slope = Broadcast(bound.Slope[d]);
      const V y = Min(Max(Add(x, slope), Broadcast(box.Low[d])), Broadcast(box.High[d]));
      height = MulAdd(slope, y, height);
      square = AddSquaredGap(x, y, square);
    }
    return hn::MulSub(height, Splat<V>(2), square);
  }

  alignas(64) double Floor[TileRows]; ///< Each row's best score so far, less the depth.
  const SelectJob& Job;
  PerAxis<double, Dimension, TileRows> X{ this->Axes() };
  std::vector<Leaf> Seen;
  std::vector<Span> Kept;
};

void NearestRows(const NearestJob& job, Span rows)
{
  WithDimension(job.Rows.Dimension,
    [&](auto dimension) HWY_ATTR
    {
      if constexpr (decltype(dimension)::value == 0)
      {
        ProductSearch(job, rows).Run();
      }
      else
      {
        NearestSearch<decltype(dimension)::value> search(job);
        for (int begin = rows.Begin; begin < rows.End; begin += TileRows)
        {
          search.Run({ begin, std::min(begin + TileRows, rows.End) });
        }
      }
    });
}

void SelectRows(const SelectJob& job, Span tiles)
{
  WithDimension(job.Rows.Dimension,
    [&](auto dimension) HWY_ATTR
    {
      PairSearch<decltype(dimension)::value> search(job);
      for (int tile = tiles.Begin; tile < tiles.End; ++tile)
      {
        search.Run(tile);
      }
    });
}

void FitNodeBounds(const SelectJob& job, Span nodes)
{
  const int axes = std::min(job.Columns.Dimension, TreeAxes);
  for (int node = nodes.Begin; node < nodes.End; ++node)
  {
    const Span range = job.Nodes[node].Range;
    AffineBound& bound = job.Bounds[node];
    V highest = Splat<V>(-HUGE_VAL);
    int j = range.Begin;
    for (; j + Lanes <= range.End; j += Lanes)
    {
      V offset = Load(job.Heights + j);
      for (int d = 0; d < axes; ++d)
      {
        offset = hn::NegMulAdd(Broadcast(bound.Slope[d]), Load(job.Columns.Axis(d) + j), offset);
      }
      highest = Max(highest, offset);
    }
    bound.Offset = Largest(highest);
    for (; j < range.End; ++j)
    {
      double offset = job.Heights[j];
      for (int d = 0; d < axes; ++d)
      {
        offset -= bound.Slope[d] * job.Columns.Axis(d)[j];
      }
      bound.Offset = std::max(bound.Offset, offset);
    }
  }
}
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace monge::cpu
{
HWY_EXPORT(NearestRows);
HWY_EXPORT(SelectRows);
HWY_EXPORT(FitNodeBounds);

void Nearest(const NearestJob& job, Span rows)
{
  HWY_DYNAMIC_DISPATCH(NearestRows)(job, rows);
}

void Select(const SelectJob& job, Span tiles)
{
  HWY_DYNAMIC_DISPATCH(SelectRows)(job, tiles);
}

void FitBounds(const SelectJob& job, Span nodes)
{
  HWY_DYNAMIC_DISPATCH(FitNodeBounds)(job, nodes);
}
}
#endif
