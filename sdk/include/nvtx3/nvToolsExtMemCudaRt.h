// Says that memory is initialised, though no kernel or copy has written it.
#pragma once

#include <cuda_runtime_api.h>

#include "nvToolsExtMem.h"

typedef nvtxMemRegionsResizeBatch_t nvtxMemMarkInitializedBatch_t;

static __inline__ void nvtxMemCudaMarkInitialized(nvtxDomainHandle_t domain, cudaStream_t stream,
                                                  uint8_t isPerThreadStream,
                                                  const nvtxMemMarkInitializedBatch_t* ranges) {
  void* function = __lockstepMemoryFunction(__kLockstepMarkInitialized);
  if (function != NULL)
    ((__typeof__(&nvtxMemCudaMarkInitialized))function)(domain, stream, isPerThreadStream, ranges);
}
