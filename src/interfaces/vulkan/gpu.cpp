#include "interfaces/vulkan/gpu.h"

#include <algorithm>

namespace lockstep::vulkan {

using libraries::started;

Gpu::Gpu() : functions_(started()) {
  static const CUcontext context = [&] {
    CUcontext primary = nullptr;
    check(functions_.cuDevicePrimaryCtxRetain(&primary, 0));
    return primary;
  }();
  check(functions_.cuCtxPushCurrent(context));
}

Gpu::~Gpu() { functions_.cuCtxPopCurrent(nullptr); }

void Mark::add(CUstream stream) {
  const Gpu gpu;
  CUevent event = nullptr;
  check(gpu->cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  events_.emplace_back(event, gpu->cuEventDestroy);
  check(gpu->cuEventRecord(event, stream));
}

void Mark::add(const Mark& other) {
  events_.insert(events_.end(), other.events_.begin(), other.events_.end());
}

void Mark::holdBack(CUstream stream) const {
  const Gpu gpu;
  for (const auto& event : events_) check(gpu->cuStreamWaitEvent(stream, event.get(), 0));
}

bool Mark::isReached() const {
  const Gpu gpu;
  return std::ranges::all_of(events_, [&](const auto& event) {
    const CUresult result = gpu->cuEventQuery(event.get());
    if (result != CUDA_ERROR_NOT_READY) check(result);
    return result == CUDA_SUCCESS;
  });
}

void Mark::wait() const {
  const Gpu gpu;
  for (const auto& event : events_) check(gpu->cuEventSynchronize(event.get()));
}

Stream makeStream() {
  const Gpu gpu;
  CUstream stream = nullptr;
  check(libraries::hostWork().createVulkanStream(&stream));
  return {stream, gpu->cuStreamDestroy};
}

void upload(CUstream stream, const char* name, uint64_t address, std::vector<std::byte> bytes) {
  const Gpu gpu;
  check(libraries::hostWork().enqueue(
      stream, name, [address, bytes = std::move(bytes)](driver::DeviceBytes& memory) {
        std::ranges::copy(bytes, libraries::use<std::byte>(memory, address, bytes.size(),
                                                           driver::ByteUse::Write));
      }));
}

}  // namespace lockstep::vulkan
