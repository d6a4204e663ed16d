// hipBLAS, over whichever cuBLAS goes with the driver.
#include <cublas_v2.h>
#include <hipblas/hipblas.h>

#include <algorithm>
#include <array>

#include "support/conversions.h"

namespace lockstep {
namespace {

/// cuBLAS refuses it.
constexpr int kInvalid = 1000;

/// CUDA's value for each of HIP's, from `first` on.
template <class To>
To choose(int value, int first, std::initializer_list<int> twins) {
  const size_t index = value - first;
  return static_cast<To>(index < twins.size() ? twins.begin()[index] : kInvalid);
}

constexpr std::array kStatuses{
    CUBLAS_STATUS_SUCCESS,        CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED,
    CUBLAS_STATUS_INVALID_VALUE,  CUBLAS_STATUS_MAPPING_ERROR,   CUBLAS_STATUS_EXECUTION_FAILED,
    CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED,   CUBLAS_STATUS_ARCH_MISMATCH};

}  // namespace

#define CONVERSION(To, From, ...)                    \
  template <>                                        \
  struct Conversion<To, From> {                      \
    static To of(From value) { return __VA_ARGS__; } \
  };
#define CHOICE(Name, first, ...) \
  CONVERSION(cublas##Name, hipblas##Name, choose<cublas##Name>(value, first, {__VA_ARGS__}))

CONVERSION(hipblasStatus_t, cublasStatus_t,
           static_cast<hipblasStatus_t>(std::ranges::find(kStatuses, value) - kStatuses.begin()))
CHOICE(Operation_t, HIPBLAS_OP_N, CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C)
CHOICE(FillMode_t, HIPBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_LOWER,
       CUBLAS_FILL_MODE_FULL)
CHOICE(DiagType_t, HIPBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT)
CHOICE(SideMode_t, HIPBLAS_SIDE_LEFT, CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT)
CHOICE(GemmAlgo_t, HIPBLAS_GEMM_DEFAULT, CUBLAS_GEMM_DEFAULT)
CHOICE(PointerMode_t, 0, CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE)
CHOICE(AtomicsMode_t, 0, CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED)
CHOICE(Math_t, 0, CUBLAS_DEFAULT_MATH, CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH,
       CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION,
       CUBLAS_TENSOR_OP_MATH)
CONVERSION(cudaDataType, hipblasAnyType_t,
           value < HIPBLAS_R_16F  ? static_cast<cudaDataType>(value)
           : value < HIPBLAS_R_8I ? choose<cudaDataType>(value, HIPBLAS_R_16F,
                                                         {CUDA_R_16F, CUDA_R_32F, CUDA_R_64F,
                                                          CUDA_C_16F, CUDA_C_32F, CUDA_C_64F})
           : value < HIPBLAS_R_16B
               ? choose<cudaDataType>(value, HIPBLAS_R_8I,
                                      {CUDA_R_8I, CUDA_R_8U, CUDA_R_32I, CUDA_R_32U})
               : choose<cudaDataType>(value, HIPBLAS_R_16B, {CUDA_R_16BF, CUDA_C_16BF}))
CONVERSION(cublasComputeType_t, hipblasAnyType_t,
           value >= HIPBLAS_R_16F
               ? __lockstep::computeTypeFor(as<cudaDataType>(value))
               : choose<cublasComputeType_t>(value, 0,
                                             {CUBLAS_COMPUTE_16F, CUBLAS_COMPUTE_16F_PEDANTIC,
                                              CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_PEDANTIC,
                                              CUBLAS_COMPUTE_32F_FAST_16F,
                                              CUBLAS_COMPUTE_32F_FAST_16BF,
                                              CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_COMPUTE_64F,
                                              CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I,
                                              CUBLAS_COMPUTE_32I_PEDANTIC}))

/// Handles, 16-bit floats, and modes that both number alike.
template <class To, class From>
struct Conversion<To*, From*> {
  static To* of(From* pointer) { return reinterpret_cast<To*>(pointer); }
};

}  // namespace lockstep

using lockstep::as;

#include <hip_blas.inc>

extern "C" {

hipblasStatus_t hipblasCreate(hipblasHandle_t* handle) {
  return as<hipblasStatus_t>(cublasCreate(as<cublasHandle_t*>(handle)));
}

hipblasStatus_t hipblasDestroy(hipblasHandle_t handle) {
  return as<hipblasStatus_t>(cublasDestroy(as<cublasHandle_t>(handle)));
}

hipblasStatus_t hipblasGetMathMode(hipblasHandle_t handle, hipblasMath_t* mode) {
  cublasMath_t own{};
  const cublasStatus_t status =
      cublasGetMathMode(as<cublasHandle_t>(handle), mode != nullptr ? &own : nullptr);
  for (int each = 0; mode != nullptr && each <= HIPBLAS_TENSOR_OP_MATH; ++each) {
    if (as<cublasMath_t>(static_cast<hipblasMath_t>(each)) == own)
      *mode = static_cast<hipblasMath_t>(each);
  }
  return as<hipblasStatus_t>(status);
}

const char* hipblasStatusToString(hipblasStatus_t status) {
  constexpr std::array kNames{"HIPBLAS_STATUS_SUCCESS",        "HIPBLAS_STATUS_NOT_INITIALIZED",
                              "HIPBLAS_STATUS_ALLOC_FAILED",   "HIPBLAS_STATUS_INVALID_VALUE",
                              "HIPBLAS_STATUS_MAPPING_ERROR",  "HIPBLAS_STATUS_EXECUTION_FAILED",
                              "HIPBLAS_STATUS_INTERNAL_ERROR", "HIPBLAS_STATUS_NOT_SUPPORTED",
                              "HIPBLAS_STATUS_ARCH_MISMATCH",  "HIPBLAS_STATUS_HANDLE_IS_NULLPTR",
                              "HIPBLAS_STATUS_INVALID_ENUM",   "HIPBLAS_STATUS_UNKNOWN"};
  return kNames[std::min<size_t>(status, kNames.size() - 1)];
}

}  // extern "C"
