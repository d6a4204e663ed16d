// The tensor cores, for both engines.
#pragma once

#include "ir/matrix.h"
#include "ir/program.h"

namespace lockstep::engine {

/// The operands of any MatrixProduct fit in this many bytes.
constexpr size_t kMostMatrixBytes = 8192;

/// `rows` holds each operand for all lanes, one after another. The results replace the addends.
using Multiply = void(ir::MatrixProduct product, const ir::Program& program, std::byte* rows);

template <unsigned SimdLevel>
void multiplyAt(ir::MatrixProduct product, const ir::Program& program, std::byte* rows);

/// The one for this host.
Multiply* chooseMultiply();

}  // namespace lockstep::engine
