// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/RankBoxes.h"

#include "Compute/Step.h"
#include "Parallel/Pooling.h"

namespace monge
{
namespace
{
/// So many rows are compared with the other ranks' boxes as one, or tell where the rows lie.
constexpr int RunLength = 256;
/// In diagonals of a box. A scan lies a little off a flat part.
constexpr double Surroundings = 0.02;

double SquaredGap(const RowsView& rows, int i, const TreeNode& box)
{
  double square = 0;
  for (int d = 0; d < rows.Dimension; ++d)
  {
    square += Square(rows.At(i, d) - std::clamp(rows.At(i, d), box.Low[d], box.High[d]));
  }
  return square;
}
}

RowsView RowsView::ByAxis(const PointsView& points)
{
  return { points.Values, points.Count, points.Dimension,
    { 1, static_cast<std::size_t>(points.Count) } };
}

RowsView RowsView::ByPoint(const Points& points)
{
  return { points[0], static_cast<int>(points.Size()), points.Dimension,
    { static_cast<std::size_t>(points.Dimension), 1 } };
}

RankBoxes::RankBoxes(Communicator& ranks, const TreeNode& own)
  : Whole(own)
  , Own(own)
  , Others(OfEach(&ranks, own))
{
  this->Others.erase(this->Others.begin() + ranks.Rank);
  std::erase_if(this->Others, [](const TreeNode& box) { return box.Range.Size() == 0; });
  for (const TreeNode& box : this->Others)
  {
    this->Whole = this->Whole.Range.Size() > 0 ? this->Whole : box;
    for (int d = 0; d < TreeAxes; ++d)
    {
      this->Whole.Low[d] = std::min(this->Whole.Low[d], box.Low[d]);
      this->Whole.High[d] = std::max(this->Whole.High[d], box.High[d]);
    }
  }
}

bool RankBoxes::AreMostlyAtHome(const RowsView& rows) const
{
  const double near =
    Square(Surroundings) * SquaredDistance(this->Own.Low, this->Own.High, TreeAxes);
  int excess = 0;
  for (int i = 0; i<rows.Count&& this->Own.Range.Size()> 0; i += 1 + rows.Count / RunLength)
  {
    excess += SquaredGap(rows, i, this->Own) <= near ? 1 : -1;
  }
  return excess > 0;
}

std::vector<int> RankBoxes::Unsettled(
  const RowsView& rows, const std::vector<double>& squares) const
{
  std::vector<int> unsettled;
  std::vector<const TreeNode*> near;
  for (int first = 0; first < rows.Count; first += RunLength)
  {
    const int end = std::min(first + RunLength, rows.Count);
    double radius = std::sqrt(*std::max_element(&squares[first], squares.data() + end));
    for (int d = 0; d < rows.Dimension; ++d)
    {
      Totals range;
      for (int i = first; i < end; ++i)
      {
        range.Bound(rows.At(i, d));
      }
      radius += range.High - range.Low;
    }
    near.clear();
    for (const TreeNode& box : this->Others)
    {
      near.insert(near.end(), SquaredGap(rows, first, box) <= Square(2 * radius) ? 1 : 0, &box);
    }
    for (int i = first; i < end && !near.empty(); ++i)
    {
      if (std::ranges::any_of(
            near, [&](auto* box) { return SquaredGap(rows, i, *box) <= squares[i]; }))
      {
        unsettled.push_back(i);
      }
    }
  }
  return unsettled;
}
}
