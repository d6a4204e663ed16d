// The 8-bit floats E4M3 and E5M2 and the scale factor E8M0, alone, in pairs and in fours.
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

#include "device_types.h"
#include "lockstep/small_float/minifloat_api.h"

#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

__LOCKSTEP_MINIFLOAT_TYPES(__nv_fp8, e4m3, E4M3)
__LOCKSTEP_MINIFLOAT_TYPES(__nv_fp8, e5m2, E5M2)
__LOCKSTEP_MINIFLOAT_TYPES(__nv_fp8, e8m0, E8M0)

#define __CHOSEN(call) (format == __NV_E4M3 ? __lockstep::E4M3::call : __lockstep::E5M2::call)
__LOCKSTEP_MINIFLOAT_ENCODERS(__nv_cvt_, fp8, __nv_fp8x2_storage_t, 8,
                              __CHOSEN(encode(x, saturation == __NV_SATFINITE)),
                              __nv_saturation_t saturation, __nv_fp8_interpretation_t format)
__LOCKSTEP_MINIFLOAT_DECODERS(__nv_cvt_, fp8, __nv_fp8x2_storage_t, 8, __CHOSEN(decode(bits)),
                              __nv_fp8_interpretation_t)
#undef __CHOSEN

__LOCKSTEP_MINIFLOAT_ENCODERS(__nv_cvt_, e8m0, __nv_fp8x2_storage_t, 8,
                              __lockstep::E8M0::encode(x, saturation == __NV_SATFINITE, mode),
                              __nv_saturation_t saturation, cudaRoundMode mode)
__LOCKSTEP_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_bfloat162raw_to_e8m0x2(
    __nv_bfloat162_raw pair, __nv_saturation_t saturation, cudaRoundMode mode) {
  return __nv_cvt_bfloat16raw2_to_e8m0x2(pair, saturation, mode);
}
__LOCKSTEP_HOST_DEVICE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t bits) {
  return __float2bfloat16(__lockstep::E8M0::decode(bits));
}
__LOCKSTEP_HOST_DEVICE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t bits) {
  return {__nv_cvt_e8m0_to_bf16raw(bits & 0xff).x, __nv_cvt_e8m0_to_bf16raw(bits >> 8).x};
}

#endif
