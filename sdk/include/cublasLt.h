// Only cuBLASLt's handle, which programs make whether or not they go on to use it.
#pragma once

#include "cublas_v2.h"

typedef cublasHandle_t cublasLtHandle_t;

inline cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) { return cublasCreate(handle); }
inline cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return cublasDestroy(handle); }
