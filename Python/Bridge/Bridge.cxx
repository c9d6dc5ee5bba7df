// SPDX-License-Identifier: BSD-3-Clause
// Core behind the C functions that _bridge.py calls. They use nothing of Python's, so one build
// serves every version.

#include "Session.h"

#include "Base/Error.h"

#include <chrono>

using namespace monge;
using namespace monge::bridge;

/// Takes the share done, and returns 0 to stop.
using Poll = int (*)(double);

/// Mirrored by Reply in _bridge.py.
struct Reply
{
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

/// Each poll takes the interpreter's lock, which a busy thread may hold for 5 ms.
constexpr std::chrono::milliseconds PollInterval{ 100 };

void Run(Session& session, const std::string& operation, const Arguments& in, Poll poll)
{
  const int threads = in.Whole("number_of_threads");
  RequireNonNegative("number_of_threads", threads);
  Context& host = session.Threads.emplace(threads,
    [poll, last = std::chrono::steady_clock::now()](double done) mutable
    {
      const auto now = std::chrono::steady_clock::now();
      if (poll == nullptr || now - last < PollInterval)
      {
        return true;
      }
      last = now;
      return poll(done) != 0;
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

/// Points `reply` to the results, or to a "message", which last until MongeRelease.
MONGE_EXPORT int MongeCall(Session* session, const char* operation, const Entry* arguments,
  std::int64_t count, Poll poll, Reply* reply)
{
  Status status = Succeeded;
  try
  {
    Run(*session, operation, Arguments({ arguments, arguments + count }), poll);
  }
  catch (const std::exception& error)
  {
    status = dynamic_cast<const InvalidInput*>(&error) != nullptr
      ? BadInput
      : (dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? OutOfMemory : Failed);
    session->Last = {};
    session->Last.Set("message", Explain(error));
  }
  reply->Entries = session->Last.Entries.data();
  reply->Count = std::ssize(session->Last.Entries);
  return status;
}

MONGE_EXPORT void MongeRelease(Session* session)
{
  session->Last = {};
}
