#include "interfaces/driver/graphs/capture.h"

#include <algorithm>
#include <set>

#include "interfaces/driver/graphs/graphs.h"
#include "interfaces/driver/graphs/objects.h"

namespace lockstep::driver {

struct Capture {
  std::shared_ptr<Graph> graph;
  const Stream* origin = nullptr;
  uint64_t id = 0;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  bool ownsGraph = true;
  std::thread::id thread = std::this_thread::get_id();
  /// Nodes that need not lead to the end: those that were there before, or were let go of.
  std::set<CUgraphNode> excused = {};
  std::vector<Stream*> streams = {};
  /// What the program was last shown, for each stream.
  std::map<const Stream*, std::vector<CUgraphEdgeData>> shownEdges = {};
  bool invalidated = false;
  bool ended = false;
};

namespace {

using Lock = std::unique_lock<std::mutex>;

thread_local CUstreamCaptureMode captureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;

[[noreturn]] void invalidate(Capture& capture, CUresult error) {
  capture.invalidated = true;
  throw ApiError{error};
}

/// A blocking stream that is being captured, and for which the legacy stream would have to wait.
Stream* implicitlyCaptured(const Stream& stream) {
  if (!stream.isLegacy()) return nullptr;
  const std::vector<Stream*>& streams = stream.context.capturingStreams;
  const auto found =
      std::ranges::find_if(streams, [](const Stream* other) { return other->queue->blocking(); });
  return found != streams.end() ? *found : nullptr;
}

/// The capture that work for `stream` goes into, or null. If there is one, `lock` is held.
Capture* activeCapture(Stream& stream, Lock& lock) {
  if (!stream.context.captures) return nullptr;
  lock = Lock(graphObjects().captureMutex);
  if (const Stream* other = implicitlyCaptured(stream)) {
    invalidate(*other->captured.capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  }
  Capture* capture = stream.captured.capture.get();
  require(capture == nullptr || !capture->invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  return capture;
}

void join(Stream& stream, std::shared_ptr<Capture> capture) {
  capture->streams.push_back(&stream);
  stream.captured = {std::move(capture), {}};
  stream.context.capturingStreams.push_back(&stream);
  stream.context.captures = true;
}

void leave(Stream& stream) {
  std::erase(stream.captured.capture->streams, &stream);
  stream.captured = {};
  std::erase(stream.context.capturingStreams, &stream);
  stream.context.captures = !stream.context.capturingStreams.empty();
}

/// Lets go of the streams and the graph. The caller must hold a share of `capture`.
void close(Capture& capture, bool graphIsWanted) {
  capture.ended = true;
  while (!capture.streams.empty()) leave(*capture.streams.back());
  const std::shared_ptr<Graph> graph = std::exchange(capture.graph, nullptr);
  --graph->captures;
  if (capture.ownsGraph && !graphIsWanted) destroyGraph(graph->handle());
}

void leaveForGood(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.captured.capture;
  if (capture == nullptr) return;
  capture->origin == &stream ? close(*capture, /*graphIsWanted=*/false) : leave(stream);
}

/// Whether every node leads to one of `last`, that is, every stream has joined the origin again.
bool allLeadTo(const Capture& capture, std::span<const CUgraphNode> last) {
  std::set<CUgraphNode> followed = capture.excused;
  followed.insert(last.begin(), last.end());
  const auto& nodes = capture.graph->nodes;
  for (const auto& node : nodes) followed.insert(node->after.begin(), node->after.end());
  return std::ranges::all_of(nodes,
                             [&](const auto& node) { return followed.contains(node->handle()); });
}

void addToLast(Stream& stream, std::span<const CUgraphNode> nodes, const EdgeData& data) {
  stream.captured.edgeData.insert(data.begin(), data.end());
  std::vector<CUgraphNode>& last = stream.captured.last;
  for (CUgraphNode node : nodes) {
    if (std::ranges::find(last, node) == last.end()) last.push_back(node);
  }
}

/// Into a new graph, if `graph` is null.
void beginCapture(Stream& stream, CUstreamCaptureMode mode, std::shared_ptr<Graph> graph,
                  std::span<const CUgraphNode> after, const EdgeData& data = {}) {
  require(mode <= CU_STREAM_CAPTURE_MODE_RELAXED);
  require(!stream.isLegacy(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  const Lock lock(graphObjects().captureMutex);
  require(stream.captured.capture == nullptr, CUDA_ERROR_ILLEGAL_STATE);
  const bool ownsGraph = graph == nullptr;
  if (ownsGraph) graph = createGraph();
  ++graph->captures;
  const auto capture = std::make_shared<Capture>(graph, &stream, newId(), mode, ownsGraph);
  for (const auto& node : graph->nodes) capture->excused.insert(node->handle());
  join(stream, capture);
  addToLast(stream, after, data);
}

void endCapture(Stream& origin, CUgraph* graph) {
  const Lock lock(graphObjects().captureMutex);
  const CapturePoint point = origin.captured;
  require(point.capture != nullptr, CUDA_ERROR_ILLEGAL_STATE);
  Capture& capture = *point.capture;
  if (capture.origin != &origin) invalidate(capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
  require(capture.mode == CU_STREAM_CAPTURE_MODE_RELAXED ||
              capture.thread == std::this_thread::get_id(),
          CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
  const bool complete = !capture.invalidated && allLeadTo(capture, point.last);
  storeIfWanted(graph, complete ? capture.graph->handle() : nullptr);
  close(capture, complete && graph != nullptr);
  require(!capture.invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  require(complete, CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
}

}  // namespace

bool captureOperation(Stream& stream, Operation& operation) {
  Lock lock;
  Capture* capture = activeCapture(stream, lock);
  if (capture == nullptr) return false;
  GraphNode& node = addNode(*capture->graph, stream.captured.last, std::move(operation));
  node.edgeData = std::exchange(stream.captured.edgeData, {});
  stream.captured.last = {node.handle()};
  return true;
}

bool captureRecord(Stream& stream, Event& event) {
  Lock lock;
  if (activeCapture(stream, lock) == nullptr) return false;
  event.captured = stream.captured;
  event.isCaptured = true;
  return true;
}

bool captureWait(Stream& stream, Event& event) {
  Lock lock;
  Capture* capture = activeCapture(stream, lock);
  if (!event.isCaptured) {
    if (capture != nullptr && event.job())
      invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    return capture != nullptr;
  }
  if (!lock) lock = Lock(graphObjects().captureMutex);
  Capture& events = *event.captured.capture;
  require(!events.ended);
  require(!events.invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  if (stream.isLegacy()) invalidate(events, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  if (capture == nullptr) {
    join(stream, event.captured.capture);
  } else if (capture != &events) {
    invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_MERGE);
  }
  addToLast(stream, event.captured.last, event.captured.edgeData);
  return true;
}

bool isCapturing(Stream& stream) { return capturedGraph(stream) != nullptr; }

CUgraph capturedGraph(Stream& stream) {
  Lock lock;
  const Capture* capture = activeCapture(stream, lock);
  return capture != nullptr ? capture->graph->handle() : nullptr;
}

void requireNotCapturing(Stream& stream) {
  Lock lock;
  if (Capture* capture = activeCapture(stream, lock)) {
    invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  }
}

void requireNoCaptures(Context& context) {
  if (!context.captures) return;
  const Lock lock(graphObjects().captureMutex);
  for (Stream* stream : context.capturingStreams) stream->captured.capture->invalidated = true;
  require(context.capturingStreams.empty(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

void requireNotCaptured(Event& event) {
  if (!event.isCaptured) return;
  const Lock lock(graphObjects().captureMutex);
  invalidate(*event.captured.capture, CUDA_ERROR_CAPTURED_EVENT);
}

void requireSafeDuringCaptures(Context& context) {
  if (!context.captures || captureMode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  const Lock lock(graphObjects().captureMutex);
  for (Stream* stream : context.capturingStreams) {
    Capture& capture = *stream->captured.capture;
    const bool forbids = capture.thread == std::this_thread::get_id()
                             ? capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED
                             : capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
                                   captureMode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    if (forbids) invalidate(capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  }
}

void leaveCapture(Stream& stream) {
  const Lock lock(graphObjects().captureMutex);
  leaveForGood(stream);
}

void abandonCapturesIn(Context& context) {
  const Lock lock(graphObjects().captureMutex);
  while (!context.capturingStreams.empty()) leaveForGood(*context.capturingStreams.back());
}

extern "C" {

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return guarded([&] { beginCapture(*streamOf(stream), mode, nullptr, {}); });
}

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph handle, const CUgraphNode* after,
                                     const CUgraphEdgeData* edges, size_t count,
                                     CUstreamCaptureMode mode) {
  return guarded([&] {
    const std::shared_ptr<Graph> graph = graphObjects().graphs.get(handle);
    const std::vector<CUgraphNode> nodes = nodesOf(*graph, after, count);
    beginCapture(*streamOf(stream), mode, graph, nodes, edgeDataOf(nodes, edges));
  });
}

CUresult cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode* nodes,
                                           const CUgraphEdgeData* edges, size_t count,
                                           unsigned flags) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    require(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    Lock lock;
    Capture* capture = activeCapture(*stream, lock);
    if (capture == nullptr) throw ApiError{CUDA_ERROR_ILLEGAL_STATE};
    // They may be the very array that cuStreamGetCaptureInfo gave out.
    const std::vector<CUgraphNode> wanted = nodesOf(*capture->graph, nodes, count);
    const EdgeData data = edgeDataOf(wanted, edges);
    if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES) {
      stream->captured.edgeData.clear();
      for (CUgraphNode node : std::exchange(stream->captured.last, {}))
        capture->excused.insert(node);
    }
    addToLast(*stream, wanted, data);
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return guarded([&] { endCapture(*streamOf(stream), graph); });
}

CUresult cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id,
                                CUgraph* graph, const CUgraphNode** last,
                                const CUgraphEdgeData** edges, size_t* count) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = findStream(handle);
    stream->context.requireHealthy();
    const Lock lock(graphObjects().captureMutex);
    require(implicitlyCaptured(*stream) == nullptr, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    require(edges == nullptr || last != nullptr);
    Capture* capture = stream->captured.capture.get();
    deref(status) = CU_STREAM_CAPTURE_STATUS_NONE;
    if (capture == nullptr) return;
    *status = capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                   : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    storeIfWanted(id, capture->id);
    storeIfWanted(graph, capture->graph->handle());
    storeIfWanted(last, stream->captured.last.data());
    require(last == nullptr || edges != nullptr || stream->captured.edgeData.empty(),
            CUDA_ERROR_LOSSY_QUERY);
    if (edges != nullptr) {
      std::vector<CUgraphEdgeData>& shown = capture->shownEdges[stream.get()];
      const auto current = listEdges(stream->captured.last, stream->captured.edgeData);
      // In place, since an array that was given out earlier stays valid.
      shown.assign(current.begin(), current.end());
      *edges = shown.data();
    }
    storeIfWanted(count, stream->captured.last.size());
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return cuStreamGetCaptureInfo(stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return guarded([&] {
    require(deref(mode) <= CU_STREAM_CAPTURE_MODE_RELAXED);
    std::swap(*mode, captureMode);
  });
}

}  // extern "C"
}  // namespace lockstep::driver
