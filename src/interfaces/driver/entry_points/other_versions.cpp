#include "interfaces/driver/entry_points/other_versions.h"

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace {

CUmemLocation locationOf(CUdevice device) {
  return {device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE,
          device};
}

/// The first version of the structure is the start of the second.
constexpr size_t kFirstLaunchBytes = offsetof(CUDA_KERNEL_NODE_PARAMS, kern);

/// Null becomes an invalid launch.
CUDA_KERNEL_NODE_PARAMS widen(const void* firstVersion) {
  CUDA_KERNEL_NODE_PARAMS launch{};
  if (firstVersion != nullptr) std::memcpy(&launch, firstVersion, kFirstLaunchBytes);
  return launch;
}

}  // namespace

// The first version of these differs from the current one only in its name.
#define SAME_AS_V2(symbol, parameters, arguments)                     \
  __LOCKSTEP_API CUresult symbol##_first parameters __asm__(#symbol); \
  CUresult symbol##_first parameters { return symbol##_v2 arguments; }

#define EXPORT __LOCKSTEP_API CUresult

extern "C" {

SAME_AS_V2(cuCtxDestroy, (CUcontext context), (context))
SAME_AS_V2(cuCtxPopCurrent, (CUcontext * context), (context))
SAME_AS_V2(cuCtxPushCurrent, (CUcontext context), (context))
SAME_AS_V2(cuDeviceGetUuid, (CUuuid * uuid, CUdevice device), (uuid, device))
SAME_AS_V2(cuDevicePrimaryCtxRelease, (CUdevice device), (device))
SAME_AS_V2(cuDevicePrimaryCtxReset, (CUdevice device), (device))
SAME_AS_V2(cuDevicePrimaryCtxSetFlags, (CUdevice device, unsigned flags), (device, flags))
SAME_AS_V2(cuEventDestroy, (CUevent event), (event))
SAME_AS_V2(cuEventElapsedTime, (float* time, CUevent start, CUevent end), (time, start, end))
SAME_AS_V2(cuLinkAddData,
           (CUlinkState link, CUjitInputType type, void* data, size_t bytes, const char* name,
            unsigned count, CUjit_option* names, void** values),
           (link, type, data, bytes, name, count, names, values))
SAME_AS_V2(cuLinkAddFile,
           (CUlinkState link, CUjitInputType type, const char* path, unsigned count,
            CUjit_option* names, void** values),
           (link, type, path, count, names, values))
SAME_AS_V2(cuLinkCreate, (unsigned count, CUjit_option* names, void** values, CUlinkState* link),
           (count, names, values, link))
SAME_AS_V2(cuMemHostRegister, (void* pointer, size_t bytes, unsigned flags),
           (pointer, bytes, flags))
SAME_AS_V2(cuStreamDestroy, (CUstream stream), (stream))

EXPORT cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate_v4(context, nullptr, flags, device);
}

EXPORT cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam_st* affinities, int count,
                      unsigned flags, CUdevice device) {
  CUctxCreateParams parameters{affinities, count, nullptr};
  return cuCtxCreate_v4(context, &parameters, flags, device);
}

EXPORT cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags) {
  CUdriverProcAddressQueryResult status{};
  const CUresult result = cuGetProcAddress_v2(name, function, version, flags, &status);
  return result == CUDA_SUCCESS && *function == nullptr ? CUDA_ERROR_NOT_FOUND : result;
}

EXPORT cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                              size_t count) {
  return cuGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

EXPORT cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                            size_t count, const void* launch) {
  const CUDA_KERNEL_NODE_PARAMS widened = widen(launch);
  return cuGraphAddKernelNode_v2(node, graph, after, count, &widened);
}

EXPORT cuGraphKernelNodeGetParams(CUgraphNode node, void* launch) {
  CUDA_KERNEL_NODE_PARAMS wide{};
  const CUresult result = cuGraphKernelNodeGetParams_v2(node, launch != nullptr ? &wide : nullptr);
  if (result == CUDA_SUCCESS) std::memcpy(launch, &wide, kFirstLaunchBytes);
  return result;
}

EXPORT cuGraphKernelNodeSetParams(CUgraphNode node, const void* launch) {
  const CUDA_KERNEL_NODE_PARAMS widened = widen(launch);
  return cuGraphKernelNodeSetParams_v2(node, &widened);
}

EXPORT cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const void* launch) {
  const CUDA_KERNEL_NODE_PARAMS widened = widen(launch);
  return cuGraphExecKernelNodeSetParams_v2(executable, node, &widened);
}

EXPORT cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphNode* errorNode,
                         CUgraphExecUpdateResult* result) {
  CUgraphExecUpdateResultInfo info{.result = CU_GRAPH_EXEC_UPDATE_ERROR};
  const CUresult error = cuGraphExecUpdate_v2(executable, graph, &info);
  if (errorNode != nullptr) *errorNode = info.errorNode;
  if (result != nullptr) *result = info.result;
  return error;
}

EXPORT cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                 size_t count) {
  return cuGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

EXPORT cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return cuGraphGetEdges_v2(graph, from, to, nullptr, count);
}

EXPORT cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

EXPORT cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* nodes, size_t count,
                                           unsigned flags) {
  return cuStreamUpdateCaptureDependencies_v2(stream, nodes, nullptr, count, flags);
}

EXPORT cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                      CUgraphNodeParams* parameters) {
  return cuGraphAddNode_v2(node, graph, after, nullptr, count, parameters);
}

EXPORT cuGraphInstantiate_v2(CUgraphExec* executable, CUgraph graph, CUgraphNode* /*errorNode*/,
                             char* log, size_t logBytes) {
  if (log != nullptr && logBytes != 0) *log = '\0';
  return cuGraphInstantiateWithFlags(executable, graph, 0);
}

EXPORT cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, CUgraphNode* errorNode, char* log,
                          size_t logBytes) {
  return cuGraphInstantiate_v2(executable, graph, errorNode, log, logBytes);
}

// SIZE_MAX says that no one copy is blamed for an error.

CUresult cuMemcpyBatchAsync(CUdeviceptr* to, CUdeviceptr* from, size_t* bytes, size_t count,
                            CUmemcpyAttributes* attributes, size_t* firstUses,
                            size_t attributeCount, size_t* failed, CUstream stream) {
  if (failed != nullptr) *failed = SIZE_MAX;
  return cuMemcpyBatchAsync_v2(to, from, bytes, count, attributes, firstUses, attributeCount,
                               stream);
}

CUresult cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP* copies, size_t* failed,
                              unsigned long long flags, CUstream stream) {
  if (failed != nullptr) *failed = SIZE_MAX;
  return cuMemcpy3DBatchAsync_v2(count, copies, flags, stream);
}

EXPORT cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device) {
  return cuMemAdvise_v2(address, bytes, advice, locationOf(device));
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
  return cuMemPrefetchAsync_v2(address, bytes, locationOf(device), 0, stream);
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id) {
  return cuStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                   CUgraph* graph, const CUgraphNode** last, size_t* count) {
  return cuStreamGetCaptureInfo_v3(stream, status, id, graph, last, nullptr, count);
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* greenContext) {
  if (greenContext != nullptr) *greenContext = nullptr;
  return cuStreamGetCtx(stream, context);
}

}  // extern "C"
