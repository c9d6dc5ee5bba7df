// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Record.h"

#include "Compute/Backend.h"
#include "Compute/DevicePicker.h"

#include <any>

namespace monge::bridge
{
/// What lasts from one call to the next, for a result that can be asked more of.
struct Session
{
  /// Each call makes it anew in the same place, since it answers only to the thread that made it.
  std::optional<Context> Threads;
  std::optional<DevicePicker> Picker;
  std::any Kept;     ///< On the host.
  std::any Resident; ///< Holds a back end. It is dropped if a GPU fails, and must be made again.
  Results Last;
};

struct Call
{
  const Arguments& In;
  Results& Out;
  Context& Host;
  DevicePicker& Picker;
  std::any& Kept;
  std::any& Resident;
};

// The operations. Their arguments and results are named in the Python module of the same topic.
void Distance(Call& call);
void Evaluate(Call& call);
void Deviation(Call& call);

void FlowTimes(Call& call);
void StartFlow(Call& call);
void FlowFrame(Call& call);
void TransportPlan(Call& call);
void CloudBarycenter(Call& call);

void RegisterClouds(Call& call);
void MovePoints(Call& call);

void RequireRoom(Call& call);
void FieldTransport(Call& call);
void FieldFrame(Call& call);
void FieldMean(Call& call);

void EmbedCloud(Call& call);
void EmbedBundle(Call& call);
void FiberBundle(Call& call);

void MatchShapes(Call& call);
void FitModel(Call& call);
void ApplyModel(Call& call);
void TransferLandmarks(Call& call);
void TestModelEffect(Call& call);
}
