// IEEE half precision: __half and __half2.
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#include "lockstep/small_float/formats.h"
#include "vector_functions.h"

#define __CUDA_FP16_TYPES_EXIST__

struct __nv_bfloat16;

#define __One __half
#define __Two __half2
#define __OneRaw __half_raw
#define __TwoRaw __half2_raw
#define __Other __nv_bfloat16
#ifdef __LOCKSTEP_HIP_SOURCE__
#define __BUILT_IN _Float16
#endif
#define __Format __lockstep::HalfFormat
#define __NAME(before, after) before##half##after
#define __NAMES(before, between, after) before##half##between##half##after
#if !defined(__CUDA_NO_HALF_CONVERSIONS__) && !defined(__HIP_NO_HALF_CONVERSIONS__)
#define __CONVERSIONS
#endif
#if !defined(__CUDA_NO_HALF_OPERATORS__) && !defined(__HIP_NO_HALF_OPERATORS__)
#define __ONE_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __TWO_OPERATORS
#endif
#include "lockstep/small_float/api.inc"

typedef __half half;
typedef __half2 half2;
typedef __half nv_half;
typedef __half2 nv_half2;
typedef __half __nv_half;
typedef __half2 __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#endif
