// Streams and events, and the one way in which work gets into a stream.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "driver/context.h"

namespace lockstep::driver {

struct Capture;

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

/// A place in a graph that is being captured. Driver::captureMutex guards it.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<CUgraphNode> last;  ///< What the next node comes after.
};

struct Stream {
  Stream(Context& context, std::shared_ptr<device::Stream> queue, int priority = kLeastPriority)
      : context(context), queue(std::move(queue)), priority(priority), id(++driver().lastId) {}

  /// Appends a command, or a marker if it is null, whether or not the stream is being captured.
  device::JobPointer enqueue(std::unique_ptr<device::Command> command,
                             device::JobPointer alsoAfter = {}) const {
    return context.work().enqueue(*queue, std::move(command), std::move(alsoAfter));
  }

  /// Waits for everything in it.
  void synchronize() const { context.wait(*context.work().markWork(*queue)); }

  Context& context;
  const std::shared_ptr<device::Stream> queue;
  const int priority;
  const uint64_t id;
  CapturePoint captured;

  /// Hints that change nothing here, but can be read back. Driver::hintsMutex guards them.
  std::map<CUlaunchAttributeID, CUlaunchAttributeValue> hints;
};

struct Event {
  Event(Context& context, unsigned flags) : context(&context), flags(flags) {}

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
  CapturePoint captured;
  /// Whether it was last recorded in a capture, for a test without the lock.
  std::atomic<bool> isCaptured = false;

 private:
  mutable std::mutex mutex_;
  device::JobPointer job_;
};

/// Work that can be put into a stream now, or kept in a graph to be put into one many times.
struct Operation {
  CUgraphNodeParams parameters{.type = CU_GRAPH_NODE_TYPE_EMPTY};
  std::function<void(const Stream&)> enqueue = [](const Stream&) {};
  /// Owns what the parameters point at.
  std::shared_ptr<const void> storage = nullptr;

  CUgraphNodeType type() const { return parameters.type; }
};

/// Understands the special handles. Fails with the fault's error if a kernel has faulted.
std::shared_ptr<Stream> streamOf(CUstream handle);

/// Enqueues the operation and returns true, or adds it to the graph that the stream is capturing.
bool submit(Stream& stream, Operation operation);

Operation hostFunctionOperation(CUhostFn function, void* data);
Operation recordOperation(CUevent event);
Operation waitOperation(CUevent event);

/// A host function that waited for the device would wait for itself.
void requireOutsideHostFunction();

/// While one exists, stream 0 means the calling thread's own stream.
class PerThreadDefaultStream {
 public:
  PerThreadDefaultStream();
  ~PerThreadDefaultStream();
};

}  // namespace lockstep::driver
