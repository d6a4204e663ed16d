// HIP's 8-bit floats. The _fnuz formats have no infinity, and one NaN in place of negative zero.
#pragma once

#include "../lockstep/small_float/minifloat_api.h"
#include "hip_bf16.h"
#include "hip_fp16.h"

#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned __hip_fp8x4_storage_t;
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };

// Unlike CUDA's types, these convert implicitly.
#define __TYPE(Name, Storage, Wide, ...)                                                   \
  struct Name {                                                                            \
    Storage __x;                                                                           \
    Name() = default;                                                                      \
    template <class... _Sources, class = decltype(__lockstep::__VA_ARGS__(_Sources()...))> \
    __LOCKSTEP_HOST_DEVICE Name(_Sources... values)                                        \
        : __x(__lockstep::__VA_ARGS__(values...).__x) {}                                   \
    __LOCKSTEP_HOST_DEVICE operator Wide() const {                                         \
      return static_cast<Wide>(__lockstep::bitCast<__lockstep::__VA_ARGS__>(__x));         \
    }                                                                                      \
  };
#define __TYPES(name, Format)                                                            \
  __TYPE(__hip_fp8_##name, __hip_fp8_storage_t, float, MinifloatOne<__lockstep::Format>) \
  __TYPE(__hip_fp8x2_##name, __hip_fp8x2_storage_t, float2,                              \
         MinifloatTwo<__lockstep::Format, __hip_fp8x2_storage_t>)                        \
  __TYPE(__hip_fp8x4_##name, __hip_fp8x4_storage_t, float4,                              \
         MinifloatFour<__lockstep::Format, __hip_fp8x4_storage_t>)
__TYPES(e4m3, E4M3)
__TYPES(e5m2, E5M2)
__TYPES(e4m3_fnuz, E4M3Fnuz)
__TYPES(e5m2_fnuz, E5M2Fnuz)
#undef __TYPE
#undef __TYPES

#define __CHOSEN(call)                                      \
  (format == __HIP_E4M3        ? __lockstep::E4M3::call     \
   : format == __HIP_E5M2      ? __lockstep::E5M2::call     \
   : format == __HIP_E4M3_FNUZ ? __lockstep::E4M3Fnuz::call \
                               : __lockstep::E5M2Fnuz::call)
__LOCKSTEP_MINIFLOAT_ENCODERS(__hip_cvt_, fp8, __hip_fp8x2_storage_t, 8,
                              __CHOSEN(encode(x, saturation == __HIP_SATFINITE)),
                              __hip_saturation_t saturation, __hip_fp8_interpretation_t format)
__LOCKSTEP_MINIFLOAT_DECODERS(__hip_cvt_, fp8, __hip_fp8x2_storage_t, 8, __CHOSEN(decode(bits)),
                              __hip_fp8_interpretation_t)
#undef __CHOSEN
