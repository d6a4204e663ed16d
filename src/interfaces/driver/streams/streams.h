// Streams, and the one way in which work gets into a stream.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "interfaces/driver/context.h"

namespace lockstep::driver {

struct Capture;

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

using Attributes = std::map<CUlaunchAttributeID, CUlaunchAttributeValue>;

/// Of the edges that lead to one node, those that are not plain, by the node that they come from.
/// They only permit more overlap.
using EdgeData = std::map<CUgraphNode, CUgraphEdgeData>;

/// A place in a graph that is being captured. GraphObjects::captureMutex guards it.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<CUgraphNode> last;  ///< What the next node comes after.
  EdgeData edgeData = {};
};

struct Stream {
  Stream(Context& context, std::shared_ptr<device::Stream> queue, int priority = kLeastPriority)
      : context(context),
        queue(std::move(queue)),
        id(newId()),
        attributes{
            {CU_LAUNCH_ATTRIBUTE_PRIORITY, {.priority = priority}},
            {CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, {.syncPolicy = CU_SYNC_POLICY_AUTO}}} {}

  /// Appends a command, or a marker if it is null, whether or not the stream is being captured.
  device::JobPointer enqueue(std::unique_ptr<device::Command> command,
                             device::JobPointer alsoAfter = {}) const {
    return context.work().enqueue(*queue, std::move(command), std::move(alsoAfter));
  }

  /// Appends a short step of the driver's own, which runs even after a fault.
  void enqueueAction(std::function<void()> action,
                     engine::WorkKind kind = engine::WorkKind::Step) const {
    enqueue(device::makeAction(std::move(action), kind));
  }

  bool isLegacy() const { return this == context.legacyStream().get(); }

  /// Waits for everything in it.
  void synchronize() const { context.wait(*context.work().markWork(*queue)); }

  Context& context;
  const std::shared_ptr<device::Stream> queue;
  const uint64_t id;
  CapturePoint captured;

  /// Hints that change nothing here, but can be read back. StreamObjects::attributesMutex guards
  /// them.
  Attributes attributes;
};

/// Puts some work into a stream.
using Step = std::function<void(const Stream&)>;

/// Work that can be put into a stream now, or kept in a graph to be put into one many times.
struct Operation {
  CUgraphNodeParams parameters{.type = CU_GRAPH_NODE_TYPE_EMPTY};
  Step enqueue = [](const Stream&) {};
  /// Owns what the parameters point at.
  std::shared_ptr<const void> storage = nullptr;
  Attributes attributes = {};  ///< Of a launch.

  CUgraphNodeType type() const { return parameters.type; }
};

/// Understands the special handles.
std::shared_ptr<Stream> findStream(CUstream handle);

/// Also fails unless the stream's context is usable.
std::shared_ptr<Stream> streamOf(CUstream handle);

/// Enqueues the operation and returns true, or adds it to the graph that the stream is capturing.
bool submit(Stream& stream, Operation operation);

/// `owner` is kept for as long as the function may still be called.
Operation hostFunctionOperation(CUhostFn function, void* data,
                                const std::shared_ptr<const void>& owner = nullptr);

/// The result of asking whether some of the context's work is done.
CUresult poll(Context& context, bool done);

/// A host function that waited for the device would wait for itself.
void requireOutsideHostFunction();

/// While one exists, stream 0 means the calling thread's own stream.
class PerThreadDefaultStream {
 public:
  PerThreadDefaultStream();
  ~PerThreadDefaultStream();
};

/// In the current context.
CUstream createStream(engine::StreamKind kind, int priority = 0);

}  // namespace lockstep::driver
