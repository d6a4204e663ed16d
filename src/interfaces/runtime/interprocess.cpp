// Memory and events that processes share.
#include <bit>

#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {
extern "C" {

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) {
  return forward(&Driver::cuIpcGetMemHandle, twin<CUipcMemHandle>(handle), addressOf(pointer));
}

cudaError_t cudaIpcOpenMemHandle(void** pointer, cudaIpcMemHandle_t handle, unsigned flags) {
  return forward(&Driver::cuIpcOpenMemHandle, asAddress(pointer),
                 std::bit_cast<CUipcMemHandle>(handle), flags);
}

cudaError_t cudaIpcCloseMemHandle(void* pointer) {
  return forward(&Driver::cuIpcCloseMemHandle, addressOf(pointer));
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  return forward(&Driver::cuIpcGetEventHandle, twin<CUipcEventHandle>(handle), event);
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  return forward(&Driver::cuIpcOpenEventHandle, event, std::bit_cast<CUipcEventHandle>(handle));
}

cudaError_t cudaMemPoolExportToShareableHandle(void* shareable, cudaMemPool_t pool,
                                               cudaMemAllocationHandleType type, unsigned flags) {
  return forward(&Driver::cuMemPoolExportToShareableHandle, shareable, pool,
                 static_cast<CUmemAllocationHandleType>(type), flags);
}

cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t* pool, void* shareable,
                                                 cudaMemAllocationHandleType type, unsigned flags) {
  return forward(&Driver::cuMemPoolImportFromShareableHandle, pool, shareable,
                 static_cast<CUmemAllocationHandleType>(type), flags);
}

cudaError_t cudaMemPoolExportPointer(cudaMemPoolPtrExportData* data, void* pointer) {
  return forward(&Driver::cuMemPoolExportPointer, twin<CUmemPoolPtrExportData>(data),
                 addressOf(pointer));
}

cudaError_t cudaMemPoolImportPointer(void** pointer, cudaMemPool_t pool,
                                     cudaMemPoolPtrExportData* data) {
  return forward(&Driver::cuMemPoolImportPointer, asAddress(pointer), pool,
                 twin<CUmemPoolPtrExportData>(data));
}

}  // extern "C"
}  // namespace lockstep::runtime
