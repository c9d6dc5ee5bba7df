// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Convert/Piece.h"

namespace monge
{
/// Some sources give every rank the same mesh or image. Kills the cells of a piece that an earlier
/// rank has too, in the same block.
void KillRepeats(Communicator& ranks, std::vector<Piece>& pieces);
}
