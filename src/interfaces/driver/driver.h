// The one virtual GPU of the process, and the objects behind the API's handles.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "interfaces/driver/handle_table.h"
#include "virtual_gpu/device/device.h"

namespace lockstep::driver {

class Context;
struct Advice;
struct Array;
struct Event;
struct Graph;
struct GraphExecutable;
struct GraphMemory;
struct GraphNode;
struct KernelHandle;
struct Link;
struct Mipmap;
struct ModuleHandle;
struct PhysicalMemory;
struct Pool;
struct Reservation;
struct Stream;
struct Texture;
struct UserObject;

constexpr size_t kPoolKinds = 8;

/// The primary context's handle is this record's address, and so survives a reset.
struct PrimaryContext {
  std::mutex mutex;
  unsigned retains = 0;
  unsigned flags = 0;
  bool isActive = false;  ///< Retained since it was last reset.
};

struct Driver {
  Driver(const device::Settings& settings, std::unique_ptr<engine::DeviceObserver> observer)
      : device(settings, std::move(observer)) {}

  device::Device device;
  PrimaryContext primary;
  std::atomic<uint64_t> lastId = 0;

  HandleTable<CUcontext, Context, CUDA_ERROR_INVALID_CONTEXT> contexts;
  HandleTable<CUstream, Stream> streams;
  HandleTable<CUevent, Event> events;
  HandleTable<CUmodule, ModuleHandle> modules;
  HandleTable<CUfunction, KernelHandle> functions;
  HandleTable<CUlinkState, Link> links;
  HandleTable<CUgraph, Graph, CUDA_ERROR_INVALID_VALUE> graphs;
  HandleTable<CUgraphNode, GraphNode, CUDA_ERROR_INVALID_VALUE> nodes;
  HandleTable<CUgraphExec, GraphExecutable, CUDA_ERROR_INVALID_VALUE> executables;
  HandleTable<CUuserObject, UserObject, CUDA_ERROR_INVALID_VALUE> userObjects;

  HandleTable<CUarray, Array> arrays;
  HandleTable<CUmipmappedArray, Mipmap> mipmaps;
  /// Surface objects too. The handle is the address of the descriptor.
  HandleTable<CUtexObject, Texture, CUDA_ERROR_INVALID_VALUE> textures;

  HandleTable<CUmemoryPool, Pool, CUDA_ERROR_INVALID_VALUE> pools;
  /// By the kind of memory that they hold: see pools.cpp.
  std::array<CUmemoryPool, kPoolKinds> defaultPools{};
  std::array<std::atomic<CUmemoryPool>, kPoolKinds> currentPools{};

  // By address
  HandleTable<CUdeviceptr, Pool> poolOfAllocation;
  /// What the program has freed, and a stream has yet to release.
  HandleTable<CUdeviceptr, device::OwnedMemory> pendingFrees;
  HandleTable<CUdeviceptr, Advice> advice;
  HandleTable<CUdeviceptr, GraphMemory, CUDA_ERROR_INVALID_VALUE> graphMemory;

  HandleTable<CUmemGenericAllocationHandle, PhysicalMemory, CUDA_ERROR_INVALID_VALUE> physical;
  HandleTable<CUdeviceptr, Reservation, CUDA_ERROR_INVALID_VALUE> reservations;
  /// Guards the contents of those two kinds of object.
  std::mutex mappingMutex;

  /// By the id of the allocation that holds them.
  std::multimap<uint64_t, engine::Range> managedVariables;
  /// Guards those, the advice on managed memory and the attributes of streams.
  std::mutex hintsMutex;

  std::atomic<uint64_t> physicalBytes = 0;
  std::atomic<uint64_t> mostGraphBytes = 0;

  /// Guards what streams and events know of captures.
  std::mutex captureMutex;
};

/// Fails unless cuInit has succeeded in this process.
Driver& driver();

/// Fails unless `ordinal` names the device.
Driver& driverOf(CUdevice ordinal);

}  // namespace lockstep::driver
