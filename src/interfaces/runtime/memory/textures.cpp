// Texture and surface objects.
#include <algorithm>
#include <array>

#include "interfaces/runtime/descriptions.h"

namespace lockstep::runtime {
namespace {

// CUDA 12's cudaResourceDesc ends with its longest member, so these two touch nothing beyond that.

CUDA_RESOURCE_DESC describeResource(const cudaResourceDesc& resource) {
  CUDA_RESOURCE_DESC same{.resType = static_cast<CUresourcetype>(resource.resType)};
  switch (resource.resType) {
    case cudaResourceTypeArray:
      same.res.array = {driverArray(resource.res.array.array)};
      return same;
    case cudaResourceTypeMipmappedArray:
      same.res.mipmap = {reinterpret_cast<CUmipmappedArray>(resource.res.mipmap.mipmap)};
      return same;
    case cudaResourceTypeLinear: {
      const auto& row = resource.res.linear;
      const TexelFormat texel = describeFormat(row.desc);
      same.res.linear = {addressOf(row.devPtr), texel.format, texel.channels, row.sizeInBytes};
      return same;
    }
    case cudaResourceTypePitch2D: {
      const auto& rows = resource.res.pitch2D;
      const TexelFormat texel = describeFormat(rows.desc);
      same.res.pitch2D = {
          addressOf(rows.devPtr), texel.format, texel.channels, rows.width, rows.height,
          rows.pitchInBytes};
      return same;
    }
  }
  throw ApiError{cudaErrorInvalidValue};
}

void store(cudaResourceDesc& resource, const CUDA_RESOURCE_DESC& same) {
  resource.resType = static_cast<cudaResourceType>(same.resType);
  if (same.resType == CU_RESOURCE_TYPE_ARRAY) {
    resource.res.array = {reinterpret_cast<cudaArray_t>(same.res.array.hArray)};
  } else if (same.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    resource.res.mipmap = {reinterpret_cast<cudaMipmappedArray_t>(same.res.mipmap.hMipmappedArray)};
  } else if (same.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& row = same.res.linear;
    resource.res.linear = {reinterpret_cast<void*>(row.devPtr),
                           channelsOf({row.format, row.numChannels}), row.sizeInBytes};
  } else {
    const auto& rows = same.res.pitch2D;
    resource.res.pitch2D = {reinterpret_cast<void*>(rows.devPtr),
                            channelsOf({rows.format, rows.numChannels}), rows.width, rows.height,
                            rows.pitchInBytes};
  }
}

cudaChannelFormatDesc channelsIn(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeLinear) return resource.res.linear.desc;
  if (resource.resType == cudaResourceTypePitch2D) return resource.res.pitch2D.desc;
  const CUDA_RESOURCE_DESC same = describeResource(resource);
  CUarray array = same.res.array.hArray;
  if (resource.resType == cudaResourceTypeMipmappedArray)
    check(current().cuMipmappedArrayGetLevel(&array, same.res.mipmap.hMipmappedArray, 0));
  return channelsOf(reinterpret_cast<cudaArray_t>(array));
}

/// Only narrow integers can be read as fractions, and only floats can be filtered.
void checkSampling(const cudaTextureDesc& sampling, const cudaResourceDesc& resource) {
  const cudaChannelFormatDesc channels = channelsIn(resource);
  const bool normalizes = sampling.readMode == cudaReadModeNormalizedFloat;
  require(!normalizes || channels.x < 32, cudaErrorInvalidNormSetting);
  require(normalizes || channels.f == cudaChannelFormatKindFloat ||
              sampling.filterMode != cudaFilterModeLinear ||
              resource.resType == cudaResourceTypeLinear,
          cudaErrorInvalidFilterSetting);
}

struct Flag {
  int cudaTextureDesc::* member;
  unsigned bit;
};

constexpr auto kFlags = std::to_array<Flag>({
    {&cudaTextureDesc::normalizedCoords, CU_TRSF_NORMALIZED_COORDINATES},
    {&cudaTextureDesc::sRGB, CU_TRSF_SRGB},
    {&cudaTextureDesc::disableTrilinearOptimization, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION},
    {&cudaTextureDesc::seamlessCubemap, CU_TRSF_SEAMLESS_CUBEMAP},
});

/// The members that the two APIs' descriptions of sampling have in common.
template <class To, class From>
To withCommonMembers(const From& from) {
  To to{};
  const auto convert = []<class Enum>(Enum& out, auto in) { out = static_cast<Enum>(in); };
  for (int axis = 0; axis < 3; ++axis) convert(to.addressMode[axis], from.addressMode[axis]);
  convert(to.filterMode, from.filterMode);
  convert(to.mipmapFilterMode, from.mipmapFilterMode);
  std::ranges::copy(from.borderColor, to.borderColor);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
  return to;
}

}  // namespace

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  return guarded([&] {
    const CUDA_RESOURCE_DESC sameResource = describeResource(deref(resource));
    checkSampling(deref(sampling), *resource);
    auto same = withCommonMembers<CUDA_TEXTURE_DESC>(*sampling);
    if (sampling->readMode == cudaReadModeElementType) same.flags = CU_TRSF_READ_AS_INTEGER;
    for (const Flag& flag : kFlags) same.flags |= sampling->*flag.member != 0 ? flag.bit : 0;
    return current().cuTexObjectCreate(texture, &sameResource, &same,
                                       reinterpret_cast<const CUDA_RESOURCE_VIEW_DESC*>(view));
  });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling,
                                            cudaTextureObject_t texture) {
  return guarded([&] {
    CUDA_TEXTURE_DESC same{};
    check(current().cuTexObjectGetTextureDesc(&same, texture));
    deref(sampling) = withCommonMembers<cudaTextureDesc>(same);
    if ((same.flags & CU_TRSF_READ_AS_INTEGER) == 0)
      sampling->readMode = cudaReadModeNormalizedFloat;
    for (const Flag& flag : kFlags) sampling->*flag.member = (same.flags & flag.bit) != 0 ? 1 : 0;
  });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return guarded([&] {
    CUDA_RESOURCE_DESC same{};
    check(current().cuTexObjectGetResourceDesc(&same, texture));
    store(deref(resource), same);
  });
}

/// For lockstep/texture_references.h.
__LOCKSTEP_API size_t __cudaLockstepBytesFrom(const void* pointer) {
  CUdeviceptr start = 0;
  size_t bytes = 0;
  const cudaError_t error =
      forward(&Driver::cuMemGetAddressRange, &start, &bytes, addressOf(pointer));
  return error == cudaSuccess ? start + bytes - addressOf(pointer) : 0;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return forward(&Driver::cuTexObjectDestroy, texture);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return guarded([&] {
    const CUDA_RESOURCE_DESC same = describeResource(deref(resource));
    return current().cuSurfObjectCreate(surface, &same);
  });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
  return guarded([&] {
    CUDA_RESOURCE_DESC same{};
    check(current().cuSurfObjectGetResourceDesc(&same, surface));
    store(deref(resource), same);
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return forward(&Driver::cuSurfObjectDestroy, surface);
}

}  // extern "C"
}  // namespace lockstep::runtime
