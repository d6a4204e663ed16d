#include "driver/streams.h"

#include <algorithm>

#include "driver/capture.h"

namespace lockstep::driver {
namespace {

thread_local bool perThreadDefault = false;
thread_local bool inHostFunction = false;

std::shared_ptr<Stream> findStream(CUstream handle) {
  if (handle == nullptr) handle = perThreadDefault ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  if (handle == CU_STREAM_LEGACY) return boundContext().legacyStream();
  if (handle == CU_STREAM_PER_THREAD) return boundContext().streamOfThisThread();
  return driver().streams.get(handle);
}

void enqueueHostCall(const Stream& stream, std::function<void()> call) {
  device::Context& work = stream.context.work();
  const auto action = [&work, call = std::move(call)] {
    work.flushPrintedText();
    inHostFunction = true;
    call();
  };
  stream.enqueue(device::makeAction(action, /*mayBlock=*/true));
}

/// Programs poll in a tight loop, which must not keep the workers from the cores.
CUresult poll(Context& context, bool done) {
  context.requireHealthy();
  if (!done) {
    std::this_thread::yield();
    return CUDA_ERROR_NOT_READY;
  }
  context.work().flushPrintedText();
  return CUDA_SUCCESS;
}

/// An event that has been recorded outside any capture, if at all.
std::shared_ptr<Event> observableEvent(CUevent handle) {
  std::shared_ptr<Event> event = driver().events.get(handle);
  require(!event->isCaptured, CUDA_ERROR_CAPTURED_EVENT);
  return event;
}

}  // namespace

PerThreadDefaultStream::PerThreadDefaultStream() { perThreadDefault = true; }
PerThreadDefaultStream::~PerThreadDefaultStream() { perThreadDefault = false; }

void requireOutsideHostFunction() { require(!inHostFunction, CUDA_ERROR_NOT_PERMITTED); }

std::shared_ptr<Stream> streamOf(CUstream handle) {
  std::shared_ptr<Stream> stream = findStream(handle);
  stream->context.requireHealthy();
  return stream;
}

bool submit(Stream& stream, Operation operation) {
  if (captureOperation(stream, operation)) return false;
  operation.enqueue(stream);
  return true;
}

Operation hostFunctionOperation(CUhostFn function, void* data) {
  require(function != nullptr);
  return {{.type = CU_GRAPH_NODE_TYPE_HOST, .host = {function, data}}, [=](const Stream& stream) {
            enqueueHostCall(stream, [=, &context = stream.context] {
              if (context.status() == CUDA_SUCCESS) function(data);
            });
          }};
}

Operation recordOperation(CUevent handle) {
  return {{.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .eventRecord = {handle}},
          [event = driver().events.get(handle)](const Stream& stream) {
            event->setJob(stream.enqueue(nullptr));
            event->isCaptured = false;
          }};
}

Operation waitOperation(CUevent handle) {
  return {{.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .eventWait = {handle}},
          [event = driver().events.get(handle)](const Stream& stream) {
            stream.enqueue(nullptr, event->job());
          }};
}

extern "C" {

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return guarded([&] {
    Context& context = currentContext();
    require(stream != nullptr && (flags & ~CU_STREAM_NON_BLOCKING) == 0);
    *stream = driver().streams.add(
        std::make_shared<Stream>(context, context.work().createStream(flags == CU_STREAM_DEFAULT),
                                 std::clamp(priority, kGreatestPriority, kLeastPriority)));
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return cuStreamCreateWithPriority(stream, flags, kLeastPriority);
}

CUresult cuStreamDestroy(CUstream stream) {
  return guarded([&] { leaveCapture(*driver().streams.remove(stream)); });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return guarded([&] {
    deref(flags) =
        findStream(stream)->queue->blocking() ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
  });
}

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return guarded([&] { deref(priority) = findStream(stream)->priority; });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return guarded([&] { deref(id) = findStream(stream)->id; });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return guarded([&] { deref(context) = findStream(stream)->context.handle(); });
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice* device) {
  return guarded([&] {
    findStream(stream);
    deref(device) = 0;
  });
}

CUresult cuStreamGetAttribute(CUstream handle, CUlaunchAttributeID attribute,
                              CUlaunchAttributeValue* value) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = findStream(handle);
    const std::scoped_lock lock(driver().hintsMutex);
    const bool isFixed =
        attribute == CU_LAUNCH_ATTRIBUTE_PRIORITY && !stream->hints.contains(attribute);
    deref(value) =
        isFixed ? CUlaunchAttributeValue{.priority = stream->priority} : stream->hints[attribute];
  });
}

