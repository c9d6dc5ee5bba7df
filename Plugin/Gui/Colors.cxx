// SPDX-License-Identifier: BSD-3-Clause
#include "Colors.h"

#include "Layout.h"
#include "OwnedRange.h"
#include "vtkMongeSampleInformation.h"

#include "pqApplicationCore.h"
#include "pqDataRepresentation.h"
#include "pqOutputPort.h"
#include "pqPipelineSource.h"
#include "pqServerManagerModel.h"
#include "pqView.h"
#include "vtkDataObject.h"
#include "vtkPVArrayInformation.h"
#include "vtkPVDataInformation.h"
#include "vtkPVXMLElement.h"
#include "vtkSMPVRepresentationProxy.h"
#include "vtkSMSessionProxyManager.h"
#include "vtkSMTransferFunctionManager.h"
#include "vtkSMTransferFunctionProxy.h"
#include "vtkSMViewProxy.h"

#include <QSet>

#include <algorithm>
#include <cmath>
#include <optional>

namespace monge
{
namespace
{
using Draws = std::vector<vtkMongeSampleInformation::Draw>;
using Display = vtkSMPVRepresentationProxy;

/// The annotations of a color map that hold the `scale` and `least` of its <Color> hint.
constexpr const char* ScaleKey = "MongeKit::Scale";
constexpr const char* LeastKey = "MongeKit::Least";

constexpr const char* BlockColors = "vtkBlockColors";

/// Tukey's fences lie so many interquartile ranges beyond the quartiles.
constexpr double Fence = 1.5;
/// No more than this share of the values is cut off at either end.
constexpr double MostOutliers = 0.1;
/// The share of a density's mass that lies within its range. A field is mostly empty, so its
/// quartiles would tell nothing.
constexpr double MassInRange = 0.98;
/// A range narrower than this share of its values would only show their rounding.
constexpr double LeastWidth = 1e-4;
/// In one color map, a field with peaks so many times lower than another's would look empty.
constexpr double SharedRatio = 5;

struct Range
{
  double Low = HUGE_VAL;
  double High = -HUGE_VAL;
};

/// Of draws that are sorted.
double Quantile(const Draws& draws, double share)
{
  double left = 0;
  for (const auto& draw : draws)
  {
    left += share * draw.Weight;
  }
  for (const auto& draw : draws)
  {
    left -= draw.Weight;
    if (left <= 0)
    {
      return draw.Value;
    }
  }
  return draws.back().Value;
}

Range WithoutOutliers(const Draws& draws)
{
  const double lower = Quantile(draws, 0.25);
  const double upper = Quantile(draws, 0.75);
  const double margin = Fence * (upper - lower);
  const Range all{ draws.front().Value, draws.back().Value };
  const Range kept{ std::clamp(lower - margin, all.Low, Quantile(draws, MostOutliers)),
    std::clamp(upper + margin, Quantile(draws, 1 - MostOutliers), all.High) };
  return kept.Low < kept.High ? kept : all;
}

Range FittedRange(pqDataRepresentation* display, vtkSMProxy* colors)
{
  const vtkSMPropertyHelper choice(display->getProxy(), "ColorArrayName");
  const char* name = choice.GetInputArrayNameToProcess();
  const int association = choice.GetInputArrayAssociation();
  pqOutputPort* port = display->getOutputPortFromInput();
  vtkPVArrayInformation* array = port->getDataInformation()->GetArrayInformation(name, association);
  if (array == nullptr)
  {
    return {};
  }
  const double* ends = array->GetComponentFiniteRange(array->GetNumberOfComponents() > 1 ? -1 : 0);
  const Range all{ ends[0], ends[1] };
  const QString scale = colors->GetAnnotation(ScaleKey);
  if (scale == "Whole" || scale == "Labels")
  {
    return all;
  }

  vtkNew<vtkMongeSampleInformation> sample;
  sample->SetArray(port->getPortNumber(), association, name);
  port->getSource()->getProxy()->GatherInformation(sample);
  Draws draws = sample->GetDraws();
  if (draws.empty())
  {
    return all;
  }
  for (auto& draw : draws)
  {
    draw.Value = scale == "Signed" ? std::abs(draw.Value) : draw.Value;
    draw.Weight *= scale == "Density" ? std::max(draw.Value, 0.0) : 1;
  }
  std::ranges::sort(draws, {}, &Draws::value_type::Value);
  if (scale == "Density")
  {
    const double high = Quantile(draws, MassInRange);
    return high > all.Low ? Range{ all.Low, high } : all;
  }
  const Range kept = WithoutOutliers(draws);
  if (scale != "Signed")
  {
    return kept;
  }
  vtkPVArrayInformation* least = FindResult(port, colors->GetAnnotation(LeastKey));
  const double reach = std::max(kept.High, least != nullptr ? least->GetComponentRange(0)[1] : 0);
  return { -reach, reach };
}

vtkSMProxy* ColorMapOf(pqDataRepresentation* display)
{
  return display->isVisible() && Display::GetUsingScalarColoring(display->getProxy())
    ? display->getLookupTableProxy()
    : nullptr;
}

void Fit(vtkSMProxy* colors)
{
  Range range;
  for (auto* display :
    pqApplicationCore::instance()->getServerManagerModel()->findItems<pqDataRepresentation*>())
  {
    if (ColorMapOf(display) == colors)
    {
      const Range own = FittedRange(display, colors);
      range = { std::min(range.Low, own.Low), std::max(range.High, own.High) };
    }
  }
  if (range.Low > range.High)
  {
    return;
  }
  range.High = std::max(range.High, range.Low + LeastWidth * std::abs(range.Low));
  vtkSMTransferFunctionProxy::RescaleTransferFunction(colors, range.Low, range.High);
  vtkSMTransferFunctionProxy::RescaleTransferFunction(
    vtkSMPropertyHelper(colors, "ScalarOpacityFunction").GetAsProxy(), range.Low, range.High);
  ClaimRange(colors);
}

std::optional<int> AssociationOf(pqOutputPort* port, const QString& array)
{
  for (const int association : { vtkDataObject::POINT, vtkDataObject::CELL })
  {
    if (port->getDataInformation()->GetArrayInformation(qUtf8Printable(array), association))
    {
      return association;
    }
  }
  return std::nullopt;
}

void TakeUp(vtkSMProxy* colors, const Hint& color, bool isNew)
{
  if (isNew && color["scale"] != "Signed")
  {
    // ParaView's diverging default is right only for values with a middle.
    vtkSMTransferFunctionProxy::ApplyPreset(
      colors, color["scale"] == "Labels" ? "Blue to Red Rainbow" : "Viridis (matplotlib)");
  }
  if (double least = 1; isNew && color.Element->GetScalarAttribute("least_opacity", &least) != 0)
  {
    vtkSMProxy* opacity = vtkSMPropertyHelper(colors, "ScalarOpacityFunction").GetAsProxy();
    vtkSMPropertyHelper(opacity, "Points").Set(1, least); // The first is a value, then its opacity.
    opacity->UpdateVTKObjects();
    vtkSMPropertyHelper(colors, "EnableOpacityMapping").Set(1);
  }
  if (MayRescale(colors))
  {
    colors->SetAnnotation(ScaleKey, qUtf8Printable(color["scale"]));
    colors->SetAnnotation(LeastKey, qUtf8Printable(color["least"]));
    ClaimRange(colors);
  }
}
}

pqDataRepresentation* ShowColored(const Hint& show, pqView* view)
{
  pqOutputPort* port = show.Output();
  for (const Hint& color : show.Children("Color"))
  {
    const std::string name = color["array"].toStdString();
    if (const std::optional<int> association = AssociationOf(port, color["array"]))
    {
      vtkSMSessionProxyManager* proxies = view->proxyManager();
      const bool isNew =
        proxies->GetProxy("lookup_tables", (name + ".PVLookupTable").c_str()) == nullptr;
      // First, as showing the data would grow the range, which would then pass for the user's.
      TakeUp(
        vtkNew<vtkSMTransferFunctionManager>()->GetColorTransferFunction(name.c_str(), proxies),
        color, isNew);
      pqDataRepresentation* display = Show(port, view);
      Display::SetScalarColoring(display->getProxy(), name.c_str(), *association);
      Display::SetScalarBarVisibility(display->getProxy(), view->getProxy(), true);
      return display;
    }
  }
  pqDataRepresentation* display = Show(port, view);
  ColorSolid(display);
  if (port->getDataInformation()->GetNumberOfDataSets() > 1)
  {
    view->getViewProxy()->Update(); // Only what is drawn has this array.
    if (display->getRepresentedDataInformation()->GetArrayInformation(
          BlockColors, vtkDataObject::FIELD) != nullptr)
    {
      Display::SetScalarColoring(display->getProxy(), BlockColors, vtkDataObject::FIELD);
    }
  }
  return display;
}

void ColorLike(pqDataRepresentation* display, const QString& array, pqDataRepresentation* model)
{
  pqOutputPort* port = display->getOutputPortFromInput();
  const std::optional<int> association = AssociationOf(port, array);
  vtkPVArrayInformation* other =
    Display::GetArrayInformationForColorArray(model->getProxy(), false);
  if (!association || other == nullptr)
  {
    return;
  }
  vtkSMProxy* proxy = display->getProxy();
  Display::SetScalarColoring(proxy, qUtf8Printable(array), *association);
  const double ratio =
    Display::GetArrayInformationForColorArray(proxy, false)->GetComponentFiniteRange(-1)[1] /
    other->GetComponentFiniteRange(-1)[1];
  if (ratio < 1 / SharedRatio || ratio > SharedRatio)
  {
    Display::RescaleTransferFunctionToDataRange(proxy, true, false);
    Display::SetScalarBarVisibility(proxy, display->getView()->getProxy(), true);
    return;
  }
  for (const char* name : { "LookupTable", "ScalarOpacityFunction" })
  {
    vtkSMPropertyHelper(proxy, name, true)
      .Set(vtkSMPropertyHelper(model->getProxy(), name, true).GetAsProxy());
  }
  proxy->UpdateVTKObjects();
}

void ColorSolid(pqDataRepresentation* display)
{
  Display::SetScalarColoring(display->getProxy(), nullptr, vtkDataObject::POINT);
}

void FitColorRanges(pqView* view)
{
  QSet<vtkSMProxy*> maps;
  for (pqRepresentation* shown : view->getRepresentations())
  {
    if (auto* display = qobject_cast<pqDataRepresentation*>(shown))
    {
      maps.insert(ColorMapOf(display));
    }
  }
  for (vtkSMProxy* colors : maps)
  {
    if (colors != nullptr && colors->HasAnnotation(ScaleKey) && IsLocked(colors) &&
      MayRescale(colors) && vtkSMPropertyHelper(colors, "UseLogScale").GetAsInt() == 0)
    {
      Fit(colors);
    }
  }
}
}
