// SPDX-License-Identifier: BSD-3-Clause
#include "Actions.h"

#include "Layout.h"
#include "Scene.h"

#include "pqAnimationScene.h"
#include "pqApplicationCore.h"
#include "pqDataRepresentation.h"
#include "pqOutputPort.h"
#include "pqPipelineSource.h"
#include "pqServer.h"
#include "pqServerManagerModel.h"
#include "pqUndoStack.h"
#include "pqView.h"
#include "vtkPVDataInformation.h"
#include "vtkSMPropertyHelper.h"
#include "vtkSMProxy.h"
#include "vtkSMViewLayoutProxy.h"
#include "vtkSMViewProxy.h"

namespace monge
{
namespace
{
/// Of points, since VTK gives an error for a line through one row, as at the first frame.
constexpr const char* ChartView = "XYPointChartView";
constexpr const char* TableView = "SpreadSheetView";

/// Of vtkPlotPoints.
constexpr const char* CircleMarker = "4";
constexpr const char* MarkerPixels = "6";

/// One that has shown the port. A spreadsheet shows one table at a time, so any will do.
pqView* FindView(pqOutputPort* port, pqView* main, const QString& type)
{
  vtkSMViewLayoutProxy* layout = vtkSMViewLayoutProxy::FindLayout(main->getViewProxy());
  for (auto* view : pqApplicationCore::instance()->getServerManagerModel()->findItems<pqView*>())
  {
    if (view->getViewType() == type &&
      vtkSMViewLayoutProxy::FindLayout(view->getViewProxy()) == layout &&
      (type == TableView || port->getRepresentation(view) != nullptr))
    {
      return view;
    }
  }
  return nullptr;
}

void Open(const Hint& action, pqView* main, const char* type)
{
  pqView* view = FindView(action.Output(), main, type);
  if (view == nullptr)
  {
    view = NewViewBelow(main, type);
    if (action.Tag() == "Chart")
    {
      vtkSMProxy* chart = view->getProxy();
      vtkSMPropertyHelper(chart, "BottomAxisTitle").Set(qUtf8Printable(action["x"]));
      vtkSMPropertyHelper(chart, "LeftAxisTitle").Set(qUtf8Printable(action["y"]));
      vtkSMPropertyHelper(chart, "ShowLegend").Set(0);
      chart->UpdateVTKObjects();
    }
  }
  Show(action.Output(), view);
  view->render();
}

void Play(pqServer* server)
{
  vtkSMProxy* scene = pqApplicationCore::instance()
                        ->getServerManagerModel()
                        ->findItems<pqAnimationScene*>(server)
                        .first()
                        ->getProxy();
  BEGIN_UNDO_EXCLUDE();
  scene->InvokeCommand("Play");
  END_UNDO_EXCLUDE();
}

bool HasFrames(pqPipelineSource* source)
{
  return vtkSMPropertyHelper(source->getProxy(), "TimestepValues", true).GetNumberOfElements() > 1;
}
}

bool IsAction(const Hint& hint)
{
  if (hint.Tag() == "Chart" || hint.Tag() == "Table")
  {
    return hint.Output()->getDataInformation()->GetNumberOfRows() > 0;
  }
  if (hint.Tag() == "Scene")
  {
    return hint.Children("Show")[0].Output()->getDataInformation()->GetNumberOfPoints() > 0;
  }
  return hint.Tag() == "Play" && HasFrames(hint.Source);
}

void Act(const Hint& action, pqView* view)
{
  BEGIN_UNDO_SET(action["label"]);
  if (action.Tag() == "Chart" || action.Tag() == "Table")
  {
    Open(action, view, action.Tag() == "Chart" ? ChartView : TableView);
  }
  Present(action);
  END_UNDO_SET();
  // A curve over time has one point at the first frame.
  if (action.Tag() == "Play" ||
    (action["x"] == "Time" && action.Output()->getDataInformation()->GetNumberOfRows() == 1))
  {
    Play(action.Source->getServer());
  }
}

void ChooseSeries(pqRepresentation* added)
{
  auto* display = qobject_cast<pqDataRepresentation*>(added);
  if (display == nullptr || display->getView() == nullptr ||
    !QStringList{ ChartView, "XYChartView" }.contains(display->getView()->getViewType()))
  {
    return;
  }
  for (const Hint& chart : FirstLookOf(display->getInput()).Children("Chart"))
  {
    if (chart.Output() != display->getOutputPortFromInput())
    {
      continue;
    }
    vtkSMProxy* proxy = display->getProxy();
    vtkSMPropertyHelper(proxy, "UseIndexForXAxis").Set(0);
    vtkSMPropertyHelper(proxy, "XArrayName").Set(qUtf8Printable(chart["x"]));
    vtkSMPropertyHelper series(proxy, "SeriesVisibility"); // A name and a flag for each.
    for (unsigned k = 0; k + 1 < series.GetNumberOfElements(); k += 2)
    {
      series.Set(k + 1, chart["y"] == series.GetAsString(k) ? "1" : "0");
    }
    vtkSMPropertyHelper(proxy, "SeriesMarkerStyle")
      .SetStatus(qUtf8Printable(chart["y"]), CircleMarker);
    vtkSMPropertyHelper(proxy, "SeriesMarkerSize")
      .SetStatus(qUtf8Printable(chart["y"]), MarkerPixels);
    proxy->UpdateVTKObjects();
  }
}
}
