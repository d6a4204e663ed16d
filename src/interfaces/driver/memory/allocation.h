#pragma once

#include <initializer_list>

#include "interfaces/driver/driver.h"

namespace lockstep::driver {

constexpr uint64_t kPageBytes = 4096;

uint64_t availableBytes(const Gpu& gpu);

/// Fails if no allocation holds `address`.
engine::Allocation allocationAt(CUdeviceptr address);

/// For a call that frees: fails unless an allocation of one of these kinds starts at `address`.
void requireStartOf(CUdeviceptr address, std::initializer_list<engine::MemoryKind> kinds,
                    CUresult otherwise = CUDA_ERROR_INVALID_VALUE);

/// For a call that frees memory which the program has freed before, but which is not yet released.
[[noreturn]] void refuseSecondFree(CUdeviceptr address, CUresult code = CUDA_ERROR_INVALID_VALUE);

/// Freeing waits for the device, as it does on hardware, and for the others, so that nothing can be
/// using the memory.
void waitBeforeFreeing();

/// Checks a location. There is one NUMA node.
CUmemLocationType placeOf(const CUmemLocation& location);

inline void requireKnown(CUmemAccess_flags access) {
  require(access <= CU_MEM_ACCESS_FLAGS_PROT_READ || access == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
}

inline bool isHostMemory(engine::MemoryKind kind) {
  return kind == engine::MemoryKind::Pinned || kind == engine::MemoryKind::Registered;
}

}  // namespace lockstep::driver
