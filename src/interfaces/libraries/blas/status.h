#pragma once

#include <lockstep/blas/types.h>

#include "interfaces/libraries/common/entry.h"

namespace lockstep::libraries::blas {

constexpr Statuses<cublasStatus_t> kBlas{"cuBLAS", CUBLAS_STATUS_INVALID_VALUE,
                                         CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_EXECUTION_FAILED,
                                         CUBLAS_STATUS_NOT_SUPPORTED};

inline void require(bool condition) { kBlas.require(condition); }

}  // namespace lockstep::libraries::blas
