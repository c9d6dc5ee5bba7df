// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/SearchHalo.h"

#include "Compute/HostAccess.h"
#include "Spatial/NeighborSearch.h"

#include <utility>

namespace monge
{
namespace
{
constexpr std::size_t SamplesPerRank = 2048;
/// A box of rows is halved while it keeps more of the sample's points than this, up to so many
/// boxes.
constexpr int FewPoints = 24;
constexpr std::size_t MostBoxes = 1 << 12;

/// A box of rows, with bounds on their nearest items.
struct Query
{
  double Low[TreeAxes] = {};
  double High[TreeAxes] = {};
  double Rival[TreeAxes] = {};    ///< A point on some item.
  double SquaredReach = HUGE_VAL; ///< Each row has an item within this.

  bool Keeps(const TreeNode& node, double slack) const
  {
    double gap = 0;
    double excess = 0; // Over the squared distance to the rival. It is concave along each axis.
    for (int d = 0; d < TreeAxes; ++d)
    {
      const double low = node.Low[d] - slack;
      const double high = node.High[d] + slack;
      const auto excessAt = [&](double x)
      { return Square(x - std::clamp(x, low, high)) - Square(x - this->Rival[d]); };
      gap += Square(std::max({ low - this->High[d], this->Low[d] - high, 0.0 }));
      excess += std::min(excessAt(this->Low[d]), excessAt(this->High[d]));
    }
    return node.Range.Size() > 0 && gap <= this->SquaredReach && excess <= 0;
  }

  /// Calls keep(leaf) for the leaves that it keeps, while that returns true.
  template <class Keep>
  bool Walk(const OfferedTree& tree, int index, const Keep& keep) const
  {
    const TreeNode& node = tree.Nodes[index];
    if (!this->Keeps(node, tree.Slack))
    {
      return true;
    }
    return node.Left == 0
      ? keep(index)
      : this->Walk(tree, node.Left, keep) && this->Walk(tree, node.Left + 1, keep);
  }
};

class QueryMaker
{
public:
  QueryMaker(const SearchingRows& rows, const Measure& sample)
    : Rows(rows.Rows.OnHost().View())
    , Bounds(rows.Bounds)
    , Nodes(rows.Rows.Device.Download(rows.Rows.Nodes))
    , Sample(sample.Positions)
    , Rivals(sample.Positions)
    , SampleNodes(rows.Rows.Device.Download(Cloud(rows.Rows.Device, sample, 1).Nodes))
  {
  }

  /// Large boxes come first. A leaf of the rows' tree is cut into its points.
  std::vector<Query> Run()
  {
    std::vector<Query> queries;
    std::vector<int> waiting(this->Rows.Count > 0 ? 1 : 0);
    for (std::size_t next = 0; next < waiting.size(); ++next)
    {
      const TreeNode node = this->Nodes[waiting[next]];
      const Query query = this->Around(node);
      int kept = 0;
      if (waiting.size() > 2 * MostBoxes || node.Range.Size() == 1 ||
        query.Walk({ this->SampleNodes }, 0, [&](int /*leaf*/) { return ++kept <= FewPoints; }))
      {
        queries.push_back(query);
        continue;
      }
      if (node.Left != 0)
      {
        waiting.insert(waiting.end(), { node.Left, node.Left + 1 });
      }
      for (int i = node.Range.Begin; node.Left == 0 && i < node.Range.End; ++i)
      {
        waiting.push_back(static_cast<int>(this->Nodes.size()));
        TreeNode& point = this->Nodes.emplace_back(Span{ i, i + 1 });
        for (int d = 0; d < this->Rows.Dimension; ++d)
        {
          point.Low[d] = point.High[d] = this->Rows.Axis(d)[i];
        }
      }
    }
    return queries;
  }

private:
  Query Around(const TreeNode& node) const
  {
    Query query;
    double center[TreeAxes];
    for (int d = 0; d < TreeAxes; ++d)
    {
      center[d] = ((query.Low[d] = node.Low[d]) + (query.High[d] = node.High[d])) / 2;
    }
    std::copy_n(
      this->Sample[this->Rivals.Closest(center).Index], this->Sample.Dimension, query.Rival);
    if (!this->Bounds.empty())
    {
      query.SquaredReach =
        std::ranges::max(std::span(this->Bounds).subspan(node.Range.Begin, node.Range.Size()));
    }
    return query;
  }

  PointsView Rows;
  const std::vector<double>& Bounds;
  std::vector<TreeNode> Nodes;
  const Points& Sample;
  NeighborSearch Rivals;
  std::vector<TreeNode> SampleNodes;
};
}

std::size_t HaloSampleSize(const Communicator& ranks)
{
  return SamplesPerRank * ranks.Size;
}

Route SearchHalo(
  Communicator& ranks, const SearchingRows& rows, const Measure& sample, const OfferedTree& items)
{
  Context& host = rows.Rows.Device.Host();
  const Context::Scope scope(host, Holding::Alone);
  const std::vector<Query> own = QueryMaker(rows, sample).Run();
  const std::vector<TreeNode> roots = OfEach(&ranks, items.Nodes[0]);
  std::vector<std::vector<int>> lists(ranks.Size);
  for (int rank = 0; rank < ranks.Size; ++rank)
  {
    for (int k = 0; k < std::ssize(own) && (rank != ranks.Rank || rows.WantsOwn); ++k)
    {
      if (own[k].Keeps(roots[rank], items.Slack))
      {
        lists[rank].push_back(k);
      }
    }
  }
  const Route asking(ranks, lists);
  const std::vector<Query> asked = asking.Send(own.data());

  lists.assign(ranks.Size, {});
  std::vector<int> lastTaker(items.Nodes.size(), -1); // Queries arrive rank after rank.
  for (std::size_t k = 0; k < asked.size(); ++k)
  {
    host.Poll();
    const int rank = asking.Sender(k);
    asked[k].Walk(items, 0,
      [&](int leaf)
      {
        const Span range =
          std::exchange(lastTaker[leaf], rank) != rank ? items.Nodes[leaf].Range : Span();
        for (int i = range.Begin; i < range.End; ++i)
        {
          lists[rank].push_back(items.Numbers.empty() ? i : items.Numbers[i]);
        }
        return true;
      });
  }
  return { ranks, lists };
}
}
