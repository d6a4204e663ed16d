// Small sequences that take values apart and put them together.
#pragma once

#include <span>
#include <vector>

#include "ir/builder.h"
#include "isa/ptx/data_type.h"

namespace lockstep::ptx {

/// `width` bits from `start`, extended to the value's own type.
ir::Value field(ir::Builder& b, ir::Value value, unsigned start, unsigned width,
                bool isSigned = false);

/// `into`, with `width` bits from `start` replaced by the lowest of `value`.
ir::Value withField(ir::Builder& b, ir::Value into, unsigned start, unsigned width,
                    ir::Value value);

/// Truncates or extends between b32 and b64, if it must.
ir::Value resize(ir::Builder& b, ir::Value value, ir::Type to, bool isSigned = false);

/// The same bits, lowest first, in parts of another width. Narrow parts are zero-extended.
std::vector<ir::Value> regroup(ir::Builder& b, std::span<const ir::Value> parts, unsigned fromBits,
                               unsigned toBits);

/// Limits an extended integer of type `from` to the range of `to`, without changing its IR type.
ir::Value clampTo(ir::Builder& b, ir::Value value, const DataType& from, const DataType& to);

/// Add or Sub on signed 32-bit integers, stopping at the ends of their range.
ir::Value saturating(ir::Builder& b, ir::Opcode opcode, ir::Value x, ir::Value y);

/// The generic address of a space's first byte. Global addresses are generic already.
ir::Value windowOf(ir::Builder& b, ir::Space space);

ir::Value addOffset(ir::Builder& b, ir::Value address, uint64_t offset);
ir::Value roundUp(ir::Builder& b, ir::Value value, uint64_t alignment);
ir::Value negate(ir::Builder& b, ir::Value value);
ir::Value oneIf(ir::Builder& b, ir::Value condition, ir::Type type = ir::Type::B32);

}  // namespace lockstep::ptx
