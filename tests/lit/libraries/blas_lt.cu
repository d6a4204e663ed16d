// RUN: lockstep check %s -lcublasLt
#include <cublasLt.h>

#include <cmath>

#include "Inputs/arrays.h"

template <class T>
void set(cublasLtMatmulDesc_t product, cublasLtMatmulDescAttributes_t attribute, T value) {
  assert(!cublasLtMatmulDescSetAttribute(product, attribute, &value, sizeof value));
}

int main() {
  cublasLtHandle_t handle;
  cublasLtMatmulDesc_t product;
  cublasLtMatrixLayout_t columns, rows;
  assert(!cublasLtCreate(&handle));
  assert(!cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  assert(!cublasLtMatrixLayoutCreate(&columns, CUDA_R_32F, 2, 2, 2));
  assert(!cublasLtMatrixLayoutCreate(&rows, CUDA_R_32F, 2, 2, 2));
  const int order = CUBLASLT_ORDER_ROW;
  assert(!cublasLtMatrixLayoutSetAttribute(rows, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, 4));

  Array<float> a{1, -2, 3, -4}, identity{1, 0, 0, 1}, d{0, 0, 0, 0}, bias{-2, 3};
  const auto multiply = [&](cublasLtEpilogue_t epilogue, cublasLtMatrixLayout_t layout) {
    const float one = 1, zero = 0;
    set(product, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    assert(!cublasLtMatmul(handle, product, &one, a, layout, identity, columns, &zero, d, columns,
                           d, columns, nullptr, nullptr, 0, nullptr));
    return d.read();
  };
  using Values = std::vector<float>;
  assert(multiply(CUBLASLT_EPILOGUE_DEFAULT, rows) == Values({1, 3, -2, -4}));
  assert(multiply(CUBLASLT_EPILOGUE_RELU, columns) == Values({1, 0, 3, 0}));
  set(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.data);
  assert(multiply(CUBLASLT_EPILOGUE_RELU_BIAS, columns) == Values({0, 1, 1, 0}));

  // The manual's GELU is the one with tanh.
  const Values smooth = multiply(CUBLASLT_EPILOGUE_GELU_BIAS, columns), sums{-1, 1, 1, -1};
  for (int i = 0; i < 4; ++i) {
    const double x = sums[i], inner = std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x);
    assert(std::abs(smooth[i] - x / 2 * (1 + std::tanh(inner))) < 1e-6);
  }
  multiply(CUBLASLT_EPILOGUE_BGRADA, columns);
  assert(bias.holds({4, -6}));
}
