// Copies and fills. Which of them wait follows the reference's "API synchronization behavior".
#include "driver/copies.h"

#include "device/transfer.h"
#include "driver/allocation.h"
#include "driver/arrays.h"
#include "driver/capture.h"
#include "driver/mappings.h"

namespace lockstep::driver {
namespace {

using device::addressOf;
using device::MemoryKind;

/// An asynchronous copy of more pageable memory than this waits instead of being staged.
constexpr uint64_t kLargestStagedCopy = 1 << 20;

enum class Blocking : bool { No, Yes };
enum class Use : bool { Read, Write };

/// One end of a copy, as the caller names it.
struct End {
  CUmemorytype type;
  uint64_t address;
};

/// What the memory at one end turned out to be.
enum class Residence { Device, Shared, Pageable };

struct CheckedCopy {
  device::Copy copy;
  Residence to = Residence::Device;
  Residence from = Residence::Device;
};

/// Fails unless all of the extent is in one allocation, or may be the program's own memory.
Residence check(CUmemorytype type, const device::Strided& place, const device::Extent& extent,
                Use use) {
  const std::optional<uint64_t> span = device::spanOf(place, extent);
  require(span && place.address != 0);
  const device::Memory& memory = driver().device.memory();
  const std::optional<device::Allocation> allocation = memory.allocationAt(place.address);
  if (!allocation && type != CU_MEMORYTYPE_DEVICE && !memory.isReserved(place.address) &&
      !isReservedForMappings(place.address)) {
    return Residence::Pageable;
  }
  if (!allocation || !allocation->contains(place.address, *span)) {
    if (device::Observer* observer = driver().device.observer()) {
      observer->refusedAccess(place.address, *span, use == Use::Write);
    }
    throw ApiError{CUDA_ERROR_INVALID_VALUE};
  }
  const bool shared = isHostMemory(allocation->kind) || allocation->kind == MemoryKind::Managed;
  return shared ? Residence::Shared : Residence::Device;
}

CheckedCopy check(const device::Copy& copy, CUmemorytype toType, CUmemorytype fromType) {
  if (copy.extent.empty()) return {copy};
  return {copy, check(toType, copy.to, copy.extent, Use::Write),
          check(fromType, copy.from, copy.extent, Use::Read)};
}

/// One side of a CUDA_MEMCPY3D.
struct Box {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  uint64_t x, y, z, pitch, height;

  device::Strided placeInArray(const device::Extent& extent) const {
    const std::shared_ptr<Array> whole = driver().arrays.get(array);
    const auto fits = [](uint64_t start, uint64_t count, uint64_t size) {
      return start <= size && count <= size - start;
    };
    require(fits(x, extent.rowBytes, whole->rowBytes()) && fits(y, extent.rows, whole->rows()) &&
            fits(z, extent.slices, whole->slices()));
    return {whole->address + (z * whole->rows() + y) * whole->rowBytes() + x, whole->rowBytes(),
            whole->rowBytes() * whole->rows()};
  }

  device::Strided place(const device::Extent& extent) const {
    if (type == CU_MEMORYTYPE_ARRAY) return placeInArray(extent);
    require(extent.rows * extent.slices <= 1 || x + extent.rowBytes <= pitch);
    require(extent.slices <= 1 || y + extent.rows <= height);
    const uint64_t base = type == CU_MEMORYTYPE_HOST ? addressOf(host) : device;
    return {base == 0 ? 0 : base + (z * height + y) * pitch + x, pitch, pitch * height};
  }
};

CheckedCopy check(const Box& to, const Box& from, const device::Extent& extent) {
  if (extent.empty()) return {};
  return check({to.place(extent), from.place(extent), extent}, to.type, from.type);
}

CheckedCopy check(const CUDA_MEMCPY3D& c) {
  return check(Box{c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstXInBytes, c.dstY,
                   c.dstZ, c.dstPitch, c.dstHeight},
               Box{c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcXInBytes, c.srcY,
                   c.srcZ, c.srcPitch, c.srcHeight},
               {c.WidthInBytes, c.Height, c.Depth});
}

CheckedCopy check(const CUDA_MEMCPY2D& c) {
  return check(Box{c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstXInBytes, c.dstY, 0,
                   c.dstPitch, 0},
               Box{c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcXInBytes, c.srcY, 0,
                   c.srcPitch, 0},
               {c.WidthInBytes, c.Height});
}

Operation operationOf(const device::Copy& copy) {
  const auto heightOf = [&](const device::Strided& place) {
    return place.rowPitch != 0 ? place.slicePitch / place.rowPitch : 0;
  };
  const CUDA_MEMCPY3D box{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = copy.from.address,
                          .srcPitch = copy.from.rowPitch,
                          .srcHeight = heightOf(copy.from),
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = copy.to.address,
                          .dstPitch = copy.to.rowPitch,
                          .dstHeight = heightOf(copy.to),
                          .WidthInBytes = copy.extent.rowBytes,
                          .Height = copy.extent.rows,
                          .Depth = copy.extent.slices};
  return {{.type = CU_GRAPH_NODE_TYPE_MEMCPY, .memcpy = {.copyParams = box}},
          [copy](const Stream& stream) {
            stream.enqueue(device::makeCopy(stream.context.work(), copy));
          }};
}

bool canBeStaged(const CheckedCopy& checked) {
  return checked.from == Residence::Pageable && checked.to == Residence::Device &&
         device::spanOf(checked.copy.from, checked.copy.extent) <= kLargestStagedCopy;
}

void run(const CheckedCopy& checked, Stream& stream, Blocking blocking) {
  if (checked.copy.extent.empty()) return;
  if (blocking == Blocking::Yes) requireNotCapturing(stream);
  if (blocking == Blocking::No && canBeStaged(checked) && !isCapturing(stream)) {
    stream.enqueue(device::makeStagedCopy(stream.context.work(), checked.copy));
    return;
  }
  const Residence furthest = std::max(checked.to, checked.from);
  const bool waits = furthest == Residence::Pageable ||
                     (furthest == Residence::Shared && blocking == Blocking::Yes);
  if (submit(stream, operationOf(checked.copy)) && waits) stream.synchronize();
}

CUresult copyBytes(End to, End from, uint64_t bytes, CUstream handle, Blocking blocking) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    run(check({{to.address}, {from.address}, {bytes}}, to.type, from.type), *stream, blocking);
  });
}

