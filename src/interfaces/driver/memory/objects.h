#pragma once

#include <map>

#include "interfaces/driver/driver.h"

namespace lockstep::driver {

struct Advice;
struct Array;
struct Mipmap;
struct PhysicalMemory;
struct Pool;
struct Reservation;
struct Texture;

/// What the handles of memory stand for, and what is known of addresses. All devices share those.
struct MemoryObjects {
  HandleTable<CUarray, Array> arrays;
  HandleTable<CUmipmappedArray, Mipmap> mipmaps;
  /// Surface objects too. The handle is the address of the descriptor.
  HandleTable<CUtexObject, Texture, CUDA_ERROR_INVALID_VALUE> textures;

  HandleTable<CUmemoryPool, Pool, CUDA_ERROR_INVALID_VALUE> pools;
  HandleTable<CUdeviceptr, Pool> poolOfAllocation;
  /// What the program has freed, and a stream has yet to release.
  HandleTable<CUdeviceptr, device::OwnedMemory> pendingFrees;

  HandleTable<CUmemGenericAllocationHandle, PhysicalMemory, CUDA_ERROR_INVALID_VALUE> physical;
  HandleTable<CUdeviceptr, Reservation, CUDA_ERROR_INVALID_VALUE> reservations;
  /// Guards the contents of those two kinds of object.
  std::mutex mappingMutex;

  HandleTable<CUdeviceptr, Advice> advice;
  /// By the id of the allocation that holds them.
  std::multimap<uint64_t, engine::Range> managedVariables;
  /// Guards those, and the advice.
  std::mutex hintsMutex;
};

inline MemoryObjects& memoryObjects() { return objectsOf<MemoryObjects>(); }

}  // namespace lockstep::driver
