#include "interfaces/libraries/blas/shape.h"

namespace lockstep::libraries::blas {
namespace {

/// The elements that one column uses, counted from the matrix's start.
std::pair<int64_t, int64_t> runOf(const Shape& shape, int64_t column) {
  const int64_t first = std::max<int64_t>(0, column - shape.above);
  const int64_t end = std::max(first, std::min(shape.rows, column + shape.below + 1));
  const int64_t start =
      column * shape.leading + (shape.diagonalRow ? *shape.diagonalRow - column : 0);
  return {start + first, start + end};
}

Shape halved(Shape shape, cublasFillMode_t fill, cublasDiagType_t diagonal) {
  require(fill <= CUBLAS_FILL_MODE_UPPER);
  (fill == CUBLAS_FILL_MODE_UPPER ? shape.below : shape.above) =
      diagonal == CUBLAS_DIAG_UNIT ? -1 : 0;
  return shape;
}

}  // namespace

Shape vectorOf(int64_t count, int64_t step) {
  return {1, std::max<int64_t>(count, 0), std::abs(step)};
}

Shape matrixOf(int64_t rows, int64_t columns, int64_t leading) {
  require(rows >= 0 && columns >= 0 && leading >= std::max<int64_t>(rows, 1));
  return {rows, columns, leading};
}

Shape matrixOf(cublasOperation_t op, int64_t rows, int64_t columns, int64_t leading) {
  require(op <= CUBLAS_OP_C);
  if (op != CUBLAS_OP_N) std::swap(rows, columns);
  return matrixOf(rows, columns, leading);
}

Shape triangleOf(cublasFillMode_t fill, int64_t n, int64_t leading, cublasDiagType_t diagonal) {
  return halved(matrixOf(n, n, leading), fill, diagonal);
}

Shape bandOf(int64_t rows, int64_t columns, int64_t below, int64_t above, int64_t leading) {
  require(rows >= 0 && columns >= 0 && below >= 0 && above >= 0 && leading > below + above);
  return {rows, std::min(columns, rows + above), leading, below, above, above};
}

Shape bandOf(cublasFillMode_t fill, int64_t n, int64_t k, int64_t leading,
             cublasDiagType_t diagonal) {
  const bool isUpper = fill == CUBLAS_FILL_MODE_UPPER;
  return halved(bandOf(n, n, isUpper ? 0 : k, isUpper ? k : 0, leading), fill, diagonal);
}

Shape packedOf(int64_t n) {
  require(n >= 0);
  return vectorOf(n * (n + 1) / 2);
}

std::byte* locate(DeviceBytes& memory, uint64_t address, const Shape& shape, unsigned elementBytes,
                  ByteUse how) {
  if (shape.rows == 0 || shape.columns == 0) return nullptr;
  const int64_t elements = runOf(shape, shape.columns - 1).second;
  uint64_t bytes = 0;
  if (__builtin_mul_overflow(elements, elementBytes, &bytes)) bytes = UINT64_MAX;
  std::byte* const storage = memory.locate(address, bytes, how);
  if (!memory.hasTool()) return storage;
  if (shape.leading <= shape.rows && shape.below == Shape::kAll && shape.above == Shape::kAll) {
    memory.tellTool(address, bytes, how);
    return storage;
  }
  for (int64_t column = 0; column < shape.columns; ++column) {
    const auto [first, end] = runOf(shape, column);
    memory.tellTool(address + first * elementBytes, (end - first) * elementBytes, how);
  }
  return storage;
}

}  // namespace lockstep::libraries::blas
