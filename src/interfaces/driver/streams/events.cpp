#include "interfaces/driver/streams/events.h"

#include "interfaces/driver/graphs/capture.h"
#include "interfaces/driver/interprocess/events.h"
#include "interfaces/driver/streams/objects.h"

namespace lockstep::driver {
namespace {

/// An event that has been recorded outside any capture, if at all.
std::shared_ptr<Event> observableEvent(CUevent handle) {
  std::shared_ptr<Event> event = streamObjects().events.get(handle);
  event->context->requireUsable();
  requireNotCaptured(*event);
  return event;
}

/// Whether the flags of a record or a wait ask for a node of its own in the graph being captured.
bool isExternal(unsigned flags, Stream& stream) {
  require(flags <= CU_EVENT_RECORD_EXTERNAL);
  require(flags == 0 || isCapturing(stream), CUDA_ERROR_ILLEGAL_STATE);
  return flags != 0;
}

}  // namespace

Operation recordOperation(CUevent handle) {
  return {{.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .eventRecord = {handle}},
          [event = streamObjects().events.get(handle)](const Stream& stream) {
            if (event->shared) event->shared->recordIn(stream);
            event->setJob(stream.enqueue(nullptr));
            event->isCaptured = false;
          }};
}

Operation waitOperation(CUevent handle) {
  return {{.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .eventWait = {handle}},
          [event = streamObjects().events.get(handle)](const Stream& stream) {
            stream.enqueue(event->shared ? event->shared->makeWait(stream.context.work()) : nullptr,
                           event->job());
          }};
}

std::shared_ptr<Event> eventFor(const Stream& stream, CUevent handle) {
  std::shared_ptr<Event> event = streamObjects().events.get(handle);
  require(event->context == &stream.context, CUDA_ERROR_INVALID_HANDLE);
  return event;
}

void record(CUevent event, Stream& stream) {
  if (!captureRecord(stream, *eventFor(stream, event))) submit(stream, recordOperation(event));
}

extern "C" {

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return guarded([&] {
    Context& context = currentContext();
    constexpr unsigned kKnown =
        CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS;
    require(event != nullptr && (flags & ~kKnown) == 0);
    require((flags & CU_EVENT_INTERPROCESS) == 0 || (flags & CU_EVENT_DISABLE_TIMING) != 0);
    *event = streamObjects().events.add(std::make_shared<Event>(
        context, flags,
        (flags & CU_EVENT_INTERPROCESS) != 0 ? std::make_shared<SharedEvent>() : nullptr));
  });
}

CUresult cuEventDestroy(CUevent event) {
  return guarded([&] { streamObjects().events.remove(event); });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream handle, unsigned flags) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    if (!isExternal(flags, *stream)) return record(event, *stream);
    eventFor(*stream, event);
    submit(*stream, recordOperation(event));
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return cuEventRecordWithFlags(event, stream, 0);
}

CUresult cuEventQuery(CUevent handle) {
  return guarded([&] {
    const std::shared_ptr<Event> event = observableEvent(handle);
    const device::JobPointer job = event->job();
    return poll(*event->context, (!job || event->context->work().isDone(*job)) &&
                                     (!event->shared || event->shared->isReached()));
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return guarded([&] {
    const std::shared_ptr<Event> event = observableEvent(handle);
    if (const device::JobPointer job = event->job()) event->context->wait(*job);
    if (!event->shared) return;
    device::Context& work = event->context->work();
    event->context->wait(*work.enqueue(*work.createStream(), event->shared->makeWait(work)));
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return guarded([&] {
    const auto timedJob = [](CUevent handle) {
      const std::shared_ptr<Event> event = observableEvent(handle);
      require(event->job() && (event->flags & CU_EVENT_DISABLE_TIMING) == 0,
              CUDA_ERROR_INVALID_HANDLE);
      return event->job();
    };
    const device::JobPointer first = timedJob(start);
    const device::JobPointer second = timedJob(end);
    require(&observableEvent(start)->context->gpu() == &observableEvent(end)->context->gpu(),
            CUDA_ERROR_INVALID_HANDLE);
    device::Context& work = observableEvent(end)->context->work();
    require(work.isDone(*first) && work.isDone(*second), CUDA_ERROR_NOT_READY);
    deref(milliseconds) =
        std::chrono::duration<float, std::milli>(second->finishedAt() - first->finishedAt())
            .count();
  });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    if (isExternal(flags, *stream) || !captureWait(*stream, *streamObjects().events.get(event)))
      submit(*stream, waitOperation(event));
  });
}

}  // extern "C"
}  // namespace lockstep::driver
