#include "isa/amdgpu/lift/wave.h"

#include <cmath>

#include "support/bits.h"
#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

constexpr unsigned kFirstAperture = 235;
constexpr uint64_t kApertures[] = {ir::kSharedAperture, ir::kSharedAperture | UINT32_MAX,
                                   ir::kLocalAperture, ir::kLocalAperture | UINT32_MAX};

struct InlineFloat {
  uint16_t f16;
  uint32_t f32;
  uint64_t f64;
};

constexpr unsigned kFirstInlineFloat = 240;
/// 0.5, 1, 2 and 4, each followed by its negative, then 1 / (2 pi).
constexpr InlineFloat kInlineFloats[] = {
    {0x3800, 0x3f000000, 0x3fe0000000000000}, {0xb800, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f800000, 0x3ff0000000000000}, {0xbc00, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x40000000, 0x4000000000000000}, {0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x40800000, 0x4010000000000000}, {0xc400, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
};

bool isFloat(OperandType type) {
  return type.kind == OperandType::Float || type.kind == OperandType::FloatBits;
}

bool isConstant(unsigned code) {
  return code >= kFirstConstant && code < kFirstVgpr && code != kScc;
}

std::string registerName(unsigned code, bool isWide) {
  if (code / 2 == kVcc / 2 || code / 2 == kExec / 2)
    return fmt::format("{}{}", code / 2 == kVcc / 2 ? "vcc" : "exec",
                       isWide || code % 2 == 0 ? "" : "_hi");
  return code >= kFirstAgpr   ? fmt::format("a{}", code - kFirstAgpr)
         : code >= kFirstVgpr ? fmt::format("v{}", code - kFirstVgpr)
         : code == kScc       ? "scc"
         : code == kM0        ? "m0"
                              : fmt::format("s{}", code);
}

/// NULL, and the trap handler's registers, read as zero and ignore writes.
bool isVoid(unsigned code) { return code >= kFirstTrapTemporary && code <= kNull; }

}  // namespace

Wave::Wave(ir::Function& function, const Descriptor& descriptor)
    : Builder(function, descriptor.lanes),
      generation_(descriptor.generation),
      vgprCount_(descriptor.vgprs),
      mode_{.bits = descriptor.mode},
      modeVariable_(newVariable(Type::B32, ir::Shape::PerWave)) {}

/// In wave64, VCC and EXEC are one b64 variable each, since they are nearly always used whole.
bool Wave::isInWideMask(unsigned code) const {
  return lanes() == 64 && (code / 2 == kVcc / 2 || code / 2 == kExec / 2);
}

ir::Variable Wave::variable(unsigned code) {
  const uint64_t allocated = std::min<uint64_t>(alignUp(vgprCount_, lanes() == 32 ? 24 : 12), 256);
  if (code >= kOperandCodes) fail("a register is beyond the last");
  if (code >= (code >= kFirstAgpr && generation_ == Generation::Gfx9 ? kFirstAgpr : kFirstVgpr) +
                  allocated) {
    fail("v{} is beyond the {} VGPRs of the kernel's descriptor; raise .amdhsa_next_free_vgpr",
         code - kFirstVgpr, vgprCount_);
  }
  std::optional<ir::Variable>& slot = variables_[code];
  if (!slot) {
    const Type type = code == kScc ? Type::B1 : isInWideMask(code) ? Type::B64 : Type::B32;
    slot = newRegister(registerName(code, isInWideMask(code)), type,
                       code >= kFirstVgpr ? ir::Shape::PerLane : ir::Shape::PerWave);
  }
  return *slot;
}

Value Wave::constantOperand(unsigned code, OperandType type) {
  if (const std::optional<int32_t> integer = inlineInteger(code)) {
    return constant(type.type(), int64_t{*integer});
  }
  if (code - kFirstAperture < std::size(kApertures)) {
    return constant(type.type(), kApertures[code - kFirstAperture]);
  }
  if (code - kFirstInlineFloat >= std::size(kInlineFloats)) fail("operand {} is reserved", code);
  const InlineFloat& number = kInlineFloats[code - kFirstInlineFloat];
  if (type.bits == 64) return b64(number.f64);
  return b32(type.bits == 16 && isFloat(type) ? number.f16 : number.f32);
}

/// RDNA4 gives a wave its group's ids and its own in these.
Value Wave::trapTemporary(unsigned index) {
  constexpr uint32_t kHasYAndZ = 1 << 30;
  if (generation_ != Generation::Gfx12 || index < 7 || index > 9) return b32(0);
  if (index == 9) return special(ir::Special::BlockX);
  if (index == 8) return bitOr(shl(special(ir::Special::Wave), 25), kHasYAndZ);
  const Value y = special(ir::Special::BlockY);
  return bitOr(y, shl(special(ir::Special::BlockZ), 16));
}

