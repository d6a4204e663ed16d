// How the stand-ins for NVIDIA's libraries reach the virtual GPU.
#pragma once

#include "interfaces/driver/host_work.h"
#include "interfaces/runtime/driver_library.h"

namespace lockstep::libraries {

using driver::ByteUse;
using driver::DeviceBytes;

struct DriverFailure {
  CUresult result;
};

inline void check(CUresult result) {
  if (result != CUDA_SUCCESS) throw DriverFailure{result};
}

/// The driver, which has been started.
const runtime::DriverFunctions& started();

/// Whether anything in this process has started it.
bool hasStarted();

/// The same, but it also gives the thread device 0's primary context, if it has none.
const runtime::DriverFunctions& current();

/// For a driver that has been started.
driver::HostWork& hostWork();

CUdevice currentDevice();

/// Fails, with a message, unless it is the current device's. A kernel could not be launched in it.
void requireOwnStream(CUstream stream, const char* function);

inline uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

/// For elements that are all used, and lie next to each other.
template <class Value>
Value* use(DeviceBytes& memory, uint64_t address, uint64_t count, ByteUse how) {
  std::byte* storage = memory.locate(address, count * sizeof(Value), how);
  memory.tellTool(address, count * sizeof(Value), how);
  return reinterpret_cast<Value*>(storage);
}

}  // namespace lockstep::libraries
