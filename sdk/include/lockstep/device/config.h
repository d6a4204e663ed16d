// The basics that the device headers share. Plain C++ can include this too.
#pragma once

#include "../../host_defines.h"

#ifdef __LOCKSTEP_SINGLE_SOURCE__
#include "language.h"
#endif

// Whether the PTX of sm_<version> may be emitted. The host pass emits none, and only has to parse.
#if defined(__CUDA_ARCH__) && !defined(__LOCKSTEP_AMDGCN__)
#define __LOCKSTEP_SM_AT_LEAST(version) (__CUDA_ARCH__ >= 10 * (version))
#else
#define __LOCKSTEP_SM_AT_LEAST(version) 0
#endif

#define __LOCKSTEP_DEVICE __device__ __LOCKSTEP_INLINE
#define __LOCKSTEP_HOST_DEVICE __host__ __device__ __LOCKSTEP_INLINE

// X(suffix, mode, ...) for each rounding mode.
#define __LOCKSTEP_ROUNDING_MODES(X, ...)       \
  X(rn, __lockstep::kRoundNearest, __VA_ARGS__) \
  X(rz, __lockstep::kRoundZero, __VA_ARGS__)    \
  X(ru, __lockstep::kRoundPosInf, __VA_ARGS__)  \
  X(rd, __lockstep::kRoundMinInf, __VA_ARGS__)

namespace __lockstep {

using size_t = __SIZE_TYPE__;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

// With the values of CUDA's own enumeration.
using Rounding = int;
constexpr Rounding kRoundNearest = 0, kRoundZero = 1, kRoundPosInf = 2, kRoundMinInf = 3;

// One bit for each lane of a warp, as the source language sees it.
#ifdef __LOCKSTEP_HIP_SOURCE__
using LaneMask = u64;
#else
using LaneMask = u32;
#endif

// In wave64, a CUDA warp is half a wave and a HIP warp is a whole one.
#if defined(__LOCKSTEP_WAVE_SIZE__) && __LOCKSTEP_WAVE_SIZE__ == 64
constexpr int kWaveSize = 64;
#else
constexpr int kWaveSize = 32;
#endif
constexpr int kWarpSize = sizeof(LaneMask) == 8 ? kWaveSize : 32;
constexpr LaneMask kAllLanes = LaneMask(~u64(0) >> (64 - kWarpSize));

// A template, so that only code which uses textures or surfaces fails for want of them.
template <class>
#ifdef __LOCKSTEP_AMDGCN__
constexpr bool kHasTextures = false;
#else
constexpr bool kHasTextures = true;
#endif

// Keeps a parameter out of template argument deduction.
template <class _T>
struct Identity {
  using type = _T;
};

// The compiler puts a __shared__ variable in one of these if its type has a constructor.
template <class _T>
union Unconstructed {
  _T value;
  __host__ __device__ Unconstructed() {}
  __host__ __device__ ~Unconstructed() {}
};

template <class _To, class _From>
__LOCKSTEP_HOST_DEVICE constexpr _To bitCast(const _From& value) {
  return __builtin_bit_cast(_To, value);
}

}  // namespace __lockstep