Value Wave::read(unsigned code, Type type) {
  if (isConstant(code)) return constantOperand(code, type == Type::B64 ? kU64 : kU32);
  if (isVoid(code)) return type == Type::B32 ? trapTemporary(code - kFirstTrapTemporary) : b64(0);
  if (code == kScc) return select(scc(), constant(type, 1), 0);
  if (isInWideMask(code)) {
    const Value mask = get(variable(code & ~1U));
    return type == Type::B64 ? mask : code % 2 == 0 ? truncate(mask) : highHalf(mask);
  }
  if (type == Type::B32) {
    const Value value = get(variable(code));
    const auto flushed = flushedRegisters_.find(code);
    if (flushed != flushedRegisters_.end() && flushed->second == currentBlock()) noteFlushed(value);
    return value;
  }
  if (code < kFirstVgpr) code &= ~1U;
  const Value low = read(code);
  return join(low, read(code + 1));
}

Value Wave::source(const Instruction& instruction, unsigned code, OperandType type) {
  if (code != kLiteral) {
    return isConstant(code) ? constantOperand(code, type) : read(code, type.type());
  }
  const uint64_t literal = instruction.fields.literal;
  if (type.bits == 64 && isFloat(type)) return b64(literal << 32);
  return constant(type.type(),
                  type.kind == OperandType::Signed ? lockstep::signExtend(literal, 32) : literal);
}

void Wave::write(unsigned code, Value value) {
  if (code >= kFirstConstant && code < kFirstVgpr) fail("its destination is not a register");
  if (value.type == Type::B64 && code < kFirstVgpr) code &= ~1U;
  if (isVoid(code)) return;
  if (isInWideMask(code)) {
    if (value.type == Type::B32) {
      const Value other = read(code ^ 1);
      value = code % 2 == 0 ? join(value, other) : join(other, value);
    }
    code &= ~1U;
  } else if (value.type == Type::B64) {
    const std::optional<uint64_t> bits = constantBits(value);
    write(code, bits ? b32(*bits) : truncate(value));
    write(code + 1, bits ? b32(*bits >> 32) : highHalf(value));
    return;
  }
  set(variable(code), value);
  flushedRegisters_.erase(code);
  if (code >= kFirstVgpr && isFlushed(value)) flushedRegisters_[code] = currentBlock();
  if (code == kExec) {
    setActive(laneBit(value));
    flushedRegisters_.clear();
  }
}

void Wave::writeAllLanes(unsigned vgprCode, Value value) {
  setAllLanes(variable(vgprCode), value);
  flushedRegisters_.erase(vgprCode);
}

bool Wave::isFlushed(Value value) const {
  const std::optional<uint64_t> bits = constantBits(value);
  if (!bits) return flushedValues_.contains(value.id);
  return std::fpclassify(std::bit_cast<float>(static_cast<uint32_t>(*bits))) != FP_SUBNORMAL;
}

void Wave::writeHalf(unsigned vgprCode, Half half, Value value) {
  if (half == Half::Low) {
    const Value kept = bitAnd(read(vgprCode), 0xffff0000);
    value = bitOr(kept, field(*this, value, 0, 16));
  } else if (half == Half::High) {
    value = packHalves(*this, read(vgprCode), value);
  }
  write(vgprCode, value);
}

Value Wave::readMask(unsigned code) {
  if (code >= kFirstVgpr) fail("a lane mask cannot be in a VGPR");
  return read(code, maskType());
}

void Wave::writeMask(unsigned code, Value condition) {
  if (isVoid(code)) return;
  const Value votes = ballot(condition);
  write(code, bitAnd(votes, readMask(kExec)));
}

void Wave::onlyWhere(Value condition, const std::function<void()>& body) {
  setActive(bitAnd(active(), condition));
  body();
  restoreActive();
}

Value Wave::modeRegister() {
  if (mode_.known == UINT32_MAX) return b32(mode_.bits);
  return bitOr(bitAnd(get(modeVariable_), ~mode_.known), mode_.bits);
}

void Wave::setMode(uint32_t mask, Value value) {
  if (const std::optional<uint64_t> bits = constantBits(value)) {
    mode_ = {(mode_.bits & ~mask) | (static_cast<uint32_t>(*bits) & mask), mode_.known | mask};
    return;
  }
  const Value kept = bitAnd(modeRegister(), ~mask);
  set(modeVariable_, bitOr(kept, bitAnd(value, mask)));
  mode_ = {mode_.bits & ~mask, mode_.known & ~mask};
}

Value Wave::byMode(unsigned bit, const std::function<Value()>& ifSet,
                   const std::function<Value()>& ifClear) {
  if ((mode_.known >> bit & 1) != 0) return (mode_.bits >> bit & 1) != 0 ? ifSet() : ifClear();
  const Value isSet = ne(field(*this, get(modeVariable_), bit, 1), 0);
  const Value whenSet = ifSet();
  return select(isSet, whenSet, ifClear());
}

}  // namespace lockstep::amdgpu
