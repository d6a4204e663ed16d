// Arrays, their formats, and the copies that only they have.
#include <algorithm>
#include <array>
#include <tuple>

#include "interfaces/runtime/descriptions.h"

namespace lockstep::runtime {
namespace {

struct ChannelType {
  CUarray_format format;
  cudaChannelFormatKind kind;
  int bits;
};

constexpr auto kChannelTypes = std::to_array<ChannelType>({
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
});

CUDA_ARRAY3D_DESCRIPTOR describeArray(const cudaChannelFormatDesc* channels, cudaExtent extent,
                                      unsigned flags) {
  const TexelFormat texel = describeFormat(deref(channels));
  return {extent.width, extent.height, extent.depth, texel.format, texel.channels, flags};
}

CUDA_ARRAY3D_DESCRIPTOR shapeOf(cudaArray_const_t array) {
  CUDA_ARRAY3D_DESCRIPTOR shape;
  check(current().cuArray3DGetDescriptor(&shape, driverArray(array)));
  return shape;
}

/// A place in an array, with x in bytes.
struct Corner {
  cudaArray_const_t array;
  size_t x, y;
};

enum class Direction : bool { ToArray, FromArray };

void copyRectangle(Direction direction, Corner corner, const void* memory, size_t pitch,
                   size_t width, size_t height, cudaMemcpyKind kind, Async stream) {
  require(corner.array != nullptr, cudaErrorInvalidResourceHandle);
  cudaMemcpy3DParms copy{.extent = {width, height, 1}, .kind = kind};
  const bool toArray = direction == Direction::ToArray;
  (toArray ? copy.dstArray : copy.srcArray) = const_cast<cudaArray_t>(corner.array);
  (toArray ? copy.dstPos : copy.srcPos) = {corner.x, corner.y, 0};
  (toArray ? copy.srcPtr : copy.dstPtr) = {const_cast<void*>(memory), pitch, width, height};
  check(copyBox(describeCopyInBytes(copy), stream));
}

/// Copies bytes that run on from one row of the array into the next.
void copyRun(Direction direction, Corner corner, const void* memory, size_t bytes,
             cudaMemcpyKind kind, Async stream) {
  const CUDA_ARRAY3D_DESCRIPTOR shape = shapeOf(corner.array);
  const size_t rowBytes = shape.Width * texelBytesOf(corner.array);
  const size_t rows = std::max<size_t>(shape.Height, 1);
  require(corner.x < rowBytes && corner.y < rows &&
          bytes <= (rows - corner.y) * rowBytes - corner.x);
  for (const auto* next = static_cast<const char*>(memory); bytes != 0;) {
    const size_t width = std::min(bytes, rowBytes - corner.x);
    const size_t height = width == rowBytes ? bytes / rowBytes : 1;
    copyRectangle(direction, corner, next, width, width, height, kind, stream);
    corner = {corner.array, 0, corner.y + height};
    next += width * height;
    bytes -= width * height;
  }
}

}  // namespace

TexelFormat describeFormat(const cudaChannelFormatDesc& channels) {
  const unsigned count = channels.y == 0 ? 1 : channels.z == 0 ? 2 : 4;
  for (const ChannelType& type : kChannelTypes) {
    const cudaChannelFormatDesc same = channelsOf({type.format, count});
    if (std::tie(same.x, same.y, same.z, same.w, same.f) ==
        std::tie(channels.x, channels.y, channels.z, channels.w, channels.f)) {
      return {type.format, count};
    }
  }
  throw ApiError{cudaErrorInvalidChannelDescriptor};
}

cudaChannelFormatDesc channelsOf(TexelFormat format) {
  const auto* type = std::ranges::find(kChannelTypes, format.format, &ChannelType::format);
  require(type != kChannelTypes.end(), cudaErrorInvalidChannelDescriptor);
  const auto bits = [&](unsigned channel) { return channel < format.channels ? type->bits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), type->kind};
}

cudaChannelFormatDesc channelsOf(cudaArray_const_t array) {
  const CUDA_ARRAY3D_DESCRIPTOR shape = shapeOf(array);
  return channelsOf({shape.Format, shape.NumChannels});
}

size_t texelBytesOf(cudaArray_const_t array) {
  const cudaChannelFormatDesc channels = channelsOf(array);
  return (channels.x + channels.y + channels.z + channels.w) / 8;
}

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return guarded([&] {
    const CUDA_ARRAY3D_DESCRIPTOR shape = describeArray(format, extent, flags);
    return current().cuArray3DCreate(twin<CUarray>(array), &shape);
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap,
                                     const cudaChannelFormatDesc* format, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  return guarded([&] {
    const CUDA_ARRAY3D_DESCRIPTOR shape = describeArray(format, extent, flags);
    return current().cuMipmappedArrayCreate(twin<CUmipmappedArray>(mipmap), &shape, levels);
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
  return forward(&Driver::cuMipmappedArrayGetLevel, twin<CUarray>(array),
                 reinterpret_cast<CUmipmappedArray>(const_cast<cudaMipmappedArray_t>(mipmap)),
                 level);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return guarded([&] {
    const CUDA_ARRAY3D_DESCRIPTOR shape = shapeOf(array);
    storeIfWanted(format, channelsOf({shape.Format, shape.NumChannels}));
    storeIfWanted(extent, {shape.Width, shape.Height, shape.Depth});
    storeIfWanted(flags, shape.Flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  if (format == nullptr) return record(cudaErrorInvalidValue);
  return cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return array == nullptr ? cudaSuccess : forward(&Driver::cuArrayDestroy, driverArray(array));
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  if (mipmap == nullptr) return cudaSuccess;
  return forward(&Driver::cuMipmappedArrayDestroy, reinterpret_cast<CUmipmappedArray>(mipmap));
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* texels,
                                                 const cudaChannelFormatDesc* format, int device) {
  return guarded([&] {
    const TexelFormat texel = describeFormat(deref(format));
    return driver().cuDeviceGetTexture1DLinearMaxWidth(texels, texel.format, texel.channels,
                                                       device);
  });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return guarded([&] {
    copyRectangle(Direction::ToArray, {to, x, y}, from, pitch, width, height, kind, std::nullopt);
  });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return guarded([&] {
    copyRectangle(Direction::FromArray, {from, x, y}, to, pitch, width, height, kind, std::nullopt);
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return guarded([&] { copyRun(Direction::ToArray, {to, x, y}, from, bytes, kind, std::nullopt); });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return guarded(
      [&] { copyRun(Direction::FromArray, {from, x, y}, to, bytes, kind, std::nullopt); });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return guarded([&] {
    copyRectangle(Direction::ToArray, {to, x, y}, from, pitch, width, height, kind, stream);
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return guarded([&] {
    copyRectangle(Direction::FromArray, {from, x, y}, to, pitch, width, height, kind, stream);
  });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return guarded([&] { copyRun(Direction::ToArray, {to, x, y}, from, bytes, kind, stream); });
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return guarded([&] { copyRun(Direction::FromArray, {from, x, y}, to, bytes, kind, stream); });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from,
                                     size_t fromX, size_t fromY, size_t width, size_t height,
                                     cudaMemcpyKind kind) {
  return guarded([&] {
    const cudaMemcpy3DParms copy{.srcArray = const_cast<cudaArray_t>(from),
                                 .srcPos = {fromX, fromY, 0},
                                 .dstArray = to,
                                 .dstPos = {toX, toY, 0},
                                 .extent = {width, height, 1},
                                 .kind = kind};
    return copyBox(describeCopyInBytes(copy), std::nullopt);
  });
}

}  // extern "C"
}  // namespace lockstep::runtime
