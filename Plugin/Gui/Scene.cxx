// SPDX-License-Identifier: BSD-3-Clause
#include "Scene.h"

#include "Colors.h"
#include "Layout.h"

#include "pqActiveObjects.h"
#include "pqDataRepresentation.h"
#include "pqOutputPort.h"
#include "pqPipelineFilter.h"
#include "pqRenderView.h"
#include "vtkBoundingBox.h"
#include "vtkPVArrayInformation.h"
#include "vtkPVDataInformation.h"
#include "vtkPVXMLElement.h"
#include "vtkSMPropertyHelper.h"
#include "vtkSMRenderViewProxy.h"
#include "vtkSMRepresentationProxy.h"
#include "vtkSMTransferFunctionManager.h"
#include "vtkStructuredData.h"

#include <QSet>

#include <algorithm>
#include <cmath>

namespace monge
{
namespace
{
/// Points are so many pixels wide that they would fill a square of this many, within these bounds.
constexpr double PixelsToFill = 350;
constexpr double SmallestPoint = 2;
constexpr double LargestPoint = 10;
/// A target's points are this much smaller, and its surface this faint, so that a result which
/// lies on it keeps its colors.
constexpr double TargetPointScale = 0.6;
constexpr double TargetOpacity = 0.25;
/// Leaves room around the data for the numbers and the color bar.
constexpr double Margin = 1.25;

void Set(pqDataRepresentation* display, const char* property, double value)
{
  vtkSMPropertyHelper(display->getProxy(), property, true).Set(value);
  display->getProxy()->UpdateVTKObjects();
}

void SetStyle(pqDataRepresentation* display, const char* style)
{
  vtkSMRepresentationProxy::SetRepresentationType(display->getProxy(), style);
  display->getProxy()->UpdateVTKObjects();
}

QString StyleOf(pqDataRepresentation* display)
{
  return vtkSMPropertyHelper(display->getProxy(), "Representation", true).GetAsString();
}

bool HasPoints(pqOutputPort* port)
{
  return port->getDataInformation()->GetNumberOfPoints() > 0;
}

/// Whether its cells, if it has any, may be vertices: one for each point, or one for all.
bool IsCloud(vtkPVDataInformation* data)
{
  const vtkTypeInt64 cells = data->GetNumberOfCells();
  return cells == data->GetNumberOfPoints() || cells <= data->GetNumberOfDataSets();
}

void SizePoints(pqDataRepresentation* display, double scale)
{
  vtkPVDataInformation* data = display->getInputDataInformation();
  if (data->GetNumberOfCells() == 0)
  {
    // The one style that needs no cells. With no radius, it draws plain points.
    SetStyle(display, "Point Gaussian");
    Set(display, "GaussianRadius", 0);
  }
  const double size = PixelsToFill / std::sqrt(static_cast<double>(data->GetNumberOfPoints()));
  Set(display, "PointSize", std::round(scale * std::clamp(size, SmallestPoint, LargestPoint)));
}

/// ParaView would show only the box around a grid.
void Fill(pqDataRepresentation* display, bool isField)
{
  vtkPVDataInformation* data = display->getInputDataInformation();
  if (isField && data->DataSetTypeIsA("vtkImageData") && !data->IsCompositeDataSet() &&
    vtkStructuredData::GetDataDimension(data->GetExtent()) == 3)
  {
    SetStyle(display, "Volume");
  }
  else if (StyleOf(display) == "Outline")
  {
    SetStyle(display, "Surface");
  }
}

pqDataRepresentation* ShowResult(const Hint& show, pqView* view)
{
  const bool isNew = show.Output()->getRepresentation(view) == nullptr;
  pqDataRepresentation* display = ShowColored(show, view);
  if (isNew)
  {
    Fill(display, show["style"] == "Field");
    SizePoints(display, 1);
    if (double color[3]; show.Element->GetVectorAttribute("solid", 3, color) == 3)
    {
      vtkSMPropertyHelper(display->getProxy(), "DiffuseColor").Set(color, 3);
      display->getProxy()->UpdateVTKObjects();
    }
  }
  return display;
}

void ShowFaintly(pqOutputPort* port, pqView* view)
{
  pqDataRepresentation* display = Show(port, view);
  ColorSolid(display);
  if (IsCloud(port->getDataInformation()))
  {
    SizePoints(display, TargetPointScale);
  }
  else if (StyleOf(display) != "Outline" &&
    vtkSMPropertyHelper(display->getProxy(), "Opacity", true).GetAsDouble() == 1)
  {
    Set(display, "Opacity", TargetOpacity);
  }
}

/// Two fields in one place would hide each other.
void ShowBeside(const Hint& beside, pqRenderView* main, pqDataRepresentation* result)
{
  pqOutputPort* port = beside.Inputs().value(0);
  vtkPVArrayInformation* name = FindResult(beside.Output(), beside["array_from"]);
  // An input that is its own target, at another time, would be shown at the wrong one.
  if (name == nullptr ||
    qobject_cast<pqPipelineFilter*>(beside.Source)->getInputs("Input").contains(port))
  {
    return;
  }
  pqRenderView* view = ViewBeside(main);
  for (pqRepresentation* shown : view->getRepresentations())
  {
    if (auto* other = qobject_cast<pqDataRepresentation*>(shown))
    {
      Hide(other->getOutputPortFromInput(), view);
    }
  }
  pqDataRepresentation* display = Show(port, view);
  ColorLike(display, name->GetStringValue(0), result);
  Fill(display, true);
  view->updateInteractionMode(port);
}

QSet<pqPipelineSource*> Upstream(pqPipelineSource* source)
{
  QSet<pqPipelineSource*> found;
  if (auto* filter = qobject_cast<pqPipelineFilter*>(source))
  {
    for (pqOutputPort* input : filter->getAllInputs())
    {
      found += Upstream(input->getSource()) << input->getSource();
    }
  }
  return found;
}

/// All that the filter was made from, and MongeKit's other results from that, lie in its place.
void HideRelatives(pqPipelineSource* source, pqView* view)
{
  const QSet<pqPipelineSource*> upstream = Upstream(source);
  for (pqRepresentation* shown : view->getRepresentations())
  {
    auto* display = qobject_cast<pqDataRepresentation*>(shown);
    pqPipelineSource* other = display != nullptr ? display->getInput() : nullptr;
    if (upstream.contains(other) || other == source ||
      (FirstLookOf(other) && Upstream(other).intersects(upstream)))
    {
      Hide(display->getOutputPortFromInput(), view);
    }
  }
}

void Frame(pqRenderView* view, const QList<pqOutputPort*>& ports)
{
  vtkBoundingBox box;
  pqOutputPort* thickest = ports[0];
  const auto boxOf = [](pqOutputPort* port)
  { return vtkBoundingBox(port->getDataInformation()->GetBounds()); };
  for (pqOutputPort* port : ports)
  {
    box.AddBox(boxOf(port));
    if (boxOf(port).ComputeInnerDimension() > boxOf(thickest).ComputeInnerDimension())
    {
      thickest = port;
    }
  }
  view->updateInteractionMode(thickest);
  double bounds[6];
  double center[3];
  box.ScaleAboutCenter(Margin);
  box.GetBounds(bounds);
  box.GetCenter(center);
  view->getRenderViewProxy()->ResetCamera(bounds, true);
  view->setCenterOfRotation(center);
}
}

void Present(const Hint& scene)
{
  const QList<Hint> shows = scene.Children("Show");
  if (shows.isEmpty() || !HasPoints(shows[0].Output()))
  {
    return;
  }
  pqRenderView* view = MainView(scene.Source->getServer());
  HideRelatives(scene.Source, view);
  QList<pqOutputPort*> shown;
  for (const Hint& show : shows)
  {
    if (HasPoints(show.Output()))
    {
      ShowResult(show, view);
      shown.append(show.Output());
    }
  }
  for (const Hint& context : scene.Children("Context"))
  {
    for (pqOutputPort* port : context.Inputs())
    {
      if (HasPoints(port))
      {
        ShowFaintly(port, view);
        shown.append(port);
      }
    }
  }
  for (const Hint& beside : scene.Children("Beside"))
  {
    ShowBeside(beside, view, shown[0]->getRepresentation(view));
  }
  vtkNew<vtkSMTransferFunctionManager>()->UpdateScalarBars(
    view->getProxy(), vtkSMTransferFunctionManager::HIDE_UNUSED_SCALAR_BARS);
  Frame(view, shown);
  view->render();
}

void RevealBarePoints(pqPipelineSource* source)
{
  auto* view = qobject_cast<pqRenderView*>(pqActiveObjects::instance().activeView());
  for (pqOutputPort* port : source->getOutputPorts())
  {
    if (view != nullptr && IsVisible(port, view) && HasPoints(port) &&
      port->getDataInformation()->GetNumberOfCells() == 0 &&
      StyleOf(port->getRepresentation(view)) == "Surface")
    {
      SizePoints(port->getRepresentation(view), 1);
      if (view->getNumberOfVisibleDataRepresentations() == 1)
      {
        Frame(view, { port });
      }
    }
  }
}
}
