#include "interfaces/driver/driver.h"

#include <pthread.h>

#include <cstdlib>

#include "interfaces/driver/context.h"
#include "interfaces/driver/memory/pools.h"
#include "interfaces/driver/tools.h"
#include "support/messages.h"
#include "support/visible_devices.h"
#include "tools/factory/factory.h"

namespace lockstep::driver {
namespace {

/// Work that the program did not wait for gets this long to finish when it exits.
constexpr auto kGraceAtExit = std::chrono::seconds(2);

/// Null in a forked child, which has none of the device's threads.
std::atomic<Gpu*> theGpu = nullptr;

void finishWork(device::Context& context, device::Clock::time_point deadline) {
  device::Scheduler& scheduler = context.device().scheduler();
  const device::JobPointer work = context.markAllWork();
  if (!scheduler.waitUntil(*work, deadline)) {
    note("the program has ended while the device was busy; that work is cancelled");
    context.fail(device::Failure::Other);
    scheduler.waitUntil(*work, deadline + kGraceAtExit);
  }
  context.flushPrintedText();
}

void finishAtExit() {
  Gpu* current = theGpu;
  if (current == nullptr) return;
  current->device.compiler().stop();
  const device::Clock::time_point deadline = device::Clock::now() + kGraceAtExit;
  for (const auto& context : contexts().all()) finishWork(context->work(), deadline);
}

CUresult start() noexcept {
  if (hidesFirstDevice("CUDA_VISIBLE_DEVICES")) return CUDA_ERROR_NO_DEVICE;
  try {
    // Never destroyed: the program's own destructors may use the device after ours have run.
    const auto settings = device::Settings::fromEnvironment();
    static auto& created = *new Gpu(0, settings, tools::makeTool(settings, /*watchesHost=*/true));
    createDefaultPools(created);
    tellToolAtExit(created.device.observer());
    theGpu = &created;
  } catch (const std::exception& error) {
    noteError(error);
    return CUDA_ERROR_NOT_INITIALIZED;
  }
  std::atexit(finishAtExit);
  ::pthread_atfork(nullptr, nullptr, [] { theGpu = nullptr; });
  return CUDA_SUCCESS;
}

}  // namespace

void requireStarted() { onlyGpu(); }

Gpu& onlyGpu() {
  Gpu* current = theGpu;
  require(current != nullptr, CUDA_ERROR_NOT_INITIALIZED);
  return *current;
}

Gpu& gpuOf(CUdevice ordinal) {
  Gpu& gpu = onlyGpu();
  require(ordinal == gpu.ordinal, CUDA_ERROR_INVALID_DEVICE);
  return gpu;
}

uint64_t newId() { return ++lasting<std::atomic<uint64_t>>(); }

extern "C" CUresult cuInit(unsigned flags) {
  return guarded([&] {
    require(flags == 0);
    static const CUresult result = start();
    require(result == CUDA_SUCCESS, result);
    requireStarted();
  });
}

extern "C" CUresult cuDriverGetVersion(int* version) {
  return guarded([&] { deref(version) = CUDA_VERSION; });
}

}  // namespace lockstep::driver
