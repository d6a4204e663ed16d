// What Thrust, CUB and libcu++ need to be told before a program includes them.
#pragma once

#include "config.h"

#ifdef __CUDACC__

// Under clang, they read the version from this macro of cuda.h without including it.
#define CUDA_VERSION 13000

// They would take these parts from any vendor SDK that they find on the include path.
#ifndef CCCL_DISABLE_NVFP8_SUPPORT
#define CCCL_DISABLE_NVFP8_SUPPORT
#endif
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

// With -rdc=true they would launch kernels from kernels.
#ifndef CUB_DISABLE_CDP
#define CUB_DISABLE_CDP
#endif

// Programs see __NVCC__, but CCCL must know that this is clang. One guarded header decides that.
#if __has_include(<cuda/std/__cccl/compiler.h>)
#pragma push_macro("__NVCC__")
#undef __NVCC__
#include <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")
#endif

// nvcc's traits for the stand-ins that its host pass has for lambdas. clang needs none.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#endif
