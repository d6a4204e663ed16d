// How many blocks fit on a multiprocessor, from a device's and a kernel's properties alone.
#ifndef __cuda_occupancy_h__
#define __cuda_occupancy_h__

#include <limits.h>
#include <stddef.h>

#ifdef __CUDACC__
#define __API static inline __host__ __device__
#define __MEMBER __host__ __device__
#else
#define __API static inline
#define __MEMBER
#endif

typedef enum cudaOccError_enum {
  CUDA_OCC_SUCCESS,
  CUDA_OCC_ERROR_INVALID_INPUT,
  CUDA_OCC_ERROR_UNKNOWN_DEVICE,
} cudaOccError;

typedef enum cudaOccPartitionedGCConfig_enum {
  PARTITIONED_GC_OFF,
  PARTITIONED_GC_ON,
  PARTITIONED_GC_ON_STRICT,
} cudaOccPartitionedGCConfig;

typedef enum cudaOccFuncShmemConfig_enum {
  FUNC_SHMEM_LIMIT_DEFAULT,
  FUNC_SHMEM_LIMIT_OPTIN,
} cudaOccFuncShmemConfig;

typedef enum cudaOccCacheConfig_enum {
  CACHE_PREFER_NONE,
  CACHE_PREFER_SHARED,
  CACHE_PREFER_L1,
  CACHE_PREFER_EQUAL,
} cudaOccCacheConfig;

typedef enum cudaOccCarveoutConfig_enum {
  SHAREDMEM_CARVEOUT_DEFAULT = -1,
  SHAREDMEM_CARVEOUT_MAX_L1 = 0,
  SHAREDMEM_CARVEOUT_HALF = 50,
  SHAREDMEM_CARVEOUT_MAX_SHARED = 100,
} cudaOccCarveoutConfig;

typedef enum cudaOccLimitingFactor_enum {
  OCC_LIMIT_WARPS = 1,
  OCC_LIMIT_REGISTERS = 2,
  OCC_LIMIT_SHARED_MEMORY = 4,
  OCC_LIMIT_BLOCKS = 8,
  OCC_LIMIT_BARRIERS = 16,
} cudaOccLimitingFactor;

typedef struct cudaOccDeviceProp {
  int computeMajor, computeMinor, maxThreadsPerBlock, maxThreadsPerMultiprocessor, regsPerBlock,
      regsPerMultiprocessor, warpSize;
  size_t sharedMemPerBlock, sharedMemPerMultiprocessor;
  int numSms;
  size_t sharedMemPerBlockOptin, reservedSharedMemPerBlock;
#ifdef __cplusplus
  __MEMBER cudaOccDeviceProp() { __builtin_memset((void*)this, 0, sizeof *this); }
  template <class _Properties>
  __MEMBER cudaOccDeviceProp(const _Properties& p) {
    computeMajor = p.major, computeMinor = p.minor, warpSize = p.warpSize;
    maxThreadsPerBlock = p.maxThreadsPerBlock;
    maxThreadsPerMultiprocessor = p.maxThreadsPerMultiProcessor;
    regsPerBlock = p.regsPerBlock, regsPerMultiprocessor = p.regsPerMultiprocessor;
    sharedMemPerBlock = p.sharedMemPerBlock, sharedMemPerBlockOptin = p.sharedMemPerBlockOptin;
    sharedMemPerMultiprocessor = p.sharedMemPerMultiprocessor;
    reservedSharedMemPerBlock = p.reservedSharedMemPerBlock, numSms = p.multiProcessorCount;
  }
#endif
} cudaOccDeviceProp;

typedef struct cudaOccFuncAttributes {
  int maxThreadsPerBlock, numRegs;
  size_t sharedSizeBytes;
  cudaOccPartitionedGCConfig partitionedGCConfig;
  cudaOccFuncShmemConfig shmemLimitConfig;
  size_t maxDynamicSharedSizeBytes;
  int numBlockBarriers;
#ifdef __cplusplus
  __MEMBER cudaOccFuncAttributes() { __builtin_memset((void*)this, 0, sizeof *this); }
  template <class _Attributes>
  __MEMBER cudaOccFuncAttributes(const _Attributes& a) {
    maxThreadsPerBlock = a.maxThreadsPerBlock, numRegs = a.numRegs, numBlockBarriers = 1;
    sharedSizeBytes = a.sharedSizeBytes, maxDynamicSharedSizeBytes = a.maxDynamicSharedSizeBytes;
    partitionedGCConfig = PARTITIONED_GC_OFF, shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  }
#endif
} cudaOccFuncAttributes;

