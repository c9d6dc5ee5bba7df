// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/SearchHalo.h"

#include "Compute/HostAccess.h"
#include "Spatial/NeighborSearch.h"

namespace monge
{
namespace
{
constexpr std::size_t SamplesPerRank = 2048;
/// A box of rows is halved while it keeps more of the sample's points than this, up to so many
/// boxes.
constexpr int FewPoints = 24;
constexpr std::size_t MostBoxes = 1 << 12;
/// In items. They are taken by whole nodes of up to this size.
constexpr int SmallestNode = 64;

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

  /// How many points it keeps of a tree that has one in each leaf, until they are too `many`.
  int Count(const std::vector<TreeNode>& nodes, int index, int many) const
  {
    const TreeNode& node = nodes[index];
    if (many <= 0 || !this->Keeps(node, 0))
    {
      return 0;
    }
    const int first = node.Left != 0 ? this->Count(nodes, node.Left, many) : 1;
    return first + (node.Left != 0 ? this->Count(nodes, node.Left + 1, many - first) : 0);
  }
};

/// The items that one rank's queries keep.
class Selection
{
public:
  explicit Selection(const OfferedTree& tree)
    : Tree(tree)
    , IsTaken(tree.Nodes.size())
  {
  }

  /// Returns whether all under the node have been taken.
  bool Add(const Query& query, int index = 0)
  {
    const TreeNode& node = this->Tree.Nodes[index];
    if (this->IsTaken[index] || !query.Keeps(node, this->Tree.Slack))
    {
      return this->IsTaken[index];
    }
    if (node.Range.Size() > SmallestNode && node.Left != 0)
    {
      const bool left = this->Add(query, node.Left);
      return this->IsTaken[index] = this->Add(query, node.Left + 1) && left;
    }
    for (int i = node.Range.Begin; i < node.Range.End; ++i)
    {
      this->Items.push_back(this->Tree.Numbers.empty() ? i : this->Tree.Numbers[i]);
    }
    return this->IsTaken[index] = true;
  }

  std::vector<int> Items;

private:
  const OfferedTree& Tree;
  std::vector<bool> IsTaken;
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
      if (waiting.size() > 2 * MostBoxes || node.Range.Size() == 1 ||
        query.Count(this->SampleNodes, 0, FewPoints) < FewPoints)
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

  for (int rank = 0; rank < ranks.Size; ++rank)
  {
    Selection selection(items);
    for (std::size_t k = asking.FirstArrival(rank); k < asking.FirstArrival(rank + 1); ++k)
    {
      host.Poll();
      selection.Add(asked[k]);
    }
    lists[rank] = std::move(selection.Items);
  }
  return { ranks, lists };
}
}
