// Moving whole bytes, as code does to pack and unpack a structure, is still copying. Bits that an
// operation's result cannot depend on are dropped, so a speculated load taints nothing.
#include "tools/check/uninitialized/taint.h"

#include <algorithm>
#include <bit>

#include "support/bits.h"

namespace lockstep::check {
namespace {

using ir::Opcode;

LaneTaint with(LaneTaint taint, uint64_t bits, Handling handling) {
  taint.bits = bits;
  taint.handling = std::max(taint.handling, handling);
  return taint;
}

/// The bits of both, blamed on the one that more has been done with.
LaneTaint either(const LaneTaint& a, const LaneTaint& b) {
  const bool second = a.bits == 0 || (b.bits != 0 && b.handling > a.handling);
  return with(second ? b : a, a.bits | b.bits, Handling::Copied);
}

/// Every bit of each byte in which `bits` has one.
uint64_t wholeBytes(uint64_t bits) {
  uint64_t bytes = 0;
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if ((bits >> shift & 0xff) != 0) bytes |= uint64_t{0xff} << shift;
  }
  return bytes;
}

LaneTaint throughAnd(const LaneTaint& taint, const TaintedOperand& other) {
  const uint64_t kept = taint.bits & (other.value.value_or(~uint64_t{0}) | other.taint.bits);
  const bool cutsBytes = (wholeBytes(kept) & taint.bits) != kept;
  const bool mixes = (kept & other.taint.bits) != 0;
  return with(taint, kept,
              mixes       ? Handling::Computed
              : cutsBytes ? Handling::Masked
                          : Handling::Copied);
}

LaneTaint throughOr(const LaneTaint& taint, const TaintedOperand& other) {
  const uint64_t forced = other.value.value_or(0) & ~other.taint.bits;
  const bool mixes = (taint.bits & (forced | other.taint.bits)) != 0;
  return with(taint, taint.bits & ~forced, mixes ? Handling::Computed : Handling::Copied);
}

LaneTaint throughShift(Opcode opcode, const LaneTaint& taint, unsigned amount, unsigned width) {
  amount %= width;
  const uint64_t bits = opcode == Opcode::Shl    ? taint.bits << amount
                        : opcode == Opcode::ShrU ? taint.bits >> amount
                                                 : signExtend(taint.bits, width) >> amount;
  return with(taint, bits & lowBits(width),
              amount % 8 == 0 ? Handling::Copied : Handling::Computed);
}

LaneTaint propagateBits(const ir::Operation& operation, const TaintedOperand& a,
                        const TaintedOperand& b, const TaintedOperand& c) {
  const ir::Type type = operation.results[0].type;
  const unsigned width = ir::bitWidth(type);
  const LaneTaint both = either(a.taint, b.taint);
  switch (operation.opcode) {
    case Opcode::And:
      return either(throughAnd(a.taint, b), throughAnd(b.taint, a));
    case Opcode::Or:
      return either(throughOr(a.taint, b), throughOr(b.taint, a));
    case Opcode::Xor:
    case Opcode::Not:
      return with(both, both.bits, Handling::Computed);
    case Opcode::Shl:
    case Opcode::ShrS:
    case Opcode::ShrU:
      if (b.taint.bits != 0) return computedFrom(both, type);
      return throughShift(operation.opcode, a.taint, b.value.value_or(0), width);
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
      // A carry only travels upwards.
      return with(both, (both.bits | -both.bits) & lowBits(width), Handling::Computed);
    case Opcode::SignExtend:
      return with(a.taint, signExtend(a.taint.bits, 32), Handling::Copied);
    case Opcode::ZeroExtend:
    case Opcode::Truncate:
      return with(a.taint, a.taint.bits & lowBits(width), Handling::Copied);
    case Opcode::Join:
      return either(a.taint, with(b.taint, b.taint.bits << 32, Handling::Copied));
    case Opcode::High:
      return with(a.taint, a.taint.bits >> 32, Handling::Copied);
    case Opcode::Select:
      if (a.taint.bits != 0) return computedFrom(a.taint, type);
      return a.value != 0 ? b.taint : c.taint;
    case Opcode::Convert: {
      const bool fromHalf = operation.from == ir::Number::F16 || operation.from == ir::Number::BF16;
      const bool toHalf = operation.to == ir::Number::F16 || operation.to == ir::Number::BF16;
      if (fromHalf && (a.taint.bits & 0xffff) == 0) return {};
      return with(a.taint, a.taint.bits == 0 ? 0 : lowBits(toHalf ? 16 : width),
                  Handling::Computed);
    }
    default:
      return computedFrom(either(both, c.taint), type);
  }
}

}  // namespace

uint32_t tokenFor(std::initializer_list<uint64_t> ingredients) {
  uint64_t hash = 0;
  for (const uint64_t ingredient : ingredients)
    hash = (std::rotl(hash, 29) + ingredient + 1) * 0x9e3779b97f4a7c15;
  return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 >> 32 | 1;
}

LaneTaint computedFrom(LaneTaint taint, ir::Type type) {
  taint.token = tokenFor({taint.token});
  return with(taint, taint.bits == 0 ? 0 : lowBits(ir::bitWidth(type)), Handling::Computed);
}

LaneTaint propagate(const ir::Operation& operation, const TaintedOperand& a,
                    const TaintedOperand& b, const TaintedOperand& c) {
  LaneTaint result = propagateBits(operation, a, b, c);
  const auto tokenOf = [](const TaintedOperand& operand) {
    return operand.taint.bits != 0 ? operand.taint.token : 0;
  };
  if (operation.opcode == Opcode::Add || operation.opcode == Opcode::Sub) {
    result.token = tokenOf(a) + (operation.opcode == Opcode::Add ? tokenOf(b) : -tokenOf(b));
    if (result.token == 0) return {};
  } else if (operation.opcode != Opcode::Select) {
    result.token = tokenFor({operation.results[0].id, tokenOf(a), tokenOf(b), tokenOf(c)});
  }
  return result;
}

}  // namespace lockstep::check
