#include "runtime/runtime.h"

#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/registry.h"
#include "support/cuda_error_text.h"
#include "support/messages.h"

namespace lockstep::runtime {
namespace {

struct ThreadState {
  cudaError_t lastError = cudaSuccess;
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
  require(instance.library.has_value(), cudaErrorNoDevice);
  return instance;
}

/// A fault leaves the context unusable, and its error stays until the device is reset.
bool isSticky(cudaError_t error) {
  return error == cudaErrorIllegalAddress || error == cudaErrorAssert ||
         (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
}

struct ErrorText {
  const char* name;
  std::string phrase;
};

const ErrorText& textOf(cudaError_t error) {
  constexpr int kUnknown = -1;
  static const auto& texts = *new std::map<int, ErrorText>{
      {kUnknown, {"unrecognized error code", "unrecognized error code"}},
#define __LOCKSTEP_ERROR(name, value) {value, {#name, describeCudaError(value, #name)}},
#include "lockstep/runtime_errors.inc"
#undef __LOCKSTEP_ERROR
  };
  return texts.at(texts.contains(error) ? error : kUnknown);
}

}  // namespace

PerThreadDefaultStream::PerThreadDefaultStream() { thisThread.perThreadDefaultStream = true; }
PerThreadDefaultStream::~PerThreadDefaultStream() { thisThread.perThreadDefaultStream = false; }

const DriverLibrary& driverLibrary() { return *runtime().library; }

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

void selectDevice(int device) {
  check(driver().cuCtxSetCurrent(primaryContext(device)));
  thisThread.device = device;
}

int currentDevice() {
  CUdevice device = 0;
  return driver().cuCtxGetDevice(&device) == CUDA_SUCCESS ? device : thisThread.device;
}

cudaError_t record(cudaError_t error) {
  if (error != cudaSuccess && error != cudaErrorNotReady) thisThread.lastError = error;
  return error;
}

cudaError_t errorOfCurrentException() {
  try {
    throw;
  } catch (const ApiError& error) {
    return error.code;
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  } catch (const std::exception& error) {
    noteError(error);
    return cudaErrorUnknown;
  }
}

extern "C" {

cudaError_t cudaPeekAtLastError() { return thisThread.lastError; }

cudaError_t cudaGetLastError() {
  const cudaError_t error = thisThread.lastError;
  if (!isSticky(error)) thisThread.lastError = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) { return textOf(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return textOf(error).phrase.c_str(); }

cudaError_t cudaDeviceReset() {
  return guarded([] {
    const DriverFunctions& functions = driver();
    const int device = currentDevice();
    check(functions.cuDevicePrimaryCtxReset(device));
    registry().reset();
    thisThread.lastError = cudaSuccess;

    // A reset leaves the context inactive until it is retained again.
    Runtime& state = runtime();
    const std::scoped_lock lock(state.mutex);
    if (CUcontext& primary = state.primaryContexts[device]; primary != nullptr) {
      check(functions.cuDevicePrimaryCtxRetain(&primary, device));
      check(functions.cuDevicePrimaryCtxRelease(device));
    }
  });
}

}  // extern "C"
}  // namespace lockstep::runtime
