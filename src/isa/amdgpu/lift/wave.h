#pragma once

#include <array>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "ir/builder.h"
#include "isa/amdgpu/code_object.h"
#include "isa/amdgpu/decode/instruction.h"
#include "isa/amdgpu/lift/bit_fields.h"
#include "isa/amdgpu/mode.h"

namespace lockstep::amdgpu {

/// How an instruction takes an operand, which also decides what a constant means there.
struct OperandType {
  enum Kind : uint8_t {
    None,
    Unsigned,
    Signed,
    Float,      ///< Subject to the denormal mode. A binary16 is worked on as a binary32.
    FloatBits,  ///< A float that is only moved or inspected.
    LaneMask,   ///< One bit per lane, worked on as a b1.
  };

  Kind kind = None;
  uint8_t bits = 32;

  constexpr Type type() const { return bits == 64 ? Type::B64 : Type::B32; }
  constexpr Number format() const {
    return bits == 16 ? Number::F16 : bits == 32 ? Number::F32 : Number::F64;
  }
  bool operator==(const OperandType&) const = default;
};

constexpr OperandType kNone{};
constexpr OperandType kU16{OperandType::Unsigned, 16};
constexpr OperandType kU32{OperandType::Unsigned, 32};
constexpr OperandType kU64{OperandType::Unsigned, 64};
constexpr OperandType kI16{OperandType::Signed, 16};
constexpr OperandType kI32{OperandType::Signed, 32};
constexpr OperandType kI64{OperandType::Signed, 64};
constexpr OperandType kF16{OperandType::Float, 16};
constexpr OperandType kF32{OperandType::Float, 32};
constexpr OperandType kF64{OperandType::Float, 64};
constexpr OperandType kF16Bits{OperandType::FloatBits, 16};
constexpr OperandType kF32Bits{OperandType::FloatBits, 32};
constexpr OperandType kF64Bits{OperandType::FloatBits, 64};
constexpr OperandType kMask{OperandType::LaneMask};

/// A builder that knows a wave's registers. They are named by their operand codes.
class Wave : public ir::Builder {
 public:
  Wave(ir::Function& function, const Descriptor& descriptor);

  /// A register or pair, or a constant other than the literal.
  Value read(unsigned code, Type type = Type::B32);
  /// Any source operand, as a whole word or two.
  Value source(const Instruction& instruction, unsigned code, OperandType type);
  /// A b64 goes to a pair. A VGPR changes only in the active lanes.
  void write(unsigned code, Value value);
  void writeAllLanes(unsigned vgprCode, Value value);
  /// The low 16 bits of `value`, unless both halves are written.
  void writeHalf(unsigned vgprCode, Half half, Value value);

  Value scc() { return get(variable(kScc)); }
  void setScc(Value condition) { set(variable(kScc), condition); }
  Value readMask(unsigned code);
  /// Inactive lanes get a zero bit.
  void writeMask(unsigned code, Value condition);
  Value lane() { return special(ir::Special::Lane); }
  Value imageAddress(uint64_t offset) { return add(segmentAddress(kImageSegment), offset); }
  Generation generation() const { return generation_; }
  /// How many VGPRs the descriptor declares.
  unsigned vgprCount() const { return std::min(vgprCount_, kFirstAgpr - kFirstVgpr); }

  /// Runs `body` with only those active lanes in which `condition` holds.
  void onlyWhere(Value condition, const std::function<void()>& body);
  /// Goes back to the lanes that EXEC names.
  void restoreActive() { setActive(laneBit(readMask(kExec))); }

  KnownMode knownMode() const { return mode_; }
  void assumeMode(KnownMode mode) { mode_ = mode; }
  Value modeRegister();
  /// Replaces the bits of `mask` with those of `value`.
  void setMode(uint32_t mask, Value value);
  /// One of two values by a bit of MODE. Only the one needed is built, if the bit is known.
  Value byMode(unsigned bit, const std::function<Value()>& ifSet,
               const std::function<Value()>& ifClear);

  /// Whether a binary32 is known to be no denormal, so that flushing it again can be left out.
  bool isFlushed(Value value) const;
  void noteFlushed(Value value) { flushedValues_.insert(value.id); }

 private:
  ir::Variable variable(unsigned code);
  bool isInWideMask(unsigned code) const;
  Value constantOperand(unsigned code, OperandType type);

  Value trapTemporary(unsigned index);

  Generation generation_;
  unsigned vgprCount_;
  KnownMode mode_;
  ir::Variable modeVariable_;
  std::array<std::optional<ir::Variable>, kOperandCodes> variables_;
  std::unordered_set<uint32_t> flushedValues_;
  /// The VGPRs whose active lanes hold such values, and the block up to whose end that is known.
  std::unordered_map<unsigned, ir::BlockId> flushedRegisters_;
};

}  // namespace lockstep::amdgpu
