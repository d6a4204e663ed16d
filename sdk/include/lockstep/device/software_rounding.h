// The device library's directed rounding, for targets whose instructions do not offer it. Rounding
// twice in one direction equals rounding once, so the float forms go through these too.
#pragma once

#include "config.h"

extern "C" {
__device__ double __lockstep_directed_add(double x, double y, __lockstep::Rounding mode) noexcept;
__device__ double __lockstep_directed_mul(double x, double y, __lockstep::Rounding mode) noexcept;
__device__ double __lockstep_directed_div(double x, double y, __lockstep::Rounding mode) noexcept;
__device__ double __lockstep_directed_fma(double x, double y, double z,
                                          __lockstep::Rounding mode) noexcept;
__device__ double __lockstep_directed_sqrt(double x, __lockstep::Rounding mode) noexcept;
__device__ float __lockstep_directed_narrow(double x, __lockstep::Rounding mode) noexcept;
__device__ float __lockstep_nearest_divf(float x, float y) noexcept;
__device__ float __lockstep_nearest_sqrtf(float x) noexcept;
}

namespace __lockstep {

template <class _T>
__device__ _T narrowed(double x, Rounding mode);
template <>
__LOCKSTEP_DEVICE double narrowed<double>(double x, Rounding) {
  return x;
}
template <>
__LOCKSTEP_DEVICE float narrowed<float>(double x, Rounding mode) {
  return __lockstep_directed_narrow(x, mode);
}

}  // namespace __lockstep
