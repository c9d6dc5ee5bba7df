// SPDX-License-Identifier: BSD-3-Clause
#include "Convert/Outlines.h"

#include "Parallel/Pooling.h"

#include "vtkDataSetAttributes.h"
#include "vtkMatrix3x3.h"
#include "vtkUnsignedCharArray.h"

namespace monge
{
namespace
{
struct Geometry
{
  GridExtent Extent;
  double Origin[3];
  double Spacing[3];
  double Direction[9];
  int Block;
  int Rank;
};

GridExtent WithoutGhosts(vtkImageData* image, GridExtent whole)
{
  vtkUnsignedCharArray* ghosts = image->GetCellGhostArray();
  GridExtent extent{ VTK_INT_MAX, VTK_INT_MIN, VTK_INT_MAX, VTK_INT_MIN, VTK_INT_MAX, VTK_INT_MIN };
  for (vtkIdType cell = ghosts != nullptr ? image->GetNumberOfCells() : 0; cell-- > 0;)
  {
    int index[3];
    vtkStructuredData::ComputeCellStructuredCoordsForExtent(cell, whole.data(), index);
    for (std::size_t d = 0; d < 3 && !HasFlags(ghosts, cell, vtkDataSetAttributes::DUPLICATECELL);
         ++d)
    {
      extent[2 * d] = std::min(extent[2 * d], index[d]);
      extent[2 * d + 1] = std::max(extent[2 * d + 1], std::min(index[d] + 1, whole[2 * d + 1]));
    }
  }
  return ghosts != nullptr ? extent : whole;
}
}

std::vector<Outline> OutlineImages(
  Communicator& ranks, const std::vector<Piece>& pieces, bool withoutGhosts)
{
  std::vector<Geometry> own;
  for (const Piece& piece : pieces)
  {
    if (auto* image = vtkImageData::SafeDownCast(piece.Data))
    {
      Geometry& geometry = own.emplace_back(Geometry{ .Block = piece.Block, .Rank = ranks.Rank });
      image->GetExtent(geometry.Extent.data());
      geometry.Extent = withoutGhosts ? WithoutGhosts(image, geometry.Extent) : geometry.Extent;
      image->GetOrigin(geometry.Origin);
      image->GetSpacing(geometry.Spacing);
      std::copy_n(image->GetDirectionMatrix()->GetData(), 9, geometry.Direction);
    }
  }
  std::erase_if(
    own, [](const Geometry& geometry) { return geometry.Extent[0] > geometry.Extent[1]; });
  std::vector<Outline> outlines;
  for (Geometry& geometry : Joined(&ranks, own))
  {
    auto image = vtkSmartPointer<vtkImageData>::New();
    image->SetExtent(geometry.Extent.data());
    image->SetOrigin(geometry.Origin);
    image->SetSpacing(geometry.Spacing);
    image->SetDirectionMatrix(geometry.Direction);
    outlines.push_back({ image, geometry.Block, geometry.Rank });
  }
  return outlines;
}
}
