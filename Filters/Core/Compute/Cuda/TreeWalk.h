// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Tiles.h"

namespace monge::gpu
{
/// A depth-first walk through a TreeShape, which needs no stack: a bit for each level says whether
/// the sibling there is still to come.
struct TreeWalk
{
  unsigned Place = 1; ///< The node's index plus 1, or 0 at the end.
  unsigned Pending = 0;

  MONGE_DEVICE bool HasEnded() const { return this->Place == 0; }
  MONGE_DEVICE int Node() const { return static_cast<int>(this->Place) - 1; }

  MONGE_DEVICE void Descend(bool rightFirst)
  {
    this->Place = 2 * this->Place + (rightFirst ? 1 : 0);
    this->Pending = 2 * this->Pending + 1;
  }

  MONGE_DEVICE void Leave()
  {
    for (; this->Pending != 0 && this->Pending % 2 == 0; this->Pending /= 2)
    {
      this->Place /= 2;
    }
    this->Place = this->Pending == 0 ? 0 : this->Place ^ 1;
    this->Pending &= ~1U;
  }
};
}
