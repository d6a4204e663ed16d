#pragma once

#include <span>
#include <string>
#include <string_view>

#include "isa/ptx/bit_fields.h"
#include "isa/ptx/function_lifter.h"
#include "support/text.h"

namespace lockstep::ptx {

using ir::Builder;
using ir::Opcode;
using ir::Value;

/// One statement while it is lifted. A lifting function takes the modifiers and operands that it
/// understands; whatever is left over is an error, so nothing is ever ignored by accident.
///
/// A `choices` argument lists modifiers without their dots, as in "lo hi wide". Registers narrower
/// than 32 bits are kept zero-extended.
class Instruction {
 public:
  Instruction(FunctionLifter& lifter, const Statement& statement)
      : lifter_(lifter), b_(lifter.builder()), statement_(statement) {}

  FunctionLifter& lifter() const { return lifter_; }
  const Statement& statement() const { return statement_; }
  ir::Facts& facts() { return facts_; }
  std::string_view name() const { return statement_.name; }
  /// The name with all its modifiers.
  std::string spelling() const;

  /// Whether it has the modifier, taken or not.
  bool has(std::string_view modifier) const;
  /// Takes the first modifier that is among the choices; empty if there is none.
  std::string_view choose(std::string_view choices);
  bool take(std::string_view choices) { return !choose(choices).empty(); }
  std::string_view require(std::string_view choices);
  /// Takes modifiers that have no effect here, such as cache hints.
  void accept(std::string_view choices);
  /// Takes the next type, which must be among the choices.
  DataType type(std::string_view choices);
  /// .rn, .rz, .rm or .rp, each followed by `suffix`.
  std::optional<ir::Rounding> rounding(std::string_view suffix = "");
  /// .v2, .v4 or .v8, else 1.
  unsigned vectorLength();

  size_t operandCount() const { return statement_.operands.size(); }
  const Operand& operand(size_t index);
  /// The elements of a vector of that length. A lone operand counts as a vector of one.
  std::span<const Operand> elements(size_t index, size_t length);
  /// The two sides of d|p; the second is a sink if there is only d.
  std::pair<Operand, Operand> destinations(size_t index);
  uint64_t constant(size_t index);

  /// A value of fewer than 32 bits comes extended as its type says.
  Value read(const Operand& source, const DataType& type);
  Value read(size_t index, const DataType& type) { return read(operand(index), type); }
  /// The same from a register that may be wider than the type, as st and cvt allow.
  Value readLowPart(const Operand& source, const DataType& type);

  /// Bits of `value` above the type's are ignored.
  void write(const Operand& destination, const DataType& type, Value value);
  void write(size_t index, const DataType& type, Value value) {
    write(operand(index), type, value);
  }
  /// To a register that may be wider than the type, as ld and cvt allow. A value of fewer than 32
  /// bits must come extended as its type says.
  void writeExtending(const Operand& destination, const DataType& type, Value value);
  void writeVariable(ir::Variable variable, Value value);

  /// Where the [address] operand points. That of a variable is in the variable's own space.
  Pointer pointer(size_t index, ir::Space space);

  /// The same as an offset into shared memory, or ir::kNoAddress if it points elsewhere.
  Value sharedOffset(size_t index, ir::Space space = ir::Space::Shared);
  /// The same as a generic address.
  Value genericAddress(size_t index, ir::Space space);

  Value guard() { return read(*statement_.guard, kPredicate); }
  /// From now on, writes leave the lanes whose guard is false as they are.
  void guardWrites() { writeGuard_ = guard(); }
  /// Waits for `members` to reach an instruction that is spelt like this one.
  Builder::Meeting meet(Value members, std::span<const Value> values);

  void checkAllUsed() const;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    lifter_.fail("'{}': {}", spelling(), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  bool isTaken(size_t modifier) const { return (takenModifiers_ >> modifier & 1) != 0; }
  const DataType& registerType(const Operand& operand, const DataType& type, bool mayBeWider) const;
  Value readBits(const Operand& source, const DataType& type, bool mayBeWider);
  Pointer addressOf(const Operand& variable);
  Value readAddress(const Operand& source, const DataType& type);

  FunctionLifter& lifter_;
  Builder& b_;
  const Statement& statement_;
  ir::Facts facts_;
  uint32_t takenModifiers_ = 0;
  uint32_t takenOperands_ = 0;
  std::optional<Value> writeGuard_;
};

}  // namespace lockstep::ptx
