// The one virtual GPU of the process, and the objects behind the API's handles.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "device/device.h"
#include "driver/handle_table.h"

namespace lockstep::device {
class Function;
}

namespace lockstep::driver {

class Context;
struct Event;
struct Graph;
struct GraphExecutable;
struct GraphMemory;
struct GraphNode;
struct Link;
struct Module;
struct Pool;
struct Stream;

/// The primary context's handle is this record's address, and so survives a reset.
struct PrimaryContext {
  std::mutex mutex;
  unsigned retains = 0;
  unsigned flags = 0;
};

struct Driver {
  Driver(const device::Settings& settings, std::unique_ptr<device::Observer> observer)
      : device(settings, std::move(observer)) {}

  device::Device device;
  PrimaryContext primary;
  std::atomic<uint64_t> lastId = 0;

  HandleTable<CUcontext, Context, CUDA_ERROR_INVALID_CONTEXT> contexts;
  HandleTable<CUstream, Stream> streams;
  HandleTable<CUevent, Event> events;
  HandleTable<CUmodule, Module> modules;
  HandleTable<CUfunction, device::Function> functions;
  HandleTable<CUlinkState, Link> links;
  HandleTable<CUgraph, Graph, CUDA_ERROR_INVALID_VALUE> graphs;
  HandleTable<CUgraphNode, GraphNode, CUDA_ERROR_INVALID_VALUE> nodes;
  HandleTable<CUgraphExec, GraphExecutable, CUDA_ERROR_INVALID_VALUE> executables;

  HandleTable<CUmemoryPool, Pool, CUDA_ERROR_INVALID_VALUE> pools;
  CUmemoryPool defaultPool = nullptr;
  std::atomic<CUmemoryPool> currentPool = nullptr;
  /// By address: the pool that an allocation counts against, and those that graphs have made.
  HandleTable<CUdeviceptr, Pool> poolOfAllocation;
  HandleTable<CUdeviceptr, GraphMemory, CUDA_ERROR_INVALID_VALUE> graphMemory;

  /// Guards what streams and events know of captures.
  std::mutex captureMutex;
};

/// Fails unless cuInit has succeeded in this process.
Driver& driver();

/// Fails unless `ordinal` names the device.
Driver& driverOf(CUdevice ordinal);

}  // namespace lockstep::driver
