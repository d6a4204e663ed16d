// Stream capture: what is put into a stream becomes a graph instead of running.
#pragma once

#include "interfaces/driver/streams/events.h"

namespace lockstep::driver {

// These three return false, having done nothing, if no capture is concerned.

bool captureOperation(Stream& stream, Operation& operation);
bool captureRecord(Stream& stream, Event& event);
bool captureWait(Stream& stream, Event& event);

bool isCapturing(Stream& stream);

/// Null unless the stream is capturing.
CUgraph capturedGraph(Stream& stream);

// For calls that cannot be captured. These three fail, and invalidate the captures concerned.

void requireNotCapturing(Stream& stream);
void requireNoCaptures(Context& context);
void requireNotCaptured(Event& event);

/// For calls that a replay would miss, such as an allocation. The modes of the captures and of the
/// calling thread decide whether it fails, invalidating the captures that forbid it.
void requireSafeDuringCaptures(Context& context);

// For what is being destroyed. A capture that has lost its origin ends.

void leaveCapture(Stream& stream);
void abandonCapturesIn(Context& context);

}  // namespace lockstep::driver
