// One piece of global memory, as the device and its observers know it.
#pragma once

#include <string>

#include "virtual_gpu/engine/launch.h"

namespace lockstep::engine {

enum class MemoryKind : uint8_t {
  Device,
  Managed,
  Pinned,
  Registered,     ///< The program's own memory, opened to kernels.
  Module,         ///< A module's variables or code.
  ManagedModule,  ///< Those that the host reads and writes directly.
  Internal,       ///< Arguments, the device heap and the like.
};

/// A bit for each of the GPUs that a device presents itself as.
using GpuSet = uint16_t;
constexpr GpuSet kAllGpus = 0xffff;
constexpr GpuSet only(unsigned gpu) { return 1U << gpu; }

struct Allocation {
  uint64_t address = 0;
  uint64_t size = 0;
  MemoryKind kind = MemoryKind::Device;
  bool writable = true;         ///< By kernels.
  unsigned flags = 0;           ///< Kept for the API that made it.
  const void* owner = nullptr;  ///< The context with which it ends, if any.
  std::string name;             ///< For messages; empty for the program's own allocations.
  uint64_t id = 0;              ///< Never used twice.
  uint64_t distance = 0;        ///< As Range has it.
  uint8_t gpu = 0;              ///< Whose memory it takes.
  GpuSet openTo = kAllGpus;     ///< Whose kernels can reach it.
  uint32_t slack = 0;           ///< Bytes past the end that kernels may touch without a fault.

  Range range() const { return {address, size, writable, distance}; }
  bool contains(uint64_t begin, uint64_t bytes) const { return range().contains(begin, bytes); }
  bool isOfModule() const {
    return kind == MemoryKind::Module || kind == MemoryKind::ManagedModule;
  }
};

}  // namespace lockstep::engine
