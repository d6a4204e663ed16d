// The upper half of a float: __nv_bfloat16 and __nv_bfloat162.
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__

#include "cuda_fp16.h"

#define __CUDA_BF16_TYPES_EXIST__

#define __One __nv_bfloat16
#define __Two __nv_bfloat162
#define __OneRaw __nv_bfloat16_raw
#define __TwoRaw __nv_bfloat162_raw
#define __Other __half
#define __Format __lockstep::BfloatFormat
#define __NAME(before, after) before##bfloat16##after
#define __NAMES(before, between, after) before##bfloat16##between##bfloat16##after
#if !defined(__CUDA_NO_BFLOAT16_CONVERSIONS__) && !defined(__HIP_NO_BFLOAT16_CONVERSIONS__)
#define __CONVERSIONS
#endif
#if !defined(__CUDA_NO_BFLOAT16_OPERATORS__) && !defined(__HIP_NO_BFLOAT16_OPERATORS__)
#define __ONE_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __TWO_OPERATORS
#endif
#include "lockstep/small_float/api.inc"

__LOCKSTEP_HOST_DEVICE __half::__half(__nv_bfloat16 value)
    : __half(__float2half(__bfloat162float(value))) {}
__LOCKSTEP_HOST_DEVICE __nv_bfloat16::__nv_bfloat16(__half value)
    : __nv_bfloat16(__float2bfloat16(__half2float(value))) {}

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#endif
