#pragma once

#include "tools/check/streams/streams.h"
#include "tools/check/sync/spins.h"
#include "tools/check/uninitialized/uninitialized.h"

namespace lockstep::check {

/// What outlives kernels and launches.
struct DeviceState {
  DeviceState(RecordSink sink, std::function<void(Work&, bool isFirst)> onTurn)
      : streams(regions, std::move(sink), std::move(onTurn)) {}

  Regions regions;
  Streams streams;
  TaintSources taintSources;
  DeviceProgress progress;
};

}  // namespace lockstep::check
