// The VOP3P encoding.
#pragma once

#include "isa/amdgpu/lift/vector_operation.h"

namespace lockstep::amdgpu {

struct DualHalf {
  const PairedOperation& operation;
  VectorFields fields;
};

std::array<DualHalf, 2> decodeDual(const Instruction& in);

/// With OPSEL and NEG in the sources, as the low half of the result takes them.
VectorFields decodePacked(Wave& w, const Instruction& in);

/// The same fields with OPSEL_HI and NEG_HI.
VectorFields forHighHalf(const Instruction& in, VectorFields fields);

/// The half of a word that `source` chooses, with its sign modifiers, as a binary32.
Value widenedHalf(Wave& w, Value word, Number format, const VectorSource& source);

}  // namespace lockstep::amdgpu
