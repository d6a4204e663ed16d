// The general matrix product, in all its forms: D = epilogue(alpha op(A) op(B) + beta C).
#pragma once

#include <cublasLt.h>

#include <array>

#include "interfaces/libraries/blas/shape.h"

namespace lockstep::libraries::blas {

/// A batch of matrices or vectors.
struct Stored {
  const void* address = nullptr;
  cudaDataType type = CUDA_R_32F;
  int64_t leading = 0;
  int64_t stride = 0;   ///< In elements.
  bool isList = false;  ///< `address` is that of a pointer for each.
  bool isRowMajor = false;
};

/// Alpha or beta.
struct Factor {
  Factor() = default;
  Factor(const void* pointer, cudaDataType type, bool isOnHost, const char* function);

  alignas(16) std::array<std::byte, 16> value{};
  const void* onDevice = nullptr;
  bool isForEachRow = false;
  int64_t stride = 0;
};

struct Epilogue {
  unsigned kind = CUBLASLT_EPILOGUE_DEFAULT;
  Stored bias{};
  Stored auxiliary{};
  /// Floats on the device that multiply A, B, C and D, and one for the largest magnitude in D.
  std::array<const void*, 4> scales{};
  const void* largest = nullptr;
};

struct Product {
  cublasOperation_t onA = CUBLAS_OP_N;
  cublasOperation_t onB = CUBLAS_OP_N;
  int m = 0, n = 0, k = 0;
  int batches = 1;
  Stored a, b, c, d;
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  cudaDataType factorType = CUDA_R_32F;
  Factor alpha{}, beta{};
  Epilogue epilogue{};
};

/// Fails on sizes and types that cuBLAS rejects.
void checkProduct(const Product& product, const char* function);

void multiply(const Product& product, DeviceBytes& memory);

}  // namespace lockstep::libraries::blas
