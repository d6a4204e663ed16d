// NCCL's collectives. On the virtual GPU, all ranks are in one process, and the host computes them.
#ifndef NCCL_H_
#define NCCL_H_

#include <limits.h>

#include "cuda_runtime.h"

#ifdef __cplusplus
#include "cuda_fp8.h"
#endif

#define NCCL_MAJOR 2
#define NCCL_MINOR 28
#define NCCL_PATCH 9
#define NCCL_SUFFIX ""
#define NCCL_VERSION_CODE 22809
#define NCCL_VERSION(major, minor, patch) \
  ((major) * ((major) <= 2 && (minor) <= 8 ? 1000 : 10000) + (minor) * 100 + (patch))
#define NCCL_UNIQUE_ID_BYTES 128
#define NCCL_COMM_NULL NULL
#define NCCL_SPLIT_NOCOLOR (-1)
#define NCCL_CONFIG_UNDEF_INT INT_MIN
#define NCCL_CONFIG_UNDEF_PTR NULL

typedef struct ncclComm* ncclComm_t;

typedef struct {
  char internal[NCCL_UNIQUE_ID_BYTES];
} ncclUniqueId;

typedef enum {
  ncclSuccess,
  ncclUnhandledCudaError,
  ncclSystemError,
  ncclInternalError,
  ncclInvalidArgument,
  ncclInvalidUsage,
  ncclRemoteError,
  ncclInProgress,
  ncclNumResults,
} ncclResult_t;

typedef enum {
  ncclSum,
  ncclProd,
  ncclMax,
  ncclMin,
  ncclAvg,
  ncclNumOps,
  ncclMaxRedOp = 0x7fffffff,
} ncclRedOp_t;

typedef enum {
  ncclInt8 = 0,
  ncclChar = 0,
  ncclUint8 = 1,
  ncclInt32 = 2,
  ncclInt = 2,
  ncclUint32 = 3,
  ncclInt64 = 4,
  ncclUint64 = 5,
  ncclFloat16 = 6,
  ncclHalf = 6,
  ncclFloat32 = 7,
  ncclFloat = 7,
  ncclFloat64 = 8,
  ncclDouble = 8,
  ncclBfloat16 = 9,
  ncclFloat8e4m3 = 10,
  ncclFloat8e5m2 = 11,
  ncclNumTypes = 12,
} ncclDataType_t;

// Nothing in it matters on the virtual GPU.
typedef struct ncclConfig_v22800 {
  size_t size;
  unsigned magic, version;
  int blocking, cgaClusterSize, minCTAs, maxCTAs;
  const char* netName;
  int splitShare, trafficClass;
  const char* commName;
  int collnetEnable, CTAPolicy, shrinkShare, nvlsCTAs, nChannelsPerNetPeer, nvlinkCentricSched;
} ncclConfig_t;

// clang-format off
#define NCCL_CONFIG_INITIALIZER                                                                    \
  {sizeof(ncclConfig_t), 0xcafebeef, NCCL_VERSION_CODE, INT_MIN, INT_MIN, INT_MIN, INT_MIN, NULL,  \
   INT_MIN, INT_MIN, NULL, INT_MIN, INT_MIN, INT_MIN, INT_MIN, INT_MIN, INT_MIN}
// clang-format on

#define __CALL __LOCKSTEP_API ncclResult_t
#define __DATA const void *from, void *to, size_t count, ncclDataType_t type
#define __WHERE ncclComm_t communicator, cudaStream_t stream

#ifdef __cplusplus
extern "C" {
#endif

__LOCKSTEP_API const char* ncclGetErrorString(ncclResult_t result);
__LOCKSTEP_API const char* ncclGetLastError(ncclComm_t communicator);
__CALL ncclGetVersion(int* version);
__CALL ncclGetUniqueId(ncclUniqueId* id);
__CALL ncclCommInitAll(ncclComm_t* communicators, int count, const int* devices);
__CALL ncclCommInitRank(ncclComm_t* communicator, int count, ncclUniqueId id, int rank);
__CALL ncclCommInitRankConfig(ncclComm_t* communicator, int count, ncclUniqueId id, int rank,
                              ncclConfig_t* config);
__CALL ncclCommFinalize(ncclComm_t communicator);
__CALL ncclCommDestroy(ncclComm_t communicator);
__CALL ncclCommAbort(ncclComm_t communicator);
__CALL ncclCommGetAsyncError(ncclComm_t communicator, ncclResult_t* error);
__CALL ncclCommCount(ncclComm_t communicator, int* count);
__CALL ncclCommCuDevice(ncclComm_t communicator, int* device);
__CALL ncclCommUserRank(ncclComm_t communicator, int* rank);
__CALL ncclCommRegister(ncclComm_t communicator, void* buffer, size_t bytes, void** handle);
__CALL ncclCommDeregister(ncclComm_t communicator, void* handle);
__CALL ncclMemAlloc(void** pointer, size_t bytes);
__CALL ncclMemFree(void* pointer);
__CALL ncclGroupStart(void);
__CALL ncclGroupEnd(void);

__CALL ncclAllReduce(__DATA, ncclRedOp_t op, __WHERE);
__CALL ncclReduce(__DATA, ncclRedOp_t op, int root, __WHERE);
__CALL ncclReduceScatter(__DATA, ncclRedOp_t op, __WHERE);
__CALL ncclBroadcast(__DATA, int root, __WHERE);
__CALL ncclBcast(void* buffer, size_t count, ncclDataType_t type, int root, __WHERE);
__CALL ncclAllGather(__DATA, __WHERE);
__CALL ncclAlltoAll(__DATA, __WHERE);
__CALL ncclGather(__DATA, int root, __WHERE);
__CALL ncclScatter(__DATA, int root, __WHERE);
__CALL ncclSend(const void* from, size_t count, ncclDataType_t type, int peer, __WHERE);
__CALL ncclRecv(void* to, size_t count, ncclDataType_t type, int peer, __WHERE);

#ifdef __cplusplus
}
#endif

#undef __WHERE
#undef __DATA
#undef __CALL

#endif