CUresult cuStreamSetAttribute(CUstream handle, CUlaunchAttributeID attribute,
                              const CUlaunchAttributeValue* value) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = findStream(handle);
    const std::scoped_lock lock(driver().hintsMutex);
    stream->hints[attribute] = deref(value);
  });
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  return guarded([&] {
    const std::scoped_lock lock(driver().hintsMutex);
    findStream(to)->hints = findStream(from)->hints;
  });
}

CUresult cuStreamQuery(CUstream handle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    requireNotCapturing(*stream);
    return poll(stream->context, stream->context.work().idle(*stream->queue));
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = findStream(handle);
    requireNotCapturing(*stream);
    stream->synchronize();
  });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    require(flags <= 1);
    const bool external = flags == 1;
    require(!external || isCapturing(*stream), CUDA_ERROR_ILLEGAL_STATE);
    if (external || !captureWait(*stream, *driver().events.get(event))) {
      submit(*stream, waitOperation(event));
    }
  });
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void* data,
                             unsigned flags) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    require(callback != nullptr && flags == 0);
    requireNotCapturing(*stream);
    enqueueHostCall(*stream,
                    [=, &context = stream->context] { callback(handle, context.status(), data); });
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return guarded([&] { submit(*streamOf(stream), hostFunctionOperation(function, data)); });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return guarded([&] {
    Context& context = currentContext();
    constexpr unsigned kKnown =
        CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS;
    require(event != nullptr && (flags & ~kKnown) == 0);
    require((flags & CU_EVENT_INTERPROCESS) == 0 || (flags & CU_EVENT_DISABLE_TIMING) != 0);
    *event = driver().events.add(std::make_shared<Event>(context, flags));
  });
}

CUresult cuEventDestroy(CUevent event) {
  return guarded([&] { driver().events.remove(event); });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream handle, unsigned flags) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    require(flags <= 1);
    const bool external = flags == 1;
    require(!external || isCapturing(*stream), CUDA_ERROR_ILLEGAL_STATE);
    if (external || !captureRecord(*stream, *driver().events.get(event))) {
      submit(*stream, recordOperation(event));
    }
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return cuEventRecordWithFlags(event, stream, 0);
}

CUresult cuEventQuery(CUevent handle) {
  return guarded([&] {
    const std::shared_ptr<Event> event = observableEvent(handle);
    const device::JobPointer job = event->job();
    return poll(*event->context, !job || job->done());
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return guarded([&] {
    const std::shared_ptr<Event> event = observableEvent(handle);
    if (const device::JobPointer job = event->job()) event->context->wait(*job);
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return guarded([&] {
    const auto timedJob = [](CUevent handle) {
      const std::shared_ptr<Event> event = observableEvent(handle);
      event->context->requireHealthy();
      require(event->job() && (event->flags & CU_EVENT_DISABLE_TIMING) == 0,
              CUDA_ERROR_INVALID_HANDLE);
      return event->job();
    };
    const device::JobPointer first = timedJob(start);
    const device::JobPointer second = timedJob(end);
    require(first->done() && second->done(), CUDA_ERROR_NOT_READY);
    deref(milliseconds) =
        std::chrono::duration<float, std::milli>(second->finishedAt() - first->finishedAt())
            .count();
  });
}

}  // extern "C"
}  // namespace lockstep::driver
