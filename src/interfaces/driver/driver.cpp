#include "interfaces/driver/driver.h"

#include <pthread.h>

#include <cstdlib>

#include "interfaces/driver/context.h"
#include "interfaces/driver/memory/pools.h"
#include "interfaces/driver/tools.h"
#include "support/messages.h"
#include "support/visible_devices.h"
#include "target/amd_chips.h"
#include "tools/factory/factory.h"

namespace lockstep::driver {
namespace {

/// Work that the program did not wait for gets this long to finish when it exits.
constexpr auto kGraceAtExit = std::chrono::seconds(2);

struct Machine {
  explicit Machine(const device::Settings& settings)
      : device(settings, tools::makeTool(settings, /*watchesHost=*/true)) {}

  device::Device device;
  std::deque<Gpu> gpus;
};

/// Null in a forked child, which has none of the device's threads.
std::atomic<Machine*> theMachine = nullptr;

Machine& machine() {
  Machine* current = theMachine;
  require(current != nullptr, CUDA_ERROR_NOT_INITIALIZED);
  return *current;
}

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
  Machine* current = theMachine;
  if (current == nullptr) return;
  current->device.compiler().stop();
  const device::Clock::time_point deadline = device::Clock::now() + kGraceAtExit;
  for (const auto& context : contexts().all()) finishWork(context->work(), deadline);
}

CUresult start() noexcept {
  try {
    const auto settings = device::Settings::fromEnvironment();
    const std::vector<unsigned> slots = visibleDevices("CUDA_VISIBLE_DEVICES", settings.gpus);
    if (slots.empty()) return CUDA_ERROR_NO_DEVICE;
    // Never destroyed: the program's own destructors may use the device after ours have run.
    static auto& created = *new Machine(settings);
    for (const unsigned slot : slots)
      createDefaultPools(
          created.gpus.emplace_back(static_cast<CUdevice>(created.gpus.size()), slot));
    tellToolAtExit(created.device.observer());
    theMachine = &created;
  } catch (const std::exception& error) {
    noteError(error);
    return CUDA_ERROR_NOT_INITIALIZED;
  }
  std::atexit(finishAtExit);
  ::pthread_atfork(nullptr, nullptr, [] { theMachine = nullptr; });
  return CUDA_SUCCESS;
}

}  // namespace

void requireStarted() { machine(); }

device::Device& theDevice() { return machine().device; }
std::deque<Gpu>& gpus() { return machine().gpus; }

Gpu& gpuOf(CUdevice ordinal) {
  require(static_cast<size_t>(ordinal) < gpus().size(), CUDA_ERROR_INVALID_DEVICE);
  return gpus()[ordinal];
}

bool canBePeers(const Gpu& gpu, const Gpu& other) {
  return &gpu != &other && theDevice().settings().hasPeers;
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

/// For a program that takes us for ROCm, whose warps are whole waves.
extern "C" __LOCKSTEP_API void cuLockstepPreferAmd(bool hasCode) {
  guarded([&] {
    device::Device& device = theDevice();
    if (!hasCode && device.settings().target == nullptr)
      device.admit(firstTargetOf(Vendor::Amd).name);
    if (device.target().vendor() == Vendor::Amd)
      device.offerWarpSize(usualWaveSize(device.target()));
  });
}

extern "C" CUresult cuDriverGetVersion(int* version) {
  return guarded([&] { deref(version) = CUDA_VERSION; });
}

}  // namespace lockstep::driver
