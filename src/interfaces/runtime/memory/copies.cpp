// Copies, of memory and of device variables.
#include "interfaces/runtime/code/registry.h"

#include <fmt/core.h>
#include "interfaces/runtime/descriptions.h"

namespace lockstep::runtime {
namespace {

void requireKnown(cudaMemcpyKind kind) {
  require(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
}

CUresult copyBytes(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, Async stream) {
  const DriverFunctions& functions = current();
  requireKnown(kind);
  const auto call = [&](auto blocking, auto async, auto destination, auto source) {
    return stream ? async(destination, source, bytes, *stream)
                  : blocking(destination, source, bytes);
  };
  switch (kind) {
    case cudaMemcpyHostToDevice:
      return call(functions.cuMemcpyHtoD, functions.cuMemcpyHtoDAsync, addressOf(to), from);
    case cudaMemcpyDeviceToHost:
      return call(functions.cuMemcpyDtoH, functions.cuMemcpyDtoHAsync, to, addressOf(from));
    case cudaMemcpyDeviceToDevice:
      return call(functions.cuMemcpyDtoD, functions.cuMemcpyDtoDAsync, addressOf(to),
                  addressOf(from));
    default:
      return call(functions.cuMemcpy, functions.cuMemcpyAsync, addressOf(to), addressOf(from));
  }
}

/// With unified addresses, a pointer says which device it is on.
cudaError_t copyBetween(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                        Async stream) {
  return guardedWork(RefusalKind::Copy, [&] {
    requireDevice(toDevice);
    requireDevice(fromDevice);
    return copyBytes(to, from, bytes, cudaMemcpyDefault, stream);
  });
}

cudaError_t copyBoxBetween(const cudaMemcpy3DPeerParms* copy, Async stream) {
  return guardedWork(RefusalKind::Copy, [&] {
    requireDevice(deref(copy).srcDevice);
    requireDevice(copy->dstDevice);
    return copyBox(describeCopy({copy->srcArray, copy->srcPos, copy->srcPtr, copy->dstArray,
                                 copy->dstPos, copy->dstPtr, copy->extent, cudaMemcpyDefault}),
                   stream);
  });
}

cudaError_t copyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                         cudaMemcpyKind kind, Async stream) {
  return guardedWork(RefusalKind::Copy, [&] {
    void* to = partOfVariable(symbol, bytes, offset, kind, cudaMemcpyHostToDevice);
    return copyBytes(to, from, bytes, kind, stream);
  });
}

cudaError_t copyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                           cudaMemcpyKind kind, Async stream) {
  return guardedWork(RefusalKind::Copy, [&] {
    const void* from = partOfVariable(symbol, bytes, offset, kind, cudaMemcpyDeviceToHost);
    return copyBytes(to, from, bytes, kind, stream);
  });
}

/// An end that is said to be on the host may be anywhere, as it may in a copy of bytes.
CUmemorytype typeOfEnd(cudaMemcpyKind kind, cudaMemcpyKind kindWithItOnDevice) {
  const bool onDevice = kind == kindWithItOnDevice || kind == cudaMemcpyDeviceToDevice;
  return onDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_UNIFIED;
}

}  // namespace

