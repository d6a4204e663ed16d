// The 6-bit floats E2M3 and E3M2, each in a byte: alone, in pairs and in fours.
#ifndef __CUDA_FP6_H__
#define __CUDA_FP6_H__

#include "cuda_fp8.h"
#include "device_types.h"

#define __CUDA_FP6_TYPES_EXIST__

typedef unsigned char __nv_fp6_storage_t;
typedef unsigned short __nv_fp6x2_storage_t;
typedef unsigned __nv_fp6x4_storage_t;
typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

__LOCKSTEP_MINIFLOAT_TYPES(__nv_fp6, e2m3, E2M3)
__LOCKSTEP_MINIFLOAT_TYPES(__nv_fp6, e3m2, E3M2)

#define __CHOSEN(call) (format == __NV_E2M3 ? __lockstep::E2M3::call : __lockstep::E3M2::call)
__LOCKSTEP_MINIFLOAT_ENCODERS(__nv_cvt_, fp6, __nv_fp6x2_storage_t, 8,
                              __CHOSEN(encode(x, true, mode)), __nv_fp6_interpretation_t format,
                              cudaRoundMode mode)
__LOCKSTEP_MINIFLOAT_DECODERS(__nv_cvt_, fp6, __nv_fp6x2_storage_t, 8, __CHOSEN(decode(bits)),
                              __nv_fp6_interpretation_t)
#undef __CHOSEN

#endif
