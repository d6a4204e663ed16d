// One matrix of a batch, converted to the type in which a product is computed.
#pragma once

#include <vector>

#include "interfaces/libraries/blas/operands.h"
#include "interfaces/libraries/blas/product.h"
#include "interfaces/libraries/common/numbers.h"

namespace lockstep::libraries::blas {

/// The matrices of one batch.
class Batch {
 public:
  Batch(DeviceBytes& memory, int index) : memory_(memory), index_(index) {}

  DeviceBytes& memory() const { return memory_; }
  int index() const { return index_; }

  uint64_t addressIn(const Stored& stored) const {
    if (stored.isList)
      return addressOf(pointerIn(memory_, static_cast<const void* const*>(stored.address), index_));
    return addressOf(stored.address) + index_ * stored.stride * bytesOf(stored.type);
  }

  static Shape shapeOf(const Stored& stored, int64_t rows, int64_t columns) {
    return matrixOf(stored.isRowMajor ? CUBLAS_OP_T : CUBLAS_OP_N, rows, columns, stored.leading);
  }

  std::byte* locate(const Stored& stored, int64_t rows, int64_t columns, ByteUse how) const {
    return blas::locate(memory_, addressIn(stored), shapeOf(stored, rows, columns),
                        bytesOf(stored.type), how);
  }

  /// Column after column, with no gaps.
  template <class Wide>
  std::vector<Wide> load(const Stored& stored, int64_t rows, int64_t columns) const {
    const std::byte* from = locate(stored, rows, columns, ByteUse::Read);
    std::vector<Wide> values(rows * columns);
    for (int64_t column = 0; column < columns && rows != 0; ++column)
      widen(stored.type, from + startOf(stored, column), stepOf(stored),
            std::span(values).subspan(column * rows, rows));
    return values;
  }

  template <class Wide>
  void store(const std::vector<Wide>& values, const Stored& stored, int64_t rows,
             int64_t columns) const {
    std::byte* to = locate(stored, rows, columns, ByteUse::Write);
    for (int64_t column = 0; column < columns && rows != 0; ++column)
      narrow(std::span(values).subspan(column * rows, rows), stored.type,
             to + startOf(stored, column), stepOf(stored));
  }

 private:
  static int64_t stepOf(const Stored& stored) { return stored.isRowMajor ? stored.leading : 1; }
  static int64_t startOf(const Stored& stored, int64_t column) {
    return column * (stored.isRowMajor ? 1 : stored.leading) * bytesOf(stored.type);
  }

  DeviceBytes& memory_;
  int index_;
};

/// A or B as it is after `op`, which may not conjugate.
inline Stored after(cublasOperation_t op, Stored stored) {
  stored.isRowMajor ^= op != CUBLAS_OP_N;
  return stored;
}

/// Turns alpha op(A) op(B) + beta C, which `values` holds, into D.
template <class Wide>
void applyEpilogue(const Product& product, const Batch& batch, std::vector<Wide>& values);

}  // namespace lockstep::libraries::blas
