// The macros by which a program learns its language, its target and the current pass.
#pragma once

// clang reaches AMD GPUs through its HIP mode, whichever language the program is written in.
#ifdef __HIP__
#define __LOCKSTEP_AMDGCN__ 1
#endif

#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define __LOCKSTEP_DEVICE_PASS__ 1
#endif

#ifdef __LOCKSTEP_HIP_SOURCE__

#ifndef __HIPCC__
#define __HIPCC__ 1
#endif
#if defined(__LOCKSTEP_DEVICE_PASS__) && !defined(__HIP_DEVICE_COMPILE__)
#define __HIP_DEVICE_COMPILE__ 1
#endif
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#ifdef __LOCKSTEP_AMD__
#define __HIP_PLATFORM_AMD__ 1
#else
#define __HIP_PLATFORM_NVIDIA__ 1
#endif
#endif

// clang no longer defines these, and libraries still read them.
#if defined(__LOCKSTEP_AMD__) && !defined(__AMDGCN_WAVEFRONT_SIZE)
#define __AMDGCN_WAVEFRONT_SIZE __LOCKSTEP_WAVE_SIZE__
#define __AMDGCN_WAVEFRONT_SIZE__ __LOCKSTEP_WAVE_SIZE__
#endif

#else

// A CUDA program sees CUDA on every target.
#undef __HIP__
#undef __HIPCC__
#undef __HIP_DEVICE_COMPILE__
#if defined(__LOCKSTEP_DEVICE_PASS__) && !defined(__CUDA_ARCH__)
#define __CUDA_ARCH__ 800
#endif

#endif

#if !defined(__LOCKSTEP_HIP_SOURCE__) || !defined(__LOCKSTEP_AMD__)
#ifndef __CUDACC__
#define __CUDACC__ 1
#endif
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDACC_DEVICE_ATOMIC_BUILTINS__ 1
#define __CUDA_API_VER_MAJOR__ 13
#define __CUDA_API_VER_MINOR__ 0

// For targets such as sm_90a and sm_100f.
#if defined(__CUDA_ARCH__) && defined(__LOCKSTEP_ARCH_SPECIFIC__)
#define __CUDA_ARCH_SPECIFIC__ __CUDA_ARCH__
#endif
#if defined(__CUDA_ARCH_SPECIFIC__) || \
    (defined(__CUDA_ARCH__) && defined(__LOCKSTEP_FAMILY_SPECIFIC__))
#define __CUDA_ARCH_FAMILY_SPECIFIC__ __CUDA_ARCH__
#endif
#define __CUDA_ARCH_HAS_FEATURE__(feature) __CUDA_ARCH_FEAT_##feature
#endif
