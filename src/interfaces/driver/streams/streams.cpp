#include "interfaces/driver/streams/streams.h"

#include <algorithm>

#include "interfaces/driver/graphs/capture.h"
#include "interfaces/driver/streams/objects.h"

namespace lockstep::driver {
namespace {

thread_local bool perThreadDefault = false;
thread_local bool inHostFunction = false;

void enqueueHostCall(const Stream& stream, std::function<void()> call) {
  device::Context& work = stream.context.work();
  const auto action = [&work, call = std::move(call)] {
    work.flushPrintedText();
    inHostFunction = true;
    call();
  };
  stream.enqueue(device::makeAction(action, engine::WorkKind::HostFunction));
}

void requireOfStreams(CUlaunchAttributeID attribute) {
  constexpr std::array kValid{CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
                              CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY,
                              CU_LAUNCH_ATTRIBUTE_PRIORITY,
                              CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
                              CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
                              CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING};
  require(std::ranges::count(kValid, attribute) != 0);
}

int clamped(int priority) { return std::clamp(priority, kGreatestPriority, kLeastPriority); }

}  // namespace

PerThreadDefaultStream::PerThreadDefaultStream() { perThreadDefault = true; }
PerThreadDefaultStream::~PerThreadDefaultStream() { perThreadDefault = false; }

void requireOutsideHostFunction() { require(!inHostFunction, CUDA_ERROR_NOT_PERMITTED); }

std::shared_ptr<Stream> findStream(CUstream handle) {
  if (handle == nullptr) handle = perThreadDefault ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  if (handle == CU_STREAM_LEGACY) return boundContext().legacyStream();
  if (handle == CU_STREAM_PER_THREAD) return boundContext().streamOfThisThread();
  return streamObjects().streams.get(handle);
}

std::shared_ptr<Stream> streamOf(CUstream handle) {
  std::shared_ptr<Stream> stream = findStream(handle);
  stream->context.requireUsable();
  return stream;
}

bool submit(Stream& stream, Operation operation) {
  if (captureOperation(stream, operation)) return false;
  operation.enqueue(stream);
  return true;
}

Operation hostFunctionOperation(CUhostFn function, void* data,
                                const std::shared_ptr<const void>& owner) {
  require(function != nullptr);
  return {{.type = CU_GRAPH_NODE_TYPE_HOST, .host = {function, data}}, [=](const Stream& stream) {
            enqueueHostCall(stream, [function, data, kept = owner, &context = stream.context] {
              if (context.status() == CUDA_SUCCESS) function(data);
            });
          }};
}

// Programs poll in a tight loop, which must not keep the workers from the cores.
CUresult poll(Context& context, bool done) {
  context.requireUsable();
  if (!done) {
    std::this_thread::yield();
    return CUDA_ERROR_NOT_READY;
  }
  context.work().flushPrintedText();
  return CUDA_SUCCESS;
}

CUstream createStream(engine::StreamKind kind, int priority) {
  Context& context = currentContext();
  return streamObjects().streams.add(
      std::make_shared<Stream>(context, context.work().createStream(kind), clamped(priority)));
}

extern "C" {

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return guarded([&] {
    currentContext();
    require(stream != nullptr && (flags & ~CU_STREAM_NON_BLOCKING) == 0);
    using enum engine::StreamKind;
    *stream = createStream(flags == CU_STREAM_DEFAULT ? Blocking : NonBlocking, priority);
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return cuStreamCreateWithPriority(stream, flags, kLeastPriority);
}

CUresult cuStreamDestroy(CUstream stream) {
  return guarded([&] { leaveCapture(*streamObjects().streams.remove(stream)); });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return guarded([&] {
    deref(flags) =
        findStream(stream)->queue->blocking() ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
  });
}

CUresult cuStreamGetPriority(CUstream handle, int* priority) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = findStream(handle);
    const std::scoped_lock lock(streamObjects().attributesMutex);
    deref(priority) = stream->attributes[CU_LAUNCH_ATTRIBUTE_PRIORITY].priority;
  });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return guarded([&] { deref(id) = findStream(stream)->id; });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return guarded([&] { deref(context) = findStream(stream)->context.handle(); });
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice* device) {
  return guarded([&] { deref(device) = findStream(stream)->context.gpu().ordinal; });
}

CUresult cuStreamGetAttribute(CUstream handle, CUlaunchAttributeID attribute,
                              CUlaunchAttributeValue* value) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = findStream(handle);
    requireOfStreams(attribute);
    const std::scoped_lock lock(streamObjects().attributesMutex);
    deref(value) = stream->attributes[attribute];
  });
}

CUresult cuStreamSetAttribute(CUstream handle, CUlaunchAttributeID attribute,
                              const CUlaunchAttributeValue* value) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = findStream(handle);
    requireOfStreams(attribute);
    const std::scoped_lock lock(streamObjects().attributesMutex);
    CUlaunchAttributeValue& kept = stream->attributes[attribute] = deref(value);
    if (attribute == CU_LAUNCH_ATTRIBUTE_PRIORITY) kept.priority = clamped(kept.priority);
  });
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  return guarded([&] {
    const std::shared_ptr<Stream> target = findStream(to);
    const std::shared_ptr<Stream> source = findStream(from);
    require(&target->context == &source->context);
    const std::scoped_lock lock(streamObjects().attributesMutex);
    target->attributes = source->attributes;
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

}  // extern "C"
}  // namespace lockstep::driver
