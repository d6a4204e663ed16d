// For NVIDIA's GPUs, and in CUDA sources, HIP's handles and constants are CUDA's, so that the two
// APIs can be mixed. Elsewhere no name of CUDA's is declared.
#pragma once

#include "../../host_defines.h"
#include "../../vector_functions.h"
#include "../api_common.h"

#if !defined(__LOCKSTEP_HIP_OVER_CUDA__) &&                              \
    (defined(__HIP_PLATFORM_NVIDIA__) || defined(__LOCKSTEP_NVIDIA__) || \
     (defined(__LOCKSTEP_SINGLE_SOURCE__) && !defined(__LOCKSTEP_HIP_SOURCE__)))
#define __LOCKSTEP_HIP_OVER_CUDA__ 1
#endif

#ifdef __LOCKSTEP_HIP_OVER_CUDA__
#include "../../cuda_runtime.h"
#endif

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) && !defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define HIP_API_PER_THREAD_DEFAULT_STREAM 1
#endif
