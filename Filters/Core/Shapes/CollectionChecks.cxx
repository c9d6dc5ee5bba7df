// SPDX-License-Identifier: BSD-3-Clause
#include "Shapes/CollectionChecks.h"

#include "Base/Error.h"
#include "Shapes/Specks.h"

namespace monge
{
namespace
{
/// A share of a shape's partners: above it, most of them would accept another pose.
constexpr double WorrisomeDoubt = 0.5;

void WarnOfDoubts(const Collection& collection, const Names& names, Report& report)
{
  Names turned;
  Names mirrored;
  Names broken;
  for (std::size_t s = 0; s < names.size(); ++s)
  {
    if (const AlignedShape& shape = collection.Shapes[s]; shape.Doubt > WorrisomeDoubt)
    {
      (shape.TurnDoubt > WorrisomeDoubt ? turned : mirrored).push_back(names[s]);
    }
    if (collection.Shapes[s].Missing > 0)
    {
      broken.push_back(names[s]);
    }
  }
  if (!broken.empty())
  {
    report.Warn(Text("A part is missing from ", ListNames(broken),
      " (see the column MissingShare). A broken shape is placed as a part of the others, but its "
      "Size and Distances are those of what is left: leave it out of their statistics."));
  }
  if (!turned.empty())
  {
    report.Warn(Text("The pose of ", ListNames(turned),
      " is doubtful: most of the neighbors fit as well or better in another (see the column "
      "PoseDoubt). Look at each, and set it in PinnedPoses if it is wrong. AllowReflection should "
      "be on only if some shapes are mirror images of the others."));
  }
  if (!mirrored.empty())
  {
    report.Warn(Text("The handedness of ", ListNames(mirrored),
      " is doubtful: a mirror image fits about as well, as for any nearly symmetric shape (see the "
      "columns PoseDoubt and Mirrored). Turn off AllowReflection if no shape is a mirror image of "
      "the others. Else look at each, and set it in PinnedPoses if it is wrong."));
  }
}
}

void RemoveSpecks(std::vector<Measure>& surfaces, const Names& names, Report& report)
{
  Names specked;
  for (std::size_t s = 0; s < surfaces.size(); ++s)
  {
    const std::size_t size = surfaces[s].Size();
    surfaces[s] = WithoutSpecks(std::move(surfaces[s]));
    if (surfaces[s].Size() < size)
    {
      specked.push_back(names[s]);
    }
  }
  if (!specked.empty())
  {
    report.Warn(Text("Small pieces lie far from the rest of ", ListNames(specked),
      ". They count in no pose, size or distance. Remove them from the file to end this warning."));
  }
}

void ReportCollection(
  const Collection& collection, const ShapeBundle& bundle, const Names& names, Report& report)
{
  report.Set("PairsMatched", collection.PairsMatched);
  report.Set("LinkResidual", bundle.Residual);
  if (!(bundle.Residual <= ShapeBundle::Tolerance))
  {
    report.Warn(Text("The links have not converged: a share ", bundle.Residual,
      " of a pair's mass is still misplaced. Lower PointsPerShape."));
  }
  WarnOfDoubts(collection, names, report);
}
}
