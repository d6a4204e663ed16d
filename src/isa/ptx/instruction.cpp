#include "isa/ptx/instruction.h"

#include <algorithm>
#include <utility>

#include "isa/ptx/ranks.h"
#include "isa/ptx/special_registers.h"
#include "support/text.h"

namespace lockstep::ptx {
namespace {

/// "lo hi" as ".lo, .hi".
std::string withDots(std::string_view choices) { return "." + replaceAll(choices, " ", ", ."); }

}  // namespace

std::string Instruction::spelling() const {
  std::string text(statement_.name);
  for (const std::string_view modifier : statement_.modifiers) text.append(".").append(modifier);
  return text;
}

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::count(statement_.modifiers, modifier) != 0;
}

std::string_view Instruction::choose(std::string_view choices) {
  for (size_t index = 0; index < statement_.modifiers.size(); ++index) {
    if (isTaken(index) || !isAmong(statement_.modifiers[index], choices)) continue;
    takenModifiers_ |= 1U << index;
    return statement_.modifiers[index];
  }
  return {};
}

std::string_view Instruction::require(std::string_view choices) {
  const std::string_view chosen = choose(choices);
  if (chosen.empty()) fail("this form is not supported; it needs one of {}", withDots(choices));
  return chosen;
}

void Instruction::accept(std::string_view choices) {
  while (take(choices)) {
  }
}

DataType Instruction::type(std::string_view choices) {
  for (size_t index = 0; index < statement_.modifiers.size(); ++index) {
    const std::optional<DataType> type =
        isTaken(index) ? std::nullopt : findType(statement_.modifiers[index]);
    if (type && !isAmong(type->name, choices)) {
      fail("the type .{} is not supported here; these are: {}", type->name, withDots(choices));
    }
    if (type) break;
  }
  return *findType(require(choices));
}

std::optional<ir::Rounding> Instruction::rounding(std::string_view suffix) {
  using enum ir::Rounding;
  for (const auto& [word, mode] :
       {std::pair{"rn", NearestEven}, {"rz", TowardZero}, {"rm", Down}, {"rp", Up}}) {
    if (take(std::string(word).append(suffix))) return mode;
  }
  return {};
}

unsigned Instruction::vectorLength() {
  const std::string_view word = choose("v2 v4 v8");
  return word.empty() ? 1 : word[1] - '0';
}

const Operand& Instruction::operand(size_t index) {
  if (index >= operandCount()) fail("operand {} is missing", index + 1);
  takenOperands_ |= 1U << index;
  return statement_.operands[index];
}

std::span<const Operand> Instruction::elements(size_t index, size_t length) {
  const Operand& whole = operand(index);
  const auto parts =
      whole.kind == Operand::Kind::Vector ? std::span(whole.elements) : std::span(&whole, 1);
  if (parts.size() != length) {
    fail("operand {} has {} elements, but needs {}", index + 1, parts.size(), length);
  }
  return parts;
}

std::pair<Operand, Operand> Instruction::destinations(size_t index) {
  const Operand& whole = operand(index);
  if (whole.kind != Operand::Kind::Pair) return {whole, Operand{}};
  return {whole.elements[0], whole.elements[1]};
}

uint64_t Instruction::constant(size_t index) {
  const Operand& source = operand(index);
  if (source.kind != Operand::Kind::Constant || !source.constant.isInteger()) {
    fail("operand {} must be an integer constant", index + 1);
  }
  return source.constant.bits;
}

const DataType& Instruction::registerType(const Operand& operand, const DataType& type,
                                          bool mayBeWider) const {
  if (operand.kind != Operand::Kind::Register) fail("expected a register for a .{}", type.name);
  if (!operand.selector.empty()) fail("'{}' has no component .{}", operand.name, operand.selector);
  const DataType& declared = lifter_.function().registers[operand.index];
  if (declared.bits != type.bits && !(mayBeWider && declared.bits > type.bits)) {
    fail("'{}' is a .{} register, but a .{} is needed", operand.name, declared.name, type.name);
  }
  return declared;
}

Pointer Instruction::addressOf(const Operand& variable) {
  Pointer pointer = lifter_.addressOf(variable);
  if (variable.elements.empty()) return pointer;
  const Operand& index = variable.elements.front();
  const DataType& type = lifter_.function().registers[index.index];
  if (type.bits < 32) fail("'{}' is too narrow for an index", index.name);
  const Value count = resize(b_, read(index, type), pointer.address.type, type.isSigned());
  const uint64_t stride = lifter_.context().syntax.variables[variable.index].elementBytes;
  return {pointer.space, b_.add(pointer.address, b_.mul(count, stride))};
}

Value Instruction::readAddress(const Operand& source, const DataType& type) {
  auto [space, address] =
      source.kind == Operand::Kind::Function
          ? Pointer{ir::Space::Generic, b_.b64(lifter_.context().syntax.addressOf(source.index))}
          : addressOf(source);
  if (space == ir::Space::Shared && lifter_.context().layout.seesRanks)
    address = b_.add(address, ownRankBits(b_));
  if (type.bits < ir::bitWidth(address.type)) {
    fail("the address of '{}' needs {} bits", source.name, ir::bitWidth(address.type));
  }
  const std::optional<uint64_t> known = b_.constantBits(address);
  return known ? b_.constant(type.carrier(), *known) : resize(b_, address, type.carrier());
}