typedef struct cudaOccDeviceState {
  cudaOccCacheConfig cacheConfig;
  int carveoutConfig;
#ifdef __cplusplus
  __MEMBER cudaOccDeviceState()
      : cacheConfig(CACHE_PREFER_NONE), carveoutConfig(SHAREDMEM_CARVEOUT_DEFAULT) {}
#endif
} cudaOccDeviceState;

typedef struct cudaOccResult {
  int activeBlocksPerMultiprocessor;
  unsigned limitingFactors;
  int blockLimitRegs, blockLimitSharedMem, blockLimitWarps, blockLimitBlocks, blockLimitBarriers;
  int allocatedRegistersPerBlock;
  size_t allocatedSharedMemPerBlock;
  cudaOccPartitionedGCConfig partitionedGCConfig;
} cudaOccResult;

__API size_t __occRoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// The next two are from the programming guide's table of compute capabilities.

__API int __occMostBlocks(int capability) {
  if (capability == 75 || capability == 86 || capability == 87 || capability == 88) return 16;
  return capability == 89 || capability > 103 ? 24 : 32;
}

/// The smallest share of the L1 cache that shared memory can have, of at least `wanted` bytes.
__API size_t __occCarveout(const cudaOccDeviceProp* device, size_t wanted) {
  const size_t older[] = {0, 8, 16, 32, 64, 96}, newer[] = {0, 8, 16, 32, 64, 100, 132, 164, 196};
  const int isOlder = device->computeMajor == 7;
  if (device->computeMajor < 7) return device->sharedMemPerMultiprocessor;
  for (int i = isOlder && device->computeMinor == 5 ? 3 : 0; i < (isOlder ? 6 : 9); ++i) {
    const size_t bytes = (isOlder ? older : newer)[i] * 1024;
    if (bytes >= wanted && bytes <= device->sharedMemPerMultiprocessor) return bytes;
  }
  return device->sharedMemPerMultiprocessor;
}

__API void __occLimitByShared(cudaOccResult* result, const cudaOccDeviceProp* device,
                              const cudaOccFuncAttributes* kernel, const cudaOccDeviceState* state,
                              size_t dynamicBytes) {
  const int byCache[] = {100, 100, 0, 50};
  const size_t percent =
      state->carveoutConfig >= 0 ? state->carveoutConfig : byCache[state->cacheConfig & 3];
  const int optsIn = kernel->shmemLimitConfig == FUNC_SHMEM_LIMIT_OPTIN;
  const size_t reserved = device->reservedSharedMemPerBlock;
  const size_t most = optsIn && device->computeMajor >= 7 ? device->sharedMemPerBlockOptin
                                                          : device->sharedMemPerBlock;
  const size_t bytes = __occRoundUp(kernel->sharedSizeBytes + dynamicBytes + reserved,
                                    device->computeMajor >= 8 ? 128 : 256);
  const size_t wanted = device->sharedMemPerMultiprocessor * percent / 100;
  result->allocatedSharedMemPerBlock = bytes;
  if (bytes > most + reserved || (optsIn && dynamicBytes > kernel->maxDynamicSharedSizeBytes)) {
    result->blockLimitSharedMem = 0;
  } else {
    const size_t there = __occCarveout(device, wanted > bytes ? wanted : bytes);
    result->blockLimitSharedMem = bytes != 0 ? (int)(there / bytes) : INT_MAX;
  }
}

// A warp takes its registers in units of 256 from one of four banks.
__API void __occLimitByRegisters(cudaOccResult* result, const cudaOccDeviceProp* device,
                                 int perThread, int warps) {
  const int perWarp = (int)__occRoundUp((size_t)perThread * device->warpSize, 256);
  result->allocatedRegistersPerBlock = perWarp * warps;
  if (perThread > 256 || perWarp * (int)__occRoundUp(warps, 4) > device->regsPerBlock) {
    result->blockLimitRegs = 0;
  } else {
    result->blockLimitRegs =
        perWarp != 0 ? device->regsPerMultiprocessor / 4 / perWarp * 4 / warps : INT_MAX;
  }
}