template <class Description>
CUresult copyBox(const Description* copy, CUstream handle, Blocking blocking) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    run(check(deref(copy)), *stream, blocking);
  });
}

CUresult fill(const CUDA_MEMSET_NODE_PARAMS& fill, CUstream handle, Blocking blocking) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    if (fill.width == 0 || fill.height == 0) return;
    Operation operation = fillOperation(fill);
    const MemoryKind kind = allocationAt(fill.dst).kind;
    const bool waits =
        blocking == Blocking::Yes && (isHostMemory(kind) || kind == MemoryKind::Managed);
    if (submit(*stream, std::move(operation)) && waits) stream->synchronize();
  });
}

/// The copies of bytes to and from the first row of an array.
CUresult copyRow(const Box& to, const Box& from, uint64_t bytes, CUstream handle = nullptr,
                 Blocking blocking = Blocking::Yes) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    run(check(to, from, {bytes}), *stream, blocking);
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

Operation fillOperation(const CUDA_MEMSET_NODE_PARAMS& wanted) {
  const unsigned element = wanted.elementSize;
  require((element == 1 || element == 2 || element == 4) && wanted.dst % element == 0);
  device::Fill fill{{wanted.dst, wanted.pitch}, {0, wanted.height}, wanted.value, element};
  require(!__builtin_mul_overflow(wanted.width, element, &fill.extent.rowBytes));
  require(wanted.height <= 1 ||
          (wanted.pitch >= fill.extent.rowBytes && wanted.pitch % element == 0));
  check(CU_MEMORYTYPE_DEVICE, fill.to, fill.extent, Use::Write);
  return {{.type = CU_GRAPH_NODE_TYPE_MEMSET,
           .memset = {wanted.dst, wanted.pitch, wanted.value, element, wanted.width, wanted.height,
                      nullptr}},
          [fill](const Stream& stream) {
            stream.enqueue(device::makeFill(stream.context.work(), fill));
          }};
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

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) { return copyBox(copy, nullptr, Blocking::Yes); }
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return cuMemcpy2D(copy); }
CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) { return copyBox(copy, nullptr, Blocking::Yes); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return copyBox(copy, stream, Blocking::No);
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  return copyBox(copy, stream, Blocking::No);
}

#define DEFINE_FILLS(bits, Element)                                                               \
  CUresult cuMemsetD##bits(CUdeviceptr to, Element value, size_t count) {                         \
    return fill({to, 0, value, sizeof value, count, 1}, nullptr, Blocking::Yes);                  \
  }                                                                                               \
  CUresult cuMemsetD##bits##Async(CUdeviceptr to, Element value, size_t count, CUstream stream) { \
    return fill({to, 0, value, sizeof value, count, 1}, stream, Blocking::No);                    \
  }                                                                                               \
  CUresult cuMemsetD2D##bits(CUdeviceptr to, size_t pitch, Element value, size_t width,           \
                             size_t height) {                                                     \
    return fill({to, pitch, value, sizeof value, width, height}, nullptr, Blocking::Yes);         \
  }                                                                                               \
  CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, Element value, size_t width,    \
                                    size_t height, CUstream stream) {                             \
    return fill({to, pitch, value, sizeof value, width, height}, stream, Blocking::No);           \
  }

DEFINE_FILLS(8, unsigned char)
DEFINE_FILLS(16, unsigned short)
DEFINE_FILLS(32, unsigned)

}  // extern "C"
}  // namespace lockstep::driver
