// The tensor cores, for both engines.
#pragma once

#include "ir/matrix.h"
#include "ir/program.h"

namespace lockstep::engine {

/// The operands of any MatrixProduct fit in this many bytes.
constexpr size_t kMostMatrixBytes = 9216;

/// Where the operands of a product are. Each is its registers for all lanes, one after another.
struct Matrices {
  const std::byte* a = nullptr;
  const std::byte* b = nullptr;
  std::byte* sums = nullptr;  ///< The results replace them.
  const std::byte* metadata = nullptr;
  const std::byte* scalesOfA = nullptr;
  const std::byte* scalesOfB = nullptr;
  bool hasSumsInColumns = false;  ///< Of 16 rows, one after another.
};

void multiply(ir::MatrixProduct product, const ir::Program& program, const Matrices& matrices);

/// For all the operands of an Opcode::MatrixProduct in a row.
void multiply(ir::MatrixProduct product, const ir::Program& program, std::byte* operands);

template <unsigned SimdLevel>
void multiplyAt(ir::MatrixProduct product, const ir::Program& program, const Matrices& matrices);

}  // namespace lockstep::engine