__API cudaOccError cudaOccMaxActiveBlocksPerMultiprocessor(cudaOccResult* result,
                                                           const cudaOccDeviceProp* device,
                                                           const cudaOccFuncAttributes* kernel,
                                                           const cudaOccDeviceState* state,
                                                           int blockSize, size_t dynamicBytes) {
  if (!result || !device || !kernel || !state || blockSize <= 0 || device->warpSize <= 0 ||
      kernel->numRegs < 0 || state->carveoutConfig < -1 || state->carveoutConfig > 100)
    return CUDA_OCC_ERROR_INVALID_INPUT;
  const int capability = 10 * device->computeMajor + device->computeMinor;
  if (capability < 61 || capability >= 130) return CUDA_OCC_ERROR_UNKNOWN_DEVICE;
  const int warps = (blockSize + device->warpSize - 1) / device->warpSize;
  const int mostWarps = device->maxThreadsPerMultiprocessor / device->warpSize;
  const int mostBlocks = __occMostBlocks(capability);
  result->partitionedGCConfig = PARTITIONED_GC_OFF;
  result->blockLimitBlocks = mostBlocks;
  result->blockLimitWarps = blockSize > device->maxThreadsPerBlock ? 0 : mostWarps / warps;
  result->blockLimitBarriers =
      capability >= 90 && kernel->numBlockBarriers > 0
          ? mostBlocks * (mostBlocks == 32 ? 2 : 1) / kernel->numBlockBarriers
          : INT_MAX;
  __occLimitByRegisters(result, device, kernel->numRegs, warps);
  __occLimitByShared(result, device, kernel, state, dynamicBytes);

  // In the order of cudaOccLimitingFactor's bits.
  const int limits[] = {result->blockLimitWarps, result->blockLimitRegs,
                        result->blockLimitSharedMem, mostBlocks, result->blockLimitBarriers};
  int least = INT_MAX;
  for (int i = 0; i < 5; ++i) least = limits[i] < least ? limits[i] : least;
  result->activeBlocksPerMultiprocessor = least;
  result->limitingFactors = 0;
  for (int i = 0; i < 5; ++i) result->limitingFactors |= (unsigned)(limits[i] == least) << i;
  return CUDA_OCC_SUCCESS;
}

// Of the sizes with the most threads on a multiprocessor, the largest. C has no templates.
#define __BEST_SIZE(dynamicBytes)                                                                  \
  if (!gridSize || !blockSize || !device || !kernel || device->warpSize <= 0)                      \
    return CUDA_OCC_ERROR_INVALID_INPUT;                                                           \
  int size = kernel->maxThreadsPerBlock, mostThreads = 0;                                          \
  if (size > device->maxThreadsPerBlock) size = device->maxThreadsPerBlock;                        \
  for (*gridSize = *blockSize = 0; size > 0;                                                       \
       size = (size - 1) / device->warpSize * device->warpSize) {                                  \
    cudaOccResult result;                                                                          \
    const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(&result, device, kernel,    \
                                                                       state, size, dynamicBytes); \
    if (error) return error;                                                                       \
    if (result.activeBlocksPerMultiprocessor * size <= mostThreads) continue;                      \
    mostThreads = result.activeBlocksPerMultiprocessor * size;                                     \
    *gridSize = result.activeBlocksPerMultiprocessor * device->numSms, *blockSize = size;          \
  }                                                                                                \
  return CUDA_OCC_SUCCESS;
#define __SUBJECT                                                 \
  int *gridSize, int *blockSize, const cudaOccDeviceProp *device, \
      const cudaOccFuncAttributes *kernel, const cudaOccDeviceState *state

__API cudaOccError cudaOccMaxPotentialOccupancyBlockSize(__SUBJECT, size_t (*bytesFor)(int),
                                                         size_t bytes){
    __BEST_SIZE(bytesFor ? bytesFor(size) : bytes)}
#ifdef __cplusplus
__API cudaOccError cudaOccMaxPotentialOccupancyBlockSize(__SUBJECT, size_t bytes = 0) {
  return cudaOccMaxPotentialOccupancyBlockSize(gridSize, blockSize, device, kernel, state, NULL,
                                               bytes);
}

template <class _Function>
__API cudaOccError cudaOccMaxPotentialOccupancyBlockSizeVariableSMem(__SUBJECT, _Function bytesFor){
    __BEST_SIZE(bytesFor(size))}
#endif

__API cudaOccError
    cudaOccAvailableDynamicSMemPerBlock(size_t* bytes, const cudaOccDeviceProp* device,
                                        const cudaOccFuncAttributes* kernel,
                                        const cudaOccDeviceState* state, int blocks,
                                        int blockSize) {
  cudaOccResult result;
  cudaOccError error =
      cudaOccMaxActiveBlocksPerMultiprocessor(&result, device, kernel, state, blockSize, 0);
  if (!error && (!bytes || blocks <= 0 || result.activeBlocksPerMultiprocessor < blocks))
    error = CUDA_OCC_ERROR_INVALID_INPUT;
  if (error) return error;
  *bytes = 0;
  for (size_t step = (size_t)1 << 20; step != 0; step /= 2) {
    __occLimitByShared(&result, device, kernel, state, *bytes + step);
    if (result.blockLimitSharedMem >= blocks) *bytes += step;
  }
  return CUDA_OCC_SUCCESS;
}

#undef __SUBJECT
#undef __BEST_SIZE
#undef __MEMBER
#undef __API

#endif
