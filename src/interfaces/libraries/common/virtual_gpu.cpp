#include "interfaces/libraries/common/virtual_gpu.h"

#include <dlfcn.h>

#include "support/messages.h"

namespace lockstep::libraries {
namespace {

const runtime::DriverLibrary& library() {
  // Never destroyed: the program's own destructors may use the device after ours have run.
  static const auto& opened =
      *new runtime::DriverLibrary(runtime::openDriver(device::DeviceChoice::Virtual));
  return opened;
}

}  // namespace

const runtime::DriverFunctions& started() {
  check(library().functions.cuInit(0));
  return library().functions;
}

bool hasStarted() {
  int count = 0;
  return library().functions.cuDeviceGetCount(&count) == CUDA_SUCCESS;
}

const runtime::DriverFunctions& current() {
  const runtime::DriverFunctions& functions = started();
  CUcontext context = nullptr;
  check(functions.cuCtxGetCurrent(&context));
  if (context != nullptr) return functions;
  check(functions.cuDevicePrimaryCtxRetain(&context, 0));
  check(functions.cuCtxSetCurrent(context));
  return functions;
}

driver::HostWork& hostWork() {
  static driver::HostWork& work = *reinterpret_cast<driver::HostWork* (*)()>(
      ::dlsym(library().handle, driver::kHostWorkSymbol))();
  return work;
}

CUdevice currentDevice() {
  CUdevice device = 0;
  check(current().cuCtxGetDevice(&device));
  return device;
}

void requireOwnStream(CUstream stream, const char* function) {
  CUdevice device = 0;
  check(current().cuStreamGetDevice(stream, &device));
  if (device == currentDevice()) return;
  note("error: {}: the stream is device {}'s, and the current device is {}", function, device,
       currentDevice());
  throw DriverFailure{CUDA_ERROR_INVALID_HANDLE};
}

}  // namespace lockstep::libraries
