#pragma once

#include "../cuda_fp16.h"

#define HIPRT_ZERO_FP16 CUDART_ZERO_FP16
#define HIPRT_NEG_ZERO_FP16 CUDART_NEG_ZERO_FP16
#define HIPRT_MIN_DENORM_FP16 CUDART_MIN_DENORM_FP16
#define HIPRT_ONE_FP16 CUDART_ONE_FP16
#define HIPRT_MAX_NORMAL_FP16 CUDART_MAX_NORMAL_FP16
#define HIPRT_INF_FP16 CUDART_INF_FP16
#define HIPRT_NAN_FP16 CUDART_NAN_FP16

__LOCKSTEP_HOST_DEVICE __half2 __hisinf2(__half2 pair) {
  return __floats2half2_rn(__hisinf(pair.x) != 0, __hisinf(pair.y) != 0);
}

#ifdef __LOCKSTEP_SINGLE_SOURCE__
__LOCKSTEP_DEVICE float amd_mixed_dot(__half2 x, __half2 y, float sum, bool saturates) {
  sum = fmaf(__high2float(x), __high2float(y), fmaf(__low2float(x), __low2float(y), sum));
  return saturates ? __saturatef(sum) : sum;
}
#endif
