#include "interfaces/driver/interprocess/events.h"

#include "interfaces/driver/streams/events.h"
#include "virtual_gpu/device/scheduling/poll.h"

namespace lockstep::driver {

void SharedEvent::recordIn(const Stream& stream) {
  stream.enqueueAction([self = shared_from_this(), number = ++counts().recorded] {
    std::atomic<uint64_t>& reached = self->counts().reached;
    for (uint64_t known = reached;
         known < number && !reached.compare_exchange_weak(known, number);) {
    }
  });
}

std::unique_ptr<device::Command> SharedEvent::makeWait(const device::Context& context) {
  return device::makePoll(context, [self = shared_from_this(), number = counts().recorded.load()] {
    return self->counts().reached >= number;
  });
}

extern "C" {

CUresult cuIpcGetEventHandle(CUipcEventHandle* handle, CUevent event) {
  return guarded([&] {
    const std::shared_ptr<SharedEvent> shared = streamObjects().events.get(event)->shared;
    require(shared != nullptr, CUDA_ERROR_INVALID_HANDLE);
    deref(handle) = packed<CUipcEventHandle>(shared->name());
  });
}

CUresult cuIpcOpenEventHandle(CUevent* event, CUipcEventHandle handle) {
  return guarded([&] {
    const auto name = unpacked<FileName>(handle);
    require(name.process != ::getpid(), CUDA_ERROR_INVALID_CONTEXT);
    deref(event) = streamObjects().events.add(
        std::make_shared<Event>(currentContext(), CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING,
                                std::make_shared<SharedEvent>(openShared(name))));
  });
}

}  // extern "C"
}  // namespace lockstep::driver
