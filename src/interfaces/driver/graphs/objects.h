#pragma once

#include "interfaces/driver/driver.h"

namespace lockstep::driver {

struct Graph;
struct GraphExecutable;
struct GraphMemory;
struct GraphNode;
struct UserObject;

/// What the handles of graphs stand for.
struct GraphObjects {
  HandleTable<CUgraph, Graph, CUDA_ERROR_INVALID_VALUE> graphs;
  HandleTable<CUgraphNode, GraphNode, CUDA_ERROR_INVALID_VALUE> nodes;
  HandleTable<CUgraphExec, GraphExecutable, CUDA_ERROR_INVALID_VALUE> executables;
  HandleTable<CUuserObject, UserObject, CUDA_ERROR_INVALID_VALUE> userObjects;
  HandleTable<CUdeviceptr, GraphMemory, CUDA_ERROR_INVALID_VALUE> graphMemory;
  /// Guards what streams and events know of captures.
  std::mutex captureMutex;
};

inline GraphObjects& graphObjects() { return objectsOf<GraphObjects>(); }

}  // namespace lockstep::driver
