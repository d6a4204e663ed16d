#include "interfaces/runtime/runtime.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

#include "interfaces/runtime/code/registry.h"
#include "support/messages.h"
#include "support/visible_devices.h"

namespace lockstep::runtime {
namespace {

struct ThreadState {
  int device = 0;
  bool perThreadDefaultStream = false;
};

thread_local ThreadState thisThread;

std::atomic<bool> followsFirstImage = true;
std::atomic<bool> prefersAmd = false;

struct Runtime {
  const DriverLibrary* library = nullptr;  ///< Null if there is no device.
  std::mutex mutex;
  std::map<int, CUcontext> primaryContexts;
};

void announce(const DriverLibrary& library) {
  const char* verbose = std::getenv("LOCKSTEP_VERBOSE");
  if (verbose == nullptr || *verbose == '\0' || std::string_view(verbose) == "0") return;
  note("device: {}{}", library.title(),
       library.whyNotGpu.empty() ? "" : " (" + library.whyNotGpu + ")");
}

const DriverLibrary* openLibrary() {
  try {
    const auto* library = new DriverLibrary(
        openDriver(device::deviceChoiceFromEnvironment(), registry().images(), prefersAmd));
    announce(*library);
    return library;
  } catch (const Error& error) {
    noteError(error);
    return nullptr;
  }
}

/// Chosen once, for this API and for the program's own calls of the driver. Null if there is none.
const DriverLibrary* chosenLibrary() {
  static const DriverLibrary* const library = openLibrary();
  return library;
}

const DriverLibrary* startedLibrary() {
  const DriverLibrary* library = chosenLibrary();
  if (library == nullptr || !library->isVirtual) return library;
  if ((prefersAmd || std::ranges::any_of(registry().images(), isAmdCodeObject)) &&
      visibleDevices("HIP_VISIBLE_DEVICES", device::gpuCountFromEnvironment()).empty())
    return nullptr;
  // The driver has said why it does not start.
  if (library->functions.cuInit(0) != CUDA_SUCCESS) return nullptr;
  // The virtual GPU presents itself as the target of the first code that it is given.
  if (followsFirstImage) registry().loadFirstImage(*library);
  if (prefersAmd)
    reinterpret_cast<void (*)(bool)>(::dlsym(library->handle, "cuLockstepPreferAmd"))(
        !registry().images().empty());
  return library;
}

Runtime& runtime() {
  // Never destroyed: the program's own destructors may use the device after ours have run.
  static auto& instance = *new Runtime{.library = startedLibrary()};
  return instance;
}

bool usesOwnContext(int device) {
  CUcontext context = nullptr;
  check(driver().cuCtxGetCurrent(&context));
  return context != nullptr && context != primaryContext(device);
}

/// A reset, through either API, leaves the context inactive until it is retained again.
void reviveIfReset(int device) {
  unsigned flags = 0;
  int isActive = 0;
  check(driver().cuDevicePrimaryCtxGetState(device, &flags, &isActive));
  if (isActive != 0) return;
  Runtime& state = runtime();
  const std::scoped_lock lock(state.mutex);
  if (CUcontext& primary = state.primaryContexts[device]; primary != nullptr) {
    check(driver().cuDevicePrimaryCtxRetain(&primary, device));
    check(driver().cuDevicePrimaryCtxRelease(device));
  }
}

}  // namespace

PerThreadDefaultStream::PerThreadDefaultStream() { thisThread.perThreadDefaultStream = true; }
PerThreadDefaultStream::~PerThreadDefaultStream() { thisThread.perThreadDefaultStream = false; }

bool hasDriver() { return runtime().library != nullptr; }

const DriverLibrary& driverLibrary() {
  require(hasDriver(), cudaErrorNoDevice);
  return *runtime().library;
}

const DriverFunctions& driver() {
  const DriverLibrary& library = driverLibrary();
  return thisThread.perThreadDefaultStream ? library.perThreadFunctions : library.functions;
}

const DriverFunctions& current() {
  const DriverFunctions& functions = driver();
  CUcontext context = nullptr;
  check(functions.cuCtxGetCurrent(&context));
  if (context == nullptr) selectDevice(thisThread.device);
  reviveIfReset(thisThread.device);
  return functions;
}

CUcontext primaryContext(int device) {
  Runtime& state = runtime();
  const std::scoped_lock lock(state.mutex);
  CUcontext& primary = state.primaryContexts[device];
  if (primary == nullptr) check(driver().cuDevicePrimaryCtxRetain(&primary, device));
  return primary;
}

CUcontext currentContext() {
  CUcontext context = nullptr;
  check(current().cuCtxGetCurrent(&context));
  return context;
}

void requireDevice(int device) { check(driver().cuDeviceGet(&device, device)); }

void selectDevice(int device) {
  check(driver().cuCtxSetCurrent(primaryContext(device)));
  thisThread.device = device;
}

int currentDevice() {
  CUdevice device = 0;
  return driver().cuCtxGetDevice(&device) == CUDA_SUCCESS ? device : thisThread.device;
}

extern "C" {

/// For the library that -lcuda stands for. Null if the driver lacks it, or there is no driver.
__LOCKSTEP_API void* __cudaLockstepDriverFunction(const char* name) {
  return chosenLibrary() != nullptr ? ::dlsym(chosenLibrary()->handle, name) : nullptr;
}

/// For an interpreter, whose libraries come in any order and with code for any GPU.
__LOCKSTEP_API void __cudaLockstepIgnoreFirstImage() { followsFirstImage = false; }

/// For a program that has loaded the library in the place of ROCm's.
__LOCKSTEP_API void __cudaLockstepPreferAmd() { prefersAmd = true; }

// A context that the program made with the driver API stays, and only our part in it starts afresh.
cudaError_t cudaDeviceReset() {
  return guarded([] {
    const int device = currentDevice();
    if (!usesOwnContext(device)) check(driver().cuDevicePrimaryCtxReset(device));
    reviveIfReset(device);
    registry().reset();
    cudaGetLastError();
  });
}

}  // extern "C"
}  // namespace lockstep::runtime