void* partOfVariable(const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                     cudaMemcpyKind hostKind) {
  const DeviceVariable variable = registry().variable(symbol);
  if (offset > variable.bytes || bytes > variable.bytes - offset) {
    tellRefusal(
        RefusalKind::SymbolOverrun,
        {kInvalidValue, fmt::format("it copies {} bytes at offset {}, and the variable has {}",
                                    bytes, offset, variable.bytes)});
    throw ApiError{.code = kInvalidValue, .isTold = true};
  }
  require(kind == hostKind || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  return reinterpret_cast<void*>(variable.address + offset);
}

CUresult copyBox(const CUDA_MEMCPY3D& copy, Async stream) {
  return stream ? current().cuMemcpy3DAsync(&copy, *stream) : current().cuMemcpy3D(&copy);
}

CUDA_MEMCPY3D describeCopyInBytes(const cudaMemcpy3DParms& copy) {
  requireKnown(copy.kind);
  const cudaExtent& extent = copy.extent;
  const auto typeOf = [&](cudaArray_t array, const cudaPitchedPtr& rows, cudaMemcpyKind onDevice) {
    const CUmemorytype type = typeOfEnd(copy.kind, onDevice);
    if (array == nullptr) {
      require(extent.height * extent.depth <= 1 ||
                  (extent.width <= rows.pitch && rows.pitch <= INT_MAX),
              cudaErrorInvalidPitchValue);
      return type;
    }
    require(rows.ptr == nullptr);
    require(type == CU_MEMORYTYPE_DEVICE || copy.kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    return CU_MEMORYTYPE_ARRAY;
  };
  return {.srcXInBytes = copy.srcPos.x,
          .srcY = copy.srcPos.y,
          .srcZ = copy.srcPos.z,
          .srcMemoryType = typeOf(copy.srcArray, copy.srcPtr, cudaMemcpyDeviceToHost),
          .srcDevice = addressOf(copy.srcPtr.ptr),
          .srcArray = driverArray(copy.srcArray),
          .srcPitch = copy.srcPtr.pitch,
          .srcHeight = copy.srcPtr.ysize,
          .dstXInBytes = copy.dstPos.x,
          .dstY = copy.dstPos.y,
          .dstZ = copy.dstPos.z,
          .dstMemoryType = typeOf(copy.dstArray, copy.dstPtr, cudaMemcpyHostToDevice),
          .dstDevice = addressOf(copy.dstPtr.ptr),
          .dstArray = driverArray(copy.dstArray),
          .dstPitch = copy.dstPtr.pitch,
          .dstHeight = copy.dstPtr.ysize,
          .WidthInBytes = extent.width,
          .Height = extent.height,
          .Depth = extent.depth};
}

CUDA_MEMCPY3D describeCopy(cudaMemcpy3DParms copy) {
  const size_t from = copy.srcArray != nullptr ? texelBytesOf(copy.srcArray) : 1;
  const size_t to = copy.dstArray != nullptr ? texelBytesOf(copy.dstArray) : 1;
  require(copy.srcArray == nullptr || copy.dstArray == nullptr || from == to);
  // An array is on the device, whatever the direction says.
  requireKnown(copy.kind);
  if (copy.srcArray != nullptr || copy.dstArray != nullptr) copy.kind = cudaMemcpyDefault;
  copy.srcPos.x *= from;
  copy.dstPos.x *= to;
  copy.extent.width *= std::max(from, to);
  return describeCopyInBytes(copy);
}

CUDA_MEMCPY3D describeCopy(void* to, size_t toPitch, const void* from, size_t fromPitch,
                           size_t width, size_t height, cudaMemcpyKind kind) {
  require(height == 0 || width <= std::min(toPitch, fromPitch), cudaErrorInvalidPitchValue);
  return describeCopy({.srcPtr = {const_cast<void*>(from), fromPitch, width, height},
                       .dstPtr = {to, toPitch, width, height},
                       .extent = {width, height, 1},
                       .kind = kind});
}

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return guardedWork(RefusalKind::Copy,
                     [&] { return copyBytes(to, from, bytes, kind, std::nullopt); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return guardedWork(RefusalKind::Copy, [&] { return copyBytes(to, from, bytes, kind, stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return guardedWork(RefusalKind::Copy, [&] {
    return copyBox(describeCopy(to, toPitch, from, fromPitch, width, height, kind), std::nullopt);
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return guardedWork(RefusalKind::Copy, [&] {
    return copyBox(describeCopy(to, toPitch, from, fromPitch, width, height, kind), stream);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return guardedWork(RefusalKind::Copy,
                     [&] { return copyBox(describeCopy(deref(copy)), std::nullopt); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return guardedWork(RefusalKind::Copy, [&] { return copyBox(describeCopy(deref(copy)), stream); });
}

cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  return copyBetween(to, toDevice, from, fromDevice, bytes, std::nullopt);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice,
                                size_t bytes, cudaStream_t stream) {
  return copyBetween(to, toDevice, from, fromDevice, bytes, stream);
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) {
  return copyBoxBetween(copy, std::nullopt);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream) {
  return copyBoxBetween(copy, stream);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return guarded([&] { deref(asAddress(pointer)) = registry().variable(symbol).address; });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return guarded([&] { deref(bytes) = registry().variable(symbol).bytes; });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copyToSymbol(symbol, from, bytes, offset, kind, std::nullopt);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyToSymbol(symbol, from, bytes, offset, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copyFromSymbol(to, symbol, bytes, offset, kind, std::nullopt);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copyFromSymbol(to, symbol, bytes, offset, kind, stream);
}

}  // extern "C"
}  // namespace lockstep::runtime
