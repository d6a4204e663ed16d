#pragma once

#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

class SharedEvent;

struct Event {
  Event(Context& context, unsigned flags, std::shared_ptr<SharedEvent> shared)
      : context(&context), flags(flags), shared(std::move(shared)) {}

  /// Null if it has never been recorded.
  device::JobPointer job() const {
    const std::scoped_lock lock(mutex_);
    return job_;
  }

  void setJob(device::JobPointer job) {
    const std::scoped_lock lock(mutex_);
    job_ = std::move(job);
  }

  Context* const context;
  const unsigned flags;
  const std::shared_ptr<SharedEvent> shared;  ///< Null unless other processes may use it.
  CapturePoint captured;
  /// Whether it was last recorded in a capture, for a test without the lock.
  std::atomic<bool> isCaptured = false;

 private:
  mutable std::mutex mutex_;
  device::JobPointer job_;
};

Operation recordOperation(CUevent event);
Operation waitOperation(CUevent event);

/// Fails unless the event can be recorded in the stream.
std::shared_ptr<Event> eventFor(const Stream& stream, CUevent handle);

/// Records it now, or in the graph that the stream is capturing.
void record(CUevent event, Stream& stream);

}  // namespace lockstep::driver
