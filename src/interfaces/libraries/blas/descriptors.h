// What cuBLASLt's opaque descriptors hold.
#pragma once

#include <cublasLt.h>

#include <array>

#include "interfaces/libraries/blas/status.h"

namespace lockstep::libraries::blas {

struct Layout {
  uint32_t type = CUDA_R_32F;
  int32_t order = CUBLASLT_ORDER_COL;
  uint64_t rows = 0;
  uint64_t columns = 0;
  int64_t leading = 0;
  int32_t batches = 1;
  uint32_t batchMode = CUBLASLT_BATCH_MODE_STRIDED;
  int64_t stride = 0;
  int64_t planeOffset = 0;
};

struct Multiplication {
  static constexpr int32_t kAsOutput = -1;

  int32_t compute = CUBLAS_COMPUTE_32F;
  int32_t factorType = CUDA_R_32F;
  int32_t pointerMode = CUBLASLT_POINTER_MODE_HOST;
  int32_t onA = CUBLAS_OP_N, onB = CUBLAS_OP_N, onC = CUBLAS_OP_N;
  int32_t fill = CUBLAS_FILL_MODE_FULL;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const void* bias = nullptr;
  int64_t biasStride = 0;
  const void* auxiliary = nullptr;
  int64_t auxiliaryLeading = 0, auxiliaryStride = 0;
  int64_t alphaStride = 0;
  std::array<const void*, 4> scales{};
  const void* largest = nullptr;
  int32_t biasType = kAsOutput, auxiliaryType = kAsOutput;
  int32_t processors = 0;
  int8_t accumulatesFast = 0;
  /// For the auxiliary matrix and for blocks. A product with any of them is refused.
  std::array<const void*, 3> otherScales{};
  std::array<int32_t, 6> scaleModes{};
};

/// There is one algorithm, so these can only be read back.
struct Preference {
  uint32_t search = 0;
  uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
  uint64_t workspaceBytes = 0;
  std::array<uint32_t, 4> alignments{256, 256, 256, 256};
  float waves = 0;
  uint64_t implementations = UINT64_MAX;
};

template <class Contents, class Opaque>
Contents& contentsOf(Opaque* descriptor) {
  static_assert(sizeof(Contents) <= sizeof(Opaque));
  return *std::launder(reinterpret_cast<Contents*>(&kBlas.deref(descriptor)));
}

}  // namespace lockstep::libraries::blas
