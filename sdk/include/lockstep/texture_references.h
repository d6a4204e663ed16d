// Texture and surface references, which CUDA 12 removed. On the device, each is a variable that
// holds an object, which binding stores there. lockstep includes this where a source turns out to
// need it, since newer programs use these names for their own things.
#pragma once

#include "../cuda_runtime.h"

#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0c
#define cudaTextureType1DLayered 0xf1
#define cudaTextureType2DLayered 0xf2
#define cudaTextureTypeCubemapLayered 0xfc
#define cudaSurfaceType1D cudaTextureType1D
#define cudaSurfaceType2D cudaTextureType2D
#define cudaSurfaceType3D cudaTextureType3D
#define cudaSurfaceType1DLayered cudaTextureType1DLayered
#define cudaSurfaceType2DLayered cudaTextureType2DLayered

#ifdef __LOCKSTEP_SINGLE_SOURCE__

struct textureReference {
  int normalized = 0;
  cudaTextureFilterMode filterMode = cudaFilterModePoint;
  cudaTextureAddressMode addressMode[3] = {};
  cudaChannelFormatDesc channelDesc = {};
  int sRGB = 0;
  unsigned maxAnisotropy = 0;
  cudaTextureFilterMode mipmapFilterMode = cudaFilterModePoint;
  float mipmapLevelBias = 0, minMipmapLevelClamp = 0, maxMipmapLevelClamp = 0;
  cudaTextureReadMode __readMode = cudaReadModeElementType;
  mutable cudaTextureObject_t __object = 0;
  // What that was made of.
  mutable cudaResourceDesc __resource = {};
  mutable cudaTextureDesc __sampling = {};
};

struct surfaceReference {
  cudaChannelFormatDesc channelDesc = {};
  mutable cudaSurfaceObject_t __object = 0;
};

template <class _T, int _Type = cudaTextureType1D,
          cudaTextureReadMode _Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
  __host__ texture(int normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                   cudaTextureAddressMode address = cudaAddressModeClamp,
                   cudaChannelFormatDesc format = cudaCreateChannelDesc<_T>())
      : textureReference{normalized, filter, {address, address, address}, format} {
    __readMode = _Mode;
  }
};

template <class _T, int _Type = cudaSurfaceType1D>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {};

/// The bytes from `pointer` to the end of its allocation, or 0.
extern "C" __LOCKSTEP_API size_t __cudaLockstepBytesFrom(const void* pointer);

/// Each launch first calls `refresh`.
extern "C" __LOCKSTEP_API void __cudaLockstepWatchReference(const void* reference,
                                                            cudaError_t (*refresh)(const void*));

namespace __lockstep {

// In device code, a copy of a reference starts with its object.
template <class _Reference>
__LOCKSTEP_DEVICE u64 objectIn(const _Reference& copy) {
  u64 object;
  __builtin_memcpy(&object, &copy, sizeof object);
  return object;
}

template <class _T, cudaTextureReadMode _Mode>
using Fetched = std::conditional_t<
    _Mode == cudaReadModeElementType, _T,
    std::conditional_t<Texel<_T>::count == 1, float,
                       std::conditional_t<Texel<_T>::count == 2, float2, float4>>>;

// Kernels that were launched before keep the object that they had.
template <class _Reference>
cudaError_t replaceObject(const _Reference* reference, u64 object, cudaError_t (*destroy)(u64)) {
  if (const cudaError_t error = cudaDeviceSynchronize()) return error;
  if (const u64 old = std::exchange(reference->__object, object)) destroy(old);
  return cudaMemcpyToSymbol(static_cast<const void*>(reference), &object, sizeof object)
             ? cudaErrorInvalidTexture
             : cudaDeviceSynchronize();
}

inline cudaTextureDesc samplingOf(const textureReference& r, const cudaResourceDesc& resource) {
  cudaTextureDesc sampling = {};
  sampling.readMode = r.__readMode;
  if (resource.resType != cudaResourceTypeLinear) {
    sampling = {{r.addressMode[0], r.addressMode[1], r.addressMode[2]},
                r.filterMode,
                r.__readMode,
                r.sRGB,
                {},
                r.normalized,
                r.maxAnisotropy,
                r.mipmapFilterMode,
                r.mipmapLevelBias,
                r.minMipmapLevelClamp,
                r.maxMipmapLevelClamp,
                0,
                0};
  }
  return sampling;
}

inline cudaError_t bind(const textureReference* reference, const cudaResourceDesc& resource) {
  const cudaTextureDesc sampling = samplingOf(*reference, resource);
  cudaTextureObject_t object = 0;
  if (const cudaError_t error = cudaCreateTextureObject(&object, &resource, &sampling, nullptr))
    return error;
  reference->__resource = resource;
  reference->__sampling = sampling;
  // A program may change the fields of a reference that is bound.
  __cudaLockstepWatchReference(reference, [](const void* watched) {
    const auto* r = static_cast<const textureReference*>(watched);
    const cudaTextureDesc now = samplingOf(*r, r->__resource);
    const bool isCurrent = !r->__object || !__builtin_memcmp(&now, &r->__sampling, sizeof now);
    return isCurrent ? cudaSuccess : bind(r, r->__resource);
  });
  return replaceObject(reference, object, cudaDestroyTextureObject);
}

// A texture starts on a boundary, and the program adds the offset to its coordinates.
inline void* alignedForTexture(const void* pointer, size_t* offset) {
  const size_t excess = offset ? reinterpret_cast<size_t>(pointer) % 512 : 0;
  if (offset) *offset = excess;
  return const_cast<char*>(static_cast<const char*>(pointer)) - excess;
}

inline cudaResourceDesc resourceOf(cudaArray_const_t array) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = const_cast<cudaArray_t>(array);
  return resource;
}

}  // namespace __lockstep

