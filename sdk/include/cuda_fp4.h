// The 4-bit float E2M1, alone, in pairs and in fours.
#ifndef __CUDA_FP4_H__
#define __CUDA_FP4_H__

#include "cuda_fp6.h"
#include "device_types.h"

#define __CUDA_FP4_TYPES_EXIST__

typedef unsigned char __nv_fp4_storage_t;
typedef unsigned char __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;
typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

__LOCKSTEP_MINIFLOAT_TYPES(__nv_fp4, e2m1, E2M1)

__LOCKSTEP_MINIFLOAT_ENCODERS(__nv_cvt_, fp4, __nv_fp4x2_storage_t, 4,
                              __lockstep::E2M1::encode(x, true, mode), __nv_fp4_interpretation_t,
                              cudaRoundMode mode)
__LOCKSTEP_MINIFLOAT_DECODERS(__nv_cvt_, fp4, __nv_fp4x2_storage_t, 4,
                              ((void)format, __lockstep::E2M1::decode(bits)),
                              __nv_fp4_interpretation_t)

#endif
