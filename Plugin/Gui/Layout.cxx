// SPDX-License-Identifier: BSD-3-Clause
#include "Layout.h"

#include "pqActiveObjects.h"
#include "pqApplicationCore.h"
#include "pqDataRepresentation.h"
#include "pqObjectBuilder.h"
#include "pqOutputPort.h"
#include "pqRenderView.h"
#include "pqServerManagerModel.h"
#include "vtkNew.h"
#include "vtkSMParaViewPipelineControllerWithRendering.h"
#include "vtkSMPropertyHelper.h"
#include "vtkSMRenderViewProxy.h"
#include "vtkSMViewLayoutProxy.h"
#include "vtkSMViewProxy.h"

#include <algorithm>

namespace monge
{
namespace
{
using Controller = vtkNew<vtkSMParaViewPipelineControllerWithRendering>;

/// The annotation of a view that NewViewBeside has made.
constexpr const char* BesideKey = "MongeKit::Beside";

/// What a view keeps of its height, for a chart or a table under it.
constexpr double KeptHeight = 0.62;

pqRenderView* FindView(vtkSMViewLayoutProxy* layout, bool beside)
{
  QList<pqRenderView*> views =
    pqApplicationCore::instance()->getServerManagerModel()->findItems<pqRenderView*>();
  views.prepend(qobject_cast<pqRenderView*>(pqActiveObjects::instance().activeView()));
  for (pqRenderView* view : views)
  {
    if (view != nullptr && layout != nullptr && layout->ContainsView(view->getViewProxy()) &&
      IsBeside(view) == beside)
    {
      return view;
    }
  }
  return nullptr;
}

/// A camera rounds what it is given, and two views must not go on correcting each other.
bool AreAlike(const std::vector<double>& one, const std::vector<double>& other)
{
  return std::ranges::equal(one, other, [](double a, double b) { return qFuzzyCompare(a, b); });
}

pqView* Split(pqView* view, const QString& type, int direction, double kept)
{
  pqView* made =
    pqApplicationCore::instance()->getObjectBuilder()->createView(type, view->getServer());
  vtkSMViewLayoutProxy* layout = vtkSMViewLayoutProxy::FindLayout(view->getViewProxy());
  const int cell = layout != nullptr
    ? layout->Split(layout->GetViewLocation(view->getViewProxy()), direction, kept) + 1
    : 0;
  Controller()->AssignViewToLayout(made->getViewProxy(), layout, cell);
  pqActiveObjects::instance().setActiveView(view);
  return made;
}
}

pqRenderView* MainView(pqServer* server)
{
  pqActiveObjects& active = pqActiveObjects::instance();
  vtkSMViewLayoutProxy* layout = active.activeLayout();
  pqView* view = FindView(layout, false);
  if (view == nullptr)
  {
    const int cell = active.activeLayoutLocation();
    view = pqApplicationCore::instance()->getObjectBuilder()->createView(
      pqRenderView::renderViewType(), server);
    Controller()->AssignViewToLayout(view->getViewProxy(), layout, cell);
  }
  active.setActiveView(view);
  return qobject_cast<pqRenderView*>(view);
}

pqRenderView* NewViewBeside(pqRenderView* main)
{
  pqView* view = Split(main, pqRenderView::renderViewType(), vtkSMViewLayoutProxy::HORIZONTAL, 0.5);
  view->getProxy()->SetAnnotation(BesideKey, "1");
  return qobject_cast<pqRenderView*>(view);
}

bool IsBeside(pqView* view)
{
  return view->getProxy()->HasAnnotation(BesideKey);
}

void ShareCamera(pqRenderView* view)
{
  const bool isBeside = IsBeside(view);
  pqRenderView* other = FindView(vtkSMViewLayoutProxy::FindLayout(view->getViewProxy()), !isBeside);
  if (other == nullptr)
  {
    return;
  }
  if (isBeside && pqActiveObjects::instance().activeView() != view)
  {
    std::swap(view, other); // It leads only while the user is in it.
  }
  view->getRenderViewProxy()->SynchronizeCameraProperties();
  other->getRenderViewProxy()->SynchronizeCameraProperties();
  bool hasMoved = false;
  for (const char* name : { "CameraPosition", "CameraFocalPoint", "CameraViewUp", "CameraViewAngle",
         "CameraParallelScale", "CenterOfRotation" })
  {
    const std::vector<double> values = vtkSMPropertyHelper(view->getProxy(), name).GetDoubleArray();
    if (vtkSMPropertyHelper own(other->getProxy(), name); !AreAlike(own.GetDoubleArray(), values))
    {
      own.Set(values.data(), static_cast<unsigned>(values.size()));
      hasMoved = true;
    }
  }
  if (hasMoved)
  {
    other->getProxy()->UpdateVTKObjects();
    other->render();
  }
}

void CloseViewBeside(pqRenderView* main)
{
  vtkSMViewLayoutProxy* layout = vtkSMViewLayoutProxy::FindLayout(main->getViewProxy());
  pqView* view = FindView(layout, true);
  if (view != nullptr && view->getNumberOfVisibleDataRepresentations() <= 1)
  {
    const int cell = layout->GetViewLocation(view->getViewProxy());
    pqApplicationCore::instance()->getObjectBuilder()->destroy(view);
    layout->Collapse(cell);
    pqActiveObjects::instance().setActiveView(main);
  }
}

pqView* NewViewBelow(pqView* view, const char* type)
{
  return Split(view, type, vtkSMViewLayoutProxy::VERTICAL, KeptHeight);
}

pqDataRepresentation* Show(pqOutputPort* port, pqView* view)
{
  Controller()->Show(port->getSourceProxy(), port->getPortNumber(), view->getViewProxy());
  return port->getRepresentation(view);
}

void Hide(pqOutputPort* port, pqView* view)
{
  if (IsVisible(port, view))
  {
    Controller()->Hide(port->getSourceProxy(), port->getPortNumber(), view->getViewProxy());
  }
}

bool IsVisible(pqOutputPort* port, pqView* view)
{
  const pqDataRepresentation* display = port->getRepresentation(view);
  return display != nullptr && display->isVisible();
}
}
