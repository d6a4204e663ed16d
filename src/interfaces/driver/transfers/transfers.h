// What all copies and fills share: the checks on their addresses, and the rules for waiting.
#pragma once

#include "interfaces/driver/streams/streams.h"
#include "virtual_gpu/device/memory/transfer.h"

namespace lockstep::driver {

constexpr uint64_t kMaxCopyPitch = 0x7fffffff;

/// Whether a call is one without "Async" in its name.
enum class Blocking : bool { No, Yes };
enum class Use : bool { Read, Write };
enum class Residence { Device, Managed, Pinned, Pageable };

/// Fails unless all of the extent is in one allocation, or may be the program's own memory.
Residence checkRange(CUmemorytype type, const device::Strided& place, const device::Extent& extent,
                     Use use);

/// One side of a CUDA_MEMCPY3D.
struct Box {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  uint64_t x, y, z, pitch, height;
};

struct CheckedCopy {
  device::Copy copy;
  Residence to = Residence::Device;
  Residence from = Residence::Device;
};

CheckedCopy checkCopy(const device::Copy& copy, CUmemorytype toType, CUmemorytype fromType);
CheckedCopy checkCopy(const Box& to, const Box& from, const device::Extent& extent);

Operation operationOf(const device::Copy& copy);

/// Waits for the copy where the reference's "API synchronization behavior" says so.
void runCopy(const CheckedCopy& checked, Stream& stream, Blocking blocking);

/// Whether a blocking call must wait for work that has this memory at one end.
bool blockingCallWaits(Residence memory, const Context& context);

}  // namespace lockstep::driver
