#include "interfaces/runtime/descriptions.h"

namespace lockstep::runtime {
namespace {

CUresult fillRows(CUdeviceptr to, size_t pitch, int value, size_t width, size_t height,
                  Async stream) {
  return stream ? current().cuMemsetD2D8Async(to, pitch, value, width, height, *stream)
                : current().cuMemsetD2D8(to, pitch, value, width, height);
}

CUresult fillBox(const cudaPitchedPtr& to, int value, const cudaExtent& extent, Async stream) {
  require(extent.depth <= 1 || extent.height <= to.ysize);
  for (size_t slice = 0; slice < extent.depth; ++slice) {
    const CUdeviceptr start = addressOf(to.ptr) + slice * to.pitch * to.ysize;
    if (const CUresult result =
            fillRows(start, to.pitch, value, extent.width, extent.height, stream))
      return result;
  }
  return CUDA_SUCCESS;
}

}  // namespace

extern "C" {

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return forward(&Driver::cuMemsetD8, addressOf(to), value, bytes);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return forward(&Driver::cuMemsetD8Async, addressOf(to), value, bytes, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return guarded(
      [&] { return fillRows(addressOf(to), pitch, value, width, height, std::nullopt); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return guarded([&] { return fillRows(addressOf(to), pitch, value, width, height, stream); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return guardedWork(RefusalKind::Copy, [&] { return fillBox(to, value, extent, std::nullopt); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return guardedWork(RefusalKind::Copy, [&] { return fillBox(to, value, extent, stream); });
}

}  // extern "C"
}  // namespace lockstep::runtime
