// The entry points that make one copy.
#include "interfaces/driver/transfers/copies.h"

#include <bit>

#include "interfaces/driver/refusals.h"
#include "interfaces/driver/transfers/transfers.h"

namespace lockstep::driver {
namespace {

using device::addressOf;

/// One end of a copy, as the caller names it.
struct End {
  CUmemorytype type;
  uint64_t address;
};

CheckedCopy check(const CUDA_MEMCPY3D& c) {
  require(c.srcLOD == 0 && c.dstLOD == 0);
  return checkCopy(Box{c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstXInBytes, c.dstY,
                       c.dstZ, c.dstPitch, c.dstHeight},
                   Box{c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcXInBytes, c.srcY,
                       c.srcZ, c.srcPitch, c.srcHeight},
                   {c.WidthInBytes, c.Height, c.Depth});
}

/// It has its contexts where the plain description has reserved fields.
CheckedCopy check(const CUDA_MEMCPY3D_PEER& copy) {
  return check(std::bit_cast<CUDA_MEMCPY3D>(copy));
}

CheckedCopy check(const CUDA_MEMCPY2D& c) {
  return checkCopy(Box{c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstXInBytes, c.dstY,
                       0, c.dstPitch, 0},
                   Box{c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcXInBytes, c.srcY,
                       0, c.srcPitch, 0},
                   {c.WidthInBytes, c.Height});
}

CUresult copyBytes(End to, End from, uint64_t bytes, CUstream handle, Blocking blocking) {
  return guardedWork(RefusalKind::Copy, [&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    runCopy(checkCopy({{to.address}, {from.address}, {bytes}}, to.type, from.type), *stream,
            blocking);
  });
}

template <class Description>
CUresult copyBox(const Description* copy, CUstream handle, Blocking blocking) {
  return guardedWork(RefusalKind::Copy, [&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    runCopy(check(deref(copy)), *stream, blocking);
  });
}

/// The copies of bytes to and from the first row of an array.
CUresult copyRow(const Box& to, const Box& from, uint64_t bytes, CUstream handle = nullptr,
                 Blocking blocking = Blocking::Yes) {
  return guardedWork(RefusalKind::Copy, [&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    runCopy(checkCopy(to, from, {bytes}), *stream, blocking);
  });
}

Box rowOf(CUarray array, size_t offset) {
  return {.type = CU_MEMORYTYPE_ARRAY, .array = array, .x = offset};
}
Box rowOf(const void* host) { return {.type = CU_MEMORYTYPE_HOST, .host = host}; }
Box rowOf(CUdeviceptr address) { return {.type = CU_MEMORYTYPE_DEVICE, .device = address}; }

End onHost(const void* pointer) { return {CU_MEMORYTYPE_HOST, addressOf(pointer)}; }
End onDevice(CUdeviceptr address) { return {CU_MEMORYTYPE_DEVICE, address}; }
End anywhere(CUdeviceptr address) { return {CU_MEMORYTYPE_UNIFIED, address}; }

}  // namespace

Operation copyOperation(const CUDA_MEMCPY3D& copy) {
  Operation operation = operationOf(check(copy).copy);
  operation.parameters.memcpy.copyParams = copy;
  return operation;
}

extern "C" {

#define DEFINE_COPY(blockingName, asyncName, To, toEnd, From, fromEnd)         \
  CUresult blockingName(To to, From from, size_t bytes) {                      \
    return copyBytes(toEnd(to), fromEnd(from), bytes, nullptr, Blocking::Yes); \
  }                                                                            \
  CUresult asyncName(To to, From from, size_t bytes, CUstream stream) {        \
    return copyBytes(toEnd(to), fromEnd(from), bytes, stream, Blocking::No);   \
  }

DEFINE_COPY(cuMemcpy, cuMemcpyAsync, CUdeviceptr, anywhere, CUdeviceptr, anywhere)
DEFINE_COPY(cuMemcpyHtoD, cuMemcpyHtoDAsync, CUdeviceptr, onDevice, const void*, onHost)
DEFINE_COPY(cuMemcpyDtoH, cuMemcpyDtoHAsync, void*, onHost, CUdeviceptr, onDevice)
DEFINE_COPY(cuMemcpyDtoD, cuMemcpyDtoDAsync, CUdeviceptr, onDevice, CUdeviceptr, onDevice)

CUresult cuMemcpyHtoA(CUarray to, size_t offset, const void* from, size_t bytes) {
  return copyRow(rowOf(to, offset), rowOf(from), bytes);
}

CUresult cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t bytes) {
  return copyRow(rowOf(to, offset), rowOf(from), bytes);
}

CUresult cuMemcpyAtoH(void* to, CUarray from, size_t offset, size_t bytes) {
  return copyRow(rowOf(to), rowOf(from, offset), bytes);
}

CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t bytes) {
  return copyRow(rowOf(to), rowOf(from, offset), bytes);
}

CUresult cuMemcpyAtoA(CUarray to, size_t toOffset, CUarray from, size_t fromOffset, size_t bytes) {
  return copyRow(rowOf(to, toOffset), rowOf(from, fromOffset), bytes);
}

CUresult cuMemcpyHtoAAsync(CUarray to, size_t offset, const void* from, size_t bytes,
                           CUstream stream) {
  return copyRow(rowOf(to, offset), rowOf(from), bytes, stream, Blocking::No);
}

CUresult cuMemcpyAtoHAsync(void* to, CUarray from, size_t offset, size_t bytes, CUstream stream) {
  return copyRow(rowOf(to), rowOf(from, offset), bytes, stream, Blocking::No);
}

// Contexts share one address space.

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext /*toContext*/, CUdeviceptr from,
                      CUcontext /*fromContext*/, size_t bytes) {
  return cuMemcpyDtoD(to, from, bytes);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext /*toContext*/, CUdeviceptr from,
                           CUcontext /*fromContext*/, size_t bytes, CUstream stream) {
  return cuMemcpyDtoDAsync(to, from, bytes, stream);
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) {
  return copyBox(copy, nullptr, Blocking::Yes);
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) {
  return copyBox(copy, stream, Blocking::No);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) { return copyBox(copy, nullptr, Blocking::Yes); }
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return cuMemcpy2D(copy); }
CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) { return copyBox(copy, nullptr, Blocking::Yes); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return copyBox(copy, stream, Blocking::No);
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  return copyBox(copy, stream, Blocking::No);
}

}  // extern "C"
}  // namespace lockstep::driver
