#include "interfaces/driver/driver.h"

#include <pthread.h>

#include <cstdlib>

#include "interfaces/driver/context.h"
#include "interfaces/driver/memory/pools.h"
#include "interfaces/driver/tools.h"
#include "support/messages.h"
#include "support/visible_devices.h"

namespace lockstep::driver {
namespace {

/// Work that the program did not wait for gets this long to finish when it exits.
constexpr auto kGraceAtExit = std::chrono::seconds(2);

/// Null in a forked child, which has none of the device's threads.
std::atomic<Driver*> theDriver = nullptr;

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
  Driver* current = theDriver;
  if (current == nullptr) return;
  current->device.compiler().stop();
  const device::Clock::time_point deadline = device::Clock::now() + kGraceAtExit;
  for (const auto& context : current->contexts.all()) finishWork(context->work(), deadline);
}

CUresult start() noexcept {
  if (hidesFirstDevice("CUDA_VISIBLE_DEVICES")) return CUDA_ERROR_NO_DEVICE;
  try {
    // Never destroyed: the program's own destructors may use the device after ours have run.
    static auto& created = *new Driver(device::Settings::fromEnvironment(), makeObserver());
    createDefaultPools(created);
    tellToolAtExit(created.device.observer());
    theDriver = &created;
  } catch (const std::exception& error) {
    noteError(error);
    return CUDA_ERROR_NOT_INITIALIZED;
  }
  std::atexit(finishAtExit);
  ::pthread_atfork(nullptr, nullptr, [] { theDriver = nullptr; });
  return CUDA_SUCCESS;
}

}  // namespace

Driver& driver() {
  Driver* current = theDriver;
  require(current != nullptr, CUDA_ERROR_NOT_INITIALIZED);
  return *current;
}

Driver& driverOf(CUdevice ordinal) {
  Driver& current = driver();
  require(ordinal == 0, CUDA_ERROR_INVALID_DEVICE);
  return current;
}

extern "C" CUresult cuInit(unsigned flags) {
  return guarded([&] {
    require(flags == 0);
    static const CUresult result = start();
    require(result == CUDA_SUCCESS, result);
    driver();
  });
}

extern "C" CUresult cuDriverGetVersion(int* version) {
  return guarded([&] { deref(version) = CUDA_VERSION; });
}

}  // namespace lockstep::driver
