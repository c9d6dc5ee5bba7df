// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Views, and what is visible in them.

class pqDataRepresentation;
class pqOutputPort;
class pqRenderView;
class pqServer;
class pqView;

namespace monge
{
/// The active render view, else another of the active layout, else a new one.
pqRenderView* MainView(pqServer* server);

/// A render view to the right of the main one.
pqRenderView* NewViewBeside(pqRenderView* main);
bool IsBeside(pqView* view);

/// Gives the camera of either of those two to the other. ParaView's own link would crash on Undo.
void ShareCamera(pqRenderView* view);

/// Closes such a view, unless the user has shown more in it.
void CloseViewBeside(pqRenderView* main);

/// A new view under another, which stays the active one.
pqView* NewViewBelow(pqView* view, const char* type);

pqDataRepresentation* Show(pqOutputPort* port, pqView* view);
void Hide(pqOutputPort* port, pqView* view);
bool IsVisible(pqOutputPort* port, pqView* view);
}