inline cudaError_t cudaBindTexture(size_t* offset, const textureReference* reference,
                                   const void* pointer, const cudaChannelFormatDesc* format,
                                   size_t bytes = UINT_MAX) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  void* start = __lockstep::alignedForTexture(pointer, offset);
  const size_t wanted = bytes + (offset ? *offset : 0), there = __cudaLockstepBytesFrom(start);
  resource.res.linear = {start, *format, wanted < there ? wanted : there};
  return __lockstep::bind(reference, resource);
}

inline cudaError_t cudaBindTexture2D(size_t* offset, const textureReference* reference,
                                     const void* pointer, const cudaChannelFormatDesc* format,
                                     size_t width, size_t height, size_t pitch) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {__lockstep::alignedForTexture(pointer, offset), *format, width, height,
                          pitch};
  return __lockstep::bind(reference, resource);
}

inline cudaError_t cudaBindTextureToArray(const textureReference* reference,
                                          cudaArray_const_t array, const cudaChannelFormatDesc*) {
  return __lockstep::bind(reference, __lockstep::resourceOf(array));
}

inline cudaError_t cudaUnbindTexture(const textureReference* reference) {
  return __lockstep::replaceObject(reference, 0, cudaDestroyTextureObject);
}

inline cudaError_t cudaBindTexture(size_t* offset, const textureReference& reference,
                                   const void* pointer, const cudaChannelFormatDesc& format,
                                   size_t bytes = UINT_MAX) {
  return cudaBindTexture(offset, &reference, pointer, &format, bytes);
}
inline cudaError_t cudaBindTexture(size_t* offset, const textureReference& reference,
                                   const void* pointer, size_t bytes = UINT_MAX) {
  return cudaBindTexture(offset, reference, pointer, reference.channelDesc, bytes);
}
inline cudaError_t cudaBindTexture2D(size_t* offset, const textureReference& reference,
                                     const void* pointer, const cudaChannelFormatDesc& format,
                                     size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, &reference, pointer, &format, width, height, pitch);
}
inline cudaError_t cudaBindTexture2D(size_t* offset, const textureReference& reference,
                                     const void* pointer, size_t width, size_t height,
                                     size_t pitch) {
  return cudaBindTexture2D(offset, reference, pointer, reference.channelDesc, width, height, pitch);
}
inline cudaError_t cudaBindTextureToArray(const textureReference& reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc& format = {}) {
  return cudaBindTextureToArray(&reference, array, &format);
}
inline cudaError_t cudaBindTextureToMipmappedArray(const textureReference& reference,
                                                   cudaMipmappedArray_const_t mipmap,
                                                   const cudaChannelFormatDesc& = {}) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeMipmappedArray;
  resource.res.mipmap.mipmap = const_cast<cudaMipmappedArray_t>(mipmap);
  return __lockstep::bind(&reference, resource);
}
inline cudaError_t cudaUnbindTexture(const textureReference& reference) {
  return cudaUnbindTexture(&reference);
}

inline cudaError_t cudaBindSurfaceToArray(const surfaceReference& reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc& = {}) {
  const cudaResourceDesc resource = __lockstep::resourceOf(array);
  cudaSurfaceObject_t object = 0;
  const cudaError_t error = cudaCreateSurfaceObject(&object, &resource);
  return error ? error : __lockstep::replaceObject(&reference, object, cudaDestroySurfaceObject);
}

// clang-format off
#define __FETCH(name)                                                                              \
  template <class _T, int _Type, cudaTextureReadMode _Mode, class... _Place>                       \
  __LOCKSTEP_DEVICE __lockstep::Fetched<_T, _Mode> name(texture<_T, _Type, _Mode> reference,       \
                                                        _Place... place) {                         \
    return name<__lockstep::Fetched<_T, _Mode>>(__lockstep::objectIn(reference), place...);        \
  }
#define __FETCHES(name) __FETCH(name) __FETCH(name##Lod) __FETCH(name##Grad)
__FETCH(tex1Dfetch)
__FETCHES(tex1D) __FETCHES(tex2D) __FETCHES(tex3D) __FETCHES(texCubemap)
__FETCHES(tex1DLayered) __FETCHES(tex2DLayered) __FETCHES(texCubemapLayered)

#define __SURFACE(name)                                                                            \
  template <class _T, int _Type, class... _Place>                                                  \
  __LOCKSTEP_DEVICE _T name##read(surface<void, _Type> reference, _Place... place) {               \
    return name##read<_T>(__lockstep::objectIn(reference), place...);                              \
  }                                                                                                \
  template <class _T, int _Type, class... _Place>                                                  \
  __LOCKSTEP_DEVICE void name##read(_T* value, surface<void, _Type> reference, _Place... place) {  \
    name##read(value, __lockstep::objectIn(reference), place...);                                  \
  }                                                                                                \
  template <class _T, int _Type, class... _Place>                                                  \
  __LOCKSTEP_DEVICE void name##write(_T value, surface<void, _Type> reference, _Place... place) {  \
    name##write(value, __lockstep::objectIn(reference), place...);                                 \
  }
__SURFACE(surf1D) __SURFACE(surf2D) __SURFACE(surf3D) __SURFACE(surf1DLayered) __SURFACE(surf2DLayered)
// clang-format on

#undef __SURFACE
#undef __FETCHES
#undef __FETCH

#endif
