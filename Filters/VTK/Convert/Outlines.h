// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Convert/Piece.h"

#include "vtkImageData.h"
#include "vtkSmartPointer.h"

namespace monge
{
/// Where an image lies that some rank has.
struct Outline
{
  vtkSmartPointer<vtkImageData> Image; ///< With no arrays.
  int Block;
  int Rank;

  Piece AsPiece() const { return { this->Image, this->Block, 0 }; }
};

/// Of every rank's pieces that are images. Their extents are those of their cells that are no
/// ghosts, if `withoutGhosts`.
std::vector<Outline> OutlineImages(
  Communicator& ranks, const std::vector<Piece>& pieces, bool withoutGhosts = false);
}
