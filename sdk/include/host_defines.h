// CUDA's qualifiers. Outside a CUDA or HIP compilation they expand to nothing, so that plain C and
// C++ files can share headers with kernels.
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#if defined(__CUDA__) || defined(__HIP__)

#define __LOCKSTEP_SINGLE_SOURCE__ 1

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

#if defined(__HIP__)
#define __managed__ __attribute__((managed))
#define __grid_constant__
#define __LOCKSTEP_MAX_THREADS(threads, ...) \
  __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __launch_bounds__(...) __LOCKSTEP_MAX_THREADS(__VA_ARGS__, 0)
#else
// clang has no managed variables in CUDA. The section passes the job to lockstep's compiler; unlike
// an annotation, it also marks extern declarations.
#define __managed__ __attribute__((device, section("lockstep.managed")))
#define __grid_constant__ __attribute__((grid_constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#endif
#define __cluster_dims__(...) __attribute__((cluster_dims(__VA_ARGS__)))

#else

#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...)

#endif

// __noinline__ is one of clang's keywords. A register limit changes no result.
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__ __inline__
#if defined(__CUDA_ARCH__) && !defined(__LOCKSTEP_AMD__)
#define __maxnreg__(registers) __attribute__((annotate("lockstep-registers", registers)))
#else
#define __maxnreg__(registers)
#endif
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __device_builtin__
#define __cudart_builtin__

// Without debug information of its own, __inline__d code is reported at the caller's line.
#ifdef __clang__
#define __LOCKSTEP_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define __LOCKSTEP_INLINE __inline__
#endif

#endif
