#include "runtime/runtime.h"

#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/registry.h"
#include "support/messages.h"

namespace lockstep::runtime {
namespace {

struct ThreadState {
  int device = 0;
  bool perThreadDefaultStream = false;
};

thread_local ThreadState thisThread;

struct Runtime {
  std::optional<DriverLibrary> library;
  std::mutex mutex;
  std::map<int, CUcontext> primaryContexts;
};

void announce(const DriverLibrary& library) {
  const char* verbose = std::getenv("LOCKSTEP_VERBOSE");
  if (verbose == nullptr || *verbose == '\0' || std::string_view(verbose) == "0") return;
  note("device: {}{}", library.isVirtual ? "the virtual GPU" : "NVIDIA's driver, " + library.path,
       library.whyNotGpu.empty() ? "" : " (" + library.whyNotGpu + ")");
}

std::optional<DriverLibrary> openLibrary() {
  try {
    DriverLibrary library = openDriver(deviceChoiceFromEnvironment(), registry().images());
    announce(library);
    // The virtual GPU presents itself as the target of the first code that it is given.
    if (library.isVirtual) registry().loadFirstImage(library);
    return library;
  } catch (const Error& error) {
    noteError(error);
    return std::nullopt;
  }
}

Runtime& runtime() {
  // Never destroyed: the program's own destructors may use the device after ours have run.
  static auto& instance = *new Runtime{.library = openLibrary()};
  return instance;
}

bool usesOwnContext(int device) {
  CUcontext context = nullptr;
  check(driver().cuCtxGetCurrent(&context));
  return context != nullptr && context != primaryContext(device);
}

void resetPrimaryContext(int device) {
  check(driver().cuDevicePrimaryCtxReset(device));
  // A reset leaves the context inactive until it is retained again.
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

bool hasDriver() { return runtime().library.has_value(); }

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

// A context that the program made with the driver API stays, and only our part in it starts afresh.
cudaError_t cudaDeviceReset() {
  return guarded([] {
    const int device = currentDevice();
    if (!usesOwnContext(device)) resetPrimaryContext(device);
    registry().reset();
    cudaGetLastError();
  });
}

}  // extern "C"
}  // namespace lockstep::runtime
