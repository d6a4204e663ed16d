// HIP's additions to the kernel language. The rest is the same as CUDA's, and needs no header.
#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H

#include "hip_runtime_api.h"
#include "hip_vector_types.h"
#include "math_functions.h"

#define HIP_SYMBOL(symbol) symbol
#define HIP_KERNEL_NAME(...) __VA_ARGS__

#ifdef __LOCKSTEP_SINGLE_SOURCE__

#if defined(__LOCKSTEP_HIP_SOURCE__) && __LOCKSTEP_WAVE_SIZE__ == 64
// The device runs both wave sizes, and reports 64 once it has loaded a module with this variable.
extern "C" {
__attribute__((weak, used)) __device__ char __lockstep_wide_warps;
}
#endif

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

#define hipLaunchKernelGGL(kernel, grid, block, sharedBytes, stream, ...) \
  (kernel)<<<(grid), (block), (sharedBytes), (stream)>>>(__VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#ifdef __LOCKSTEP_DEVICE_PASS__
#define __LOCKSTEP_HIP_FEATURE 1
#else
#define __LOCKSTEP_HIP_FEATURE 0
#endif
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ __LOCKSTEP_HIP_FEATURE
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ __LOCKSTEP_HIP_FEATURE
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ __LOCKSTEP_HIP_FEATURE
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ __LOCKSTEP_HIP_FEATURE
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ __LOCKSTEP_HIP_FEATURE
#define __HIP_ARCH_HAS_DOUBLES__ __LOCKSTEP_HIP_FEATURE
#define __HIP_ARCH_HAS_WARP_VOTE__ __LOCKSTEP_HIP_FEATURE
#define __HIP_ARCH_HAS_WARP_BALLOT__ __LOCKSTEP_HIP_FEATURE
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ __LOCKSTEP_HIP_FEATURE

__LOCKSTEP_DEVICE unsigned __lane_id() { return __lockstep::laneIndex(); }
__LOCKSTEP_DEVICE unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
__LOCKSTEP_DEVICE unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
__LOCKSTEP_DEVICE unsigned long long __lanemask_gt() {
  return __lockstep::kAllLanes & ~(__lanemask_lt() | __lanemask_eq());
}

template <class _T>
__LOCKSTEP_DEVICE unsigned long long __match_any(_T value) {
  return __match_any_sync(__activemask(), value);
}
template <class _T>
__LOCKSTEP_DEVICE unsigned long long __match_all(_T value, int* same) {
  return __match_all_sync(__activemask(), value, same);
}

template <class _T>
__LOCKSTEP_DEVICE _T unsafeAtomicAdd(_T* address, typename __lockstep::Identity<_T>::type value) {
  return atomicAdd(address, value);
}
template <class _T>
__LOCKSTEP_DEVICE _T safeAtomicAdd(_T* address, typename __lockstep::Identity<_T>::type value) {
  return atomicAdd(address, value);
}

// Offsets and widths are taken modulo the size of the type.
#define __LOCKSTEP_BIT_FIELDS(T, bits)                                                        \
  __LOCKSTEP_DEVICE T __bitextract_u##bits(T value, unsigned offset, unsigned width) {        \
    return value >> offset % bits & ((static_cast<T>(1) << width % bits) - 1);                \
  }                                                                                           \
  __LOCKSTEP_DEVICE T __bitinsert_u##bits(T base, T field, unsigned offset, unsigned width) { \
    T mask = ((static_cast<T>(1) << width % bits) - 1) << offset % bits;                      \
    return (base & ~mask) | (field << offset % bits & mask);                                  \
  }
__LOCKSTEP_BIT_FIELDS(unsigned, 32)
__LOCKSTEP_BIT_FIELDS(unsigned long long, 64)
#undef __LOCKSTEP_BIT_FIELDS

__LOCKSTEP_DEVICE long long wall_clock64() { return clock64(); }

#endif

#endif
