// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <QObject>

class pqPipelineSource;
class pqProxy;
class pqView;

/// Connects the filters' <FirstLook> hints to ParaView's window. Only that starts it, and it acts
/// on the Apply button, so scripts and states look as they say.
class MongeKitGui : public QObject
{
public:
  void Start();
  void Stop() {}

private:
  void Connect();
  void OnSource(pqPipelineSource* source);
  void OnView(pqView* view);
  void OnApplied(pqProxy* proxy);
};
