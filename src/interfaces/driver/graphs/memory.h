// What graphs allocate. It has its address from when the node is made, and counts as allocated from
// the call that launches the node to the call that frees it.
#pragma once

#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

/// Stores the address.
Operation graphAllocationOperation(const CUmemPoolProps& properties, uint64_t bytes,
                                   CUdeviceptr& address);
Operation graphFreeOperation(CUdeviceptr address);

/// For either operation, as it joins a graph. Fails if the memory may not be freed there.
void admitMemoryNode(const Operation& operation, uint64_t graphId);

bool isGraphMemory(CUdeviceptr address);
bool isAllocated(CUdeviceptr graphMemory);

// Both fail unless it is allocated.

/// No kernel may be using it.
void freeGraphMemory(CUdeviceptr address);
void freeGraphMemory(CUdeviceptr address, const Stream& inOrderOf);

}  // namespace lockstep::driver
