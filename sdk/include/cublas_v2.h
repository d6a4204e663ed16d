// cuBLAS. On the virtual GPU, the host computes it.
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#include "cublas_api.h"
#include "cuda_runtime_api.h"

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2

#ifdef __cplusplus
extern "C" {
#endif

#define __REVISED(name, ...) \
  __LOCKSTEP_API cublasStatus_t name(cublasHandle_t handle, __VA_ARGS__) __asm__(#name "_v2");
#include "lockstep/blas/revised.inc"

#ifdef __cplusplus
}
#endif

#endif
