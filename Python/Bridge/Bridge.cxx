// SPDX-License-Identifier: BSD-3-Clause
// Core behind the C functions that _bridge.py calls. They use nothing of Python's, so one build
// serves every version.

#include "Session.h"

#include "Base/Error.h"

#include <atomic>

using namespace monge;
using namespace monge::bridge;

/// Mirrored by Control in _bridge.py, where another thread reads Done and sets Stop.
struct Control
{
  double Done;
  std::int32_t Stop;
  const Entry* Entries;
  std::int64_t Count;
};

namespace
{
/// Mirrored by _ERRORS in _bridge.py.
enum Status
{
  Succeeded,
  BadInput,
  OutOfMemory,
  Failed
};

const std::map<std::string, void (*)(Call&)> Operations{ { "distance", Distance },
  { "evaluate", Evaluate }, { "surface_distance", Deviation }, { "flow_times", FlowTimes },
  { "gradient_flow", StartFlow }, { "flow_frame", FlowFrame }, { "transport_plan", TransportPlan },
  { "barycenter", CloudBarycenter }, { "register", RegisterClouds }, { "move", MovePoints },
  { "require_room", RequireRoom }, { "field_transport", FieldTransport },
  { "field_frame", FieldFrame }, { "field_barycenter", FieldMean }, { "diffusion_map", EmbedCloud },
  { "horizontal_diffusion_map", EmbedBundle }, { "build_fiber_bundle", FiberBundle },
  { "match_shapes", MatchShapes }, { "shape_model", FitModel }, { "apply_model", ApplyModel },
  { "carry_landmarks", TransferLandmarks }, { "test_effect", TestModelEffect } };

void Run(Session& session, const std::string& operation, const Arguments& in, Control& control)
{
  const int threads = in.Whole("number_of_threads");
  RequireNonNegative("number_of_threads", threads);
  Context& host = session.Threads.emplace(threads,
    [&control](double done)
    {
      std::atomic_ref(control.Done).store(done);
      return std::atomic_ref(control.Stop).load() == 0;
    });
  if (!session.Picker)
  {
    const int index = in.Whole("device_index");
    session.Picker.emplace(
      host, in.Whole<Device>("device"), Card{ .Index = std::max(index, 0), .Wraps = index < 0 });
  }
  Call call{ in, session.Last, host, *session.Picker, session.Kept, session.Resident };
  call.Picker.Run([&] { Operations.at(operation)(call); },
    [&](const std::string& warning)
    {
      session.Resident.reset();
      call.Out = {};
      call.Out.Warn({ warning });
    });
  call.Out.Warn(call.Picker.TakeWarnings());
}
}

#define MONGE_EXPORT extern "C" __attribute__((visibility("default")))

MONGE_EXPORT Session* MongeOpen()
{
  return new (std::nothrow) Session;
}

MONGE_EXPORT void MongeClose(Session* session)
{
  delete session;
}

/// Points `control` to the results, or to a "message", which last until MongeRelease.
MONGE_EXPORT int MongeCall(Session* session, const char* operation, const Entry* arguments,
  std::int64_t count, Control* control)
{
  Status status = Succeeded;
  try
  {
    Run(*session, operation, Arguments({ arguments, arguments + count }), *control);
  }
  catch (const std::exception& error)
  {
    status = dynamic_cast<const InvalidInput*>(&error) != nullptr
      ? BadInput
      : (dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? OutOfMemory : Failed);
    session->Last = {};
    session->Last.Set("message", Explain(error));
  }
  control->Entries = session->Last.Entries.data();
  control->Count = std::ssize(session->Last.Entries);
  return status;
}

MONGE_EXPORT void MongeRelease(Session* session)
{
  session->Last = {};
}
