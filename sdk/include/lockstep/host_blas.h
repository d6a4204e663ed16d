// The arithmetic behind cublas_v2.h. Operands are copied to the host, in column-major order.
#pragma once

#include <vector>

#include "../cuda_bf16.h"
#include "../cuda_runtime.h"

namespace __lockstep {
namespace blas {

/// 0 for a type that is not supported.
inline size_t bytesOf(cudaDataType type) {
  return type == CUDA_R_64F                          ? 8
         : type == CUDA_R_32F                        ? 4
         : type == CUDA_R_16F || type == CUDA_R_16BF ? 2
                                                     : 0;
}

template <class Visit>
void withType(cudaDataType type, Visit visit) {
  if (type == CUDA_R_64F) visit([](double x) { return x; });
  if (type == CUDA_R_32F) visit([](double x) { return float(x); });
  if (type == CUDA_R_16F) visit([](double x) { return __double2half(x); });
  if (type == CUDA_R_16BF) visit([](double x) { return __double2bfloat16(x); });
}

inline double toDouble(double x) { return x; }
inline double toDouble(float x) { return x; }
inline double toDouble(__half x) { return __half2float(x); }
inline double toDouble(__nv_bfloat16 x) { return __bfloat162float(x); }

/// A vector is one row, with its increment as the distance between columns.
struct Matrix {
  const void* address;
  cudaDataType type;
  int rows, columns, leading;
  bool transposed = false;  ///< Whether `rows` and `columns` are those of the stored transpose.

  bool isValid() const {
    return rows >= 0 && columns >= 0 && leading >= 1 && leading >= (transposed ? columns : rows);
  }

  bool read(std::vector<double>& values) const {
    const size_t height = transposed ? columns : rows, width = transposed ? rows : columns;
    values.resize(height * width);
    bool copied = true;
    withType(type, [&](auto convert) {
      std::vector<decltype(convert(0))> stored(values.size());
      const size_t bytes = bytesOf(type);
      copied = !cudaMemcpy2D(stored.data(), height * bytes, address, leading * bytes,
                             height * bytes, width, cudaMemcpyDefault);
      for (size_t at = 0; at < stored.size(); ++at)
        values[transposed ? at % height * width + at / height : at] = toDouble(stored[at]);
    });
    return copied;
  }

  bool write(const std::vector<double>& values) const {
    bool copied = true;
    withType(type, [&](auto convert) {
      std::vector<decltype(convert(0))> stored;
      for (const double value : values) stored.push_back(convert(value));
      const size_t bytes = bytesOf(type);
      copied = !cudaMemcpy2D(const_cast<void*>(address), leading * bytes, stored.data(),
                             rows * bytes, rows * bytes, columns, cudaMemcpyDefault);
    });
    return copied;
  }
};

/// c = alpha a b + beta c, summed in double. Where beta is 0, c is not read.
inline bool multiply(double alpha, const Matrix& a, const Matrix& b, double beta, const Matrix& c) {
  std::vector<double> left, right, sums(size_t(c.rows) * c.columns);
  if (!a.read(left) || !b.read(right) || (beta != 0 && !c.read(sums))) return false;
  for (double& sum : sums) sum *= beta;
  const size_t rows = c.rows, depth = a.columns;
  for (size_t column = 0; column < size_t(c.columns); ++column) {
    for (size_t inner = 0; inner < depth; ++inner) {
      const double factor = alpha * right[column * depth + inner],
                   *from = left.data() + inner * rows;
      double* to = sums.data() + column * rows;
      for (size_t row = 0; row < rows; ++row) to[row] += factor * from[row];
    }
  }
  return c.write(sums);
}

}  // namespace blas
}  // namespace __lockstep
