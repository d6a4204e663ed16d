// Which elements of a vector or of a column-major matrix a routine uses.
#pragma once

#include <algorithm>
#include <optional>

#include "interfaces/libraries/blas/status.h"

namespace lockstep::libraries::blas {

struct Shape {
  static constexpr int64_t kAll = int64_t{1} << 40;

  int64_t rows = 0;
  int64_t columns = 0;
  int64_t leading = 0;
  /// The diagonals in use on each side of the main one. -1 leaves that one out too.
  int64_t below = kAll;
  int64_t above = kAll;
  /// For a matrix that is stored as a band, the row in which the main diagonal lies.
  std::optional<int64_t> diagonalRow = {};
};

// These fail on arguments that cuBLAS rejects.

Shape vectorOf(int64_t count, int64_t step = 1);
Shape matrixOf(int64_t rows, int64_t columns, int64_t leading);
/// The matrix that has these rows and columns after `op`.
Shape matrixOf(cublasOperation_t op, int64_t rows, int64_t columns, int64_t leading);
Shape triangleOf(cublasFillMode_t fill, int64_t n, int64_t leading,
                 cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT);
Shape bandOf(int64_t rows, int64_t columns, int64_t below, int64_t above, int64_t leading);
Shape bandOf(cublasFillMode_t fill, int64_t n, int64_t k, int64_t leading,
             cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT);
Shape packedOf(int64_t n);

/// Where the first element lies. It tells the tool, if there is one.
std::byte* locate(DeviceBytes& memory, uint64_t address, const Shape& shape, unsigned elementBytes,
                  ByteUse how);

}  // namespace lockstep::libraries::blas
