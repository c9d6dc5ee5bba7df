// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Hint.h"

class pqDataRepresentation;
class pqView;

namespace monge
{
/// Shows the output of a <Show> hint, colored by the first of its <Color> arrays that exists.
pqDataRepresentation* ShowColored(const Hint& show, pqView* view);

/// Colors a display by a point or cell array, with the color map of another if their values are
/// alike.
void ColorLike(pqDataRepresentation* display, const QString& array, pqDataRepresentation* model);

void ColorSolid(pqDataRepresentation* display);

/// Fits the color maps that ShowColored has taken up to the data that they now color, unless the
/// user has set their range since.
void FitColorRanges(pqView* view);
}