/// The value, zero-extended.
Value Instruction::readBits(const Operand& source, const DataType& type, bool mayBeWider) {
  if (source.negated || (source.inverted && !type.isPredicate())) {
    fail("'{}' cannot be negated here", source.name);
  }
  if (source.kind == Operand::Kind::Constant) {
    const std::optional<uint64_t> bits = source.constant.bitsAs(type);
    if (!bits) fail("a floating-point constant cannot be a .{}", type.name);
    return b_.constant(type.carrier(), *bits);
  }
  if (source.kind == Operand::Kind::Variable || source.kind == Operand::Kind::Function) {
    return readAddress(source, type);
  }
  if (source.kind == Operand::Kind::Address && !source.name.empty()) {
    return readAddress(source.elements.front(), type);
  }
  Value value;
  unsigned bits = 64;
  if (source.kind == Operand::Kind::Special) {
    value = readSpecialRegister(lifter_, source);
    if (type.isPredicate() != (value.type == ir::Type::B1))
      fail("'{}' is not a .{}", source.name, type.name);
    if (type.isPredicate() && !source.inverted) return value;
  } else {
    bits = registerType(source, type, mayBeWider).bits;
    value = b_.get(lifter_.registerVariable(source.index));
    if (source.constant.bits != 0 && bits < 32) fail("'{}' cannot have an offset", source.name);
    value = addOffset(b_, value, source.constant.bits);
  }
  if (source.inverted) return b_.bitNot(value);
  value = resize(b_, value, type.carrier());
  return bits > type.bits && type.bits < 32 ? field(b_, value, 0, type.bits) : value;
}

Value Instruction::read(const Operand& source, const DataType& type) {
  if (source.kind == Operand::Kind::Vector && source.elements.size() == 1)
    return read(source.elements.front(), type);
  const Value value = readBits(source, type, false);
  return type.isSigned() && type.bits < 32 ? field(b_, value, 0, type.bits, true) : value;
}

Value Instruction::readLowPart(const Operand& source, const DataType& type) {
  const Value value = readBits(source, type, true);
  return type.isSigned() && type.bits < 32 ? field(b_, value, 0, type.bits, true) : value;
}

void Instruction::write(const Operand& destination, const DataType& type, Value value) {
  if (destination.kind == Operand::Kind::Sink) return;
  registerType(destination, type, false);
  if (type.bits < 32 && !type.isPredicate()) value = field(b_, value, 0, type.bits);
  writeExtending(destination, type.isPredicate() ? type : integerType(type.bits), value);
}

void Instruction::writeExtending(const Operand& destination, const DataType& type, Value value) {
  if (destination.kind == Operand::Kind::Sink) return;
  const DataType& declared = registerType(destination, type, true);
  if (destination.inverted || destination.negated || destination.constant.bits != 0) {
    fail("the destination '{}' must be a plain register", destination.name);
  }
  if (type.isSigned() && declared.bits < 32) value = field(b_, value, 0, declared.bits);
  lifter_.flushedRegisters().erase(destination.index);
  writeVariable(lifter_.registerVariable(destination.index),
                resize(b_, value, declared.carrier(), type.isSigned()));
}

void Instruction::writeVariable(ir::Variable variable, Value value) {
  b_.set(variable, writeGuard_ ? b_.select(*writeGuard_, value, b_.get(variable)) : value);
}

Pointer Instruction::pointer(size_t index, ir::Space space) {
  const Operand& brackets = operand(index);
  const size_t elements = has("tensor") && brackets.elements.size() == 2 ? 2 : 1;
  if (brackets.kind != Operand::Kind::Address || brackets.elements.size() != elements) {
    fail("operand {} must be an address in square brackets", index + 1);
  }
  Operand base = brackets.elements.front();
  if (base.kind == Operand::Kind::Variable) {
    const Pointer own = addressOf(base);
    if (space != own.space && space != ir::Space::Generic) {
      fail("'{}' is in another state space", base.name);
    }
    return own;
  }
  const bool narrow = base.kind == Operand::Kind::Register
                          ? lifter_.function().registers[base.index].bits != 64
                          : ir::addressType(space) == ir::Type::B32;
  const uint64_t offset =
      base.kind == Operand::Kind::Register ? std::exchange(base.constant.bits, 0) : 0;
  const Value start = resize(b_, read(base, narrow ? kU32 : kU64), ir::addressType(space));
  const Value address = addOffset(b_, start, offset);
  if (space != ir::Space::Shared || !lifter_.context().layout.seesRanks) return {space, address};
  const bool mayBeRemote = has("shared::cluster") || (has("cta_group::2") && !has("alloc"));
  return {space,
          mayBeRemote ? offsetInCluster(b_, address) : b_.bitAnd(address, ir::kSharedOffsetMask)};
}

Value Instruction::sharedOffset(size_t index, ir::Space space) {
  const Pointer found = pointer(index, space);
  if (found.space == ir::Space::Shared) return found.address;
  if (found.space != ir::Space::Generic) fail("operand {} must be in shared memory", index + 1);
  return b_.select(b_.eq(b_.highHalf(found.address), ir::kSharedAperture >> 32),
                   b_.truncate(found.address), ir::kNoAddress);
}

Value Instruction::genericAddress(size_t index, ir::Space space) {
  const Pointer found = pointer(index, space);
  if (found.address.type == ir::Type::B64) return found.address;
  return b_.add(windowOf(b_, found.space), b_.zeroExtend(found.address));
}

Builder::Meeting Instruction::meet(Value members, std::span<const Value> values) {
  auto& kinds = lifter_.context().meetingKinds;
  return b_.meet(kinds.try_emplace(spelling(), kinds.size()).first->second, members, values);
}

void Instruction::checkAllUsed() const {
  for (size_t index = 0; index < statement_.modifiers.size(); ++index) {
    if (!isTaken(index))
      fail("the modifier .{} is not supported here", statement_.modifiers[index]);
  }
  for (size_t index = 0; index < operandCount(); ++index) {
    if ((takenOperands_ >> index & 1) == 0) fail("operand {} is one too many", index + 1);
  }
}

}  // namespace lockstep::ptx
