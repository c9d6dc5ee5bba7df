// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeDeviationColors.h"

#include "OwnedRange.h"

#include "vtkCallbackCommand.h"
#include "vtkClientServerInterpreter.h"
#include "vtkClientServerInterpreterInitializer.h"
#include "vtkClientServerStream.h"
#include "vtkDataObject.h"
#include "vtkNew.h"
#include "vtkObjectFactory.h"
#include "vtkPVArrayInformation.h"
#include "vtkPVDataInformation.h"
#include "vtkSMPropertyHelper.h"
#include "vtkSMSessionProxyManager.h"
#include "vtkSMSourceProxy.h"

#include <vector>

namespace
{
/// ParaView makes it on demand. Its manager is called by name, since linking it would make all of
/// rendering a dependency of the build.
vtkSMProxy* ColorMap(vtkSMProxy* filter)
{
  vtkClientServerInterpreter* interpreter =
    vtkClientServerInterpreterInitializer::GetGlobalInterpreter();
  const auto manager =
    vtk::TakeSmartPointer(interpreter->NewInstance("vtkSMTransferFunctionManager"));
  vtkClientServerStream call;
  call << vtkClientServerStream::Invoke << manager.Get() << "GetColorTransferFunction"
       << "SignedDistance" << filter->GetSessionProxyManager() << vtkClientServerStream::End;
  vtkObjectBase* colors = nullptr;
  interpreter->ProcessStream(call);
  interpreter->GetLastResult().GetArgument(0, 0, &colors);
  return vtkSMProxy::SafeDownCast(colors);
}

void Center(vtkObject* caller, unsigned long /*event*/, void* /*client*/, void* /*call*/)
{
  auto* filter = vtkSMSourceProxy::SafeDownCast(caller);
  vtkPVArrayInformation* largest =
    filter->GetDataInformation(0)->GetArrayInformation("MaximumDistance", vtkDataObject::FIELD);
  const double reach = largest != nullptr ? largest->GetComponentRange(0)[1] : 0;
  vtkSMProxy* colors = reach > 0 ? ColorMap(filter) : nullptr;
  if (colors == nullptr || !monge::MayRescale(colors))
  {
    return;
  }
  vtkSMPropertyHelper stops(colors, "RGBPoints");
  std::vector<double> points = stops.GetDoubleArray();
  const double low = points[0];
  const double high = points[points.size() - 4];
  for (std::size_t k = 0; k < points.size(); k += 4)
  {
    points[k] = reach * (2 * (points[k] - low) / (high - low) - 1);
  }
  stops.Set(points.data(), static_cast<unsigned>(points.size()));
  monge::ClaimRange(colors);
}
}

vtkStandardNewMacro(vtkMongeDeviationColors);

void vtkMongeDeviationColors::PostInitializeProxy(
  vtkSMProxy* proxy, vtkPVXMLElement* /*xml*/, vtkMTimeType /*since*/)
{
  vtkNew<vtkCallbackCommand> command;
  command->SetCallback(Center);
  proxy->AddObserver(vtkCommand::UpdateDataEvent, command);
}
