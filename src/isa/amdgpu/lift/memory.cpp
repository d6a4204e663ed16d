#include "isa/amdgpu/lift/memory.h"

#include "ir/expansions.h"
#include "isa/amdgpu/lift/floats.h"

namespace lockstep::amdgpu {
namespace {

/// ROCm lets loads and stores be unaligned.
ir::Access accessOf(const Place& place, Transfer transfer) {
  return {.space = place.space,
          .elementBytes = std::min<uint8_t>(transfer.bytes, 4),
          .count = static_cast<uint8_t>(transfer.words()),
          .signExtend = transfer.isSigned,
          .order = place.order};
}

void whereInRange(Wave& w, const Place& place, const std::function<void()>& body) {
  place.inRange ? w.onlyWhere(*place.inRange, body) : body();
}

ir::Access atomicAccess(const Place& place, ir::AtomicKind kind, Number number) {
  const uint8_t bytes = ir::bitWidth(ir::typeOf(number)) / 8;
  return {.space = place.space,
          .elementBytes = bytes,
          .alignment = bytes,
          .order = ir::Order::Relaxed,
          .scope = place.space == ir::Space::Shared ? ir::Scope::Block : ir::Scope::System,
          .atomic = kind,
          .number = number};
}

/// Each lane guesses the contents, and tries again with what it found until it has guessed right.
Value updateByRetrying(Wave& w, const Place& place, const Update& operation, Value first,
                       Value second) {
  const auto kept = [&](Value value) {
    const ir::Variable variable = w.newVariable(value.type);
    w.set(variable, value);
    return variable;
  };
  const ir::Variable address = kept(place.address);
  const ir::Variable firstKept = kept(first);
  const ir::Variable secondKept = kept(second);
  const ir::Variable guess = kept(w.constant(first.type, 0));
  if (place.inRange) w.setActive(w.bitAnd(w.active(), *place.inRange));
  const ir::BlockId retry = w.newBlock();
  const ir::BlockId done = w.newBlock();
  w.jump(retry);

  w.moveTo(retry);
  const Value expected = w.get(guess);
  const Value x = w.get(firstKept);
  const Value replacement = operation.combine(w, expected, x, w.get(secondKept));
  const ir::Access access = atomicAccess(place, ir::AtomicKind::CompareExchange,
                                         first.type == Type::B64 ? Number::U64 : Number::U32);
  const Value found = w.atomic(access, w.get(address), replacement, expected);
  const Value differs = w.ne(found, expected);
  const Value failed = w.bitAnd(differs, w.active());
  w.set(guess, found);
  w.setActive(failed);
  w.branch(w.ne(w.ballot(failed), 0), retry, done);

  w.moveTo(done);
  w.restoreActive();
  return w.get(guess);
}

Value addByMode(Wave& w, Value old, Value addend, Value /*second*/) {
  const Value sum = w.binary(Opcode::FAdd, flushInput(w, kF32, old), flushInput(w, kF32, addend));
  return finishFloat(w, kF32, sum, /*clamp=*/false, /*outputScale=*/0);
}

Value addPairs(Wave& w, Number format, Value a, Value b) {
  const auto half = [&](unsigned offset) {
    return ir::narrowArithmetic(w, Opcode::FAdd, format,
                                {field(w, a, offset, 16), field(w, b, offset, 16)});
  };
  const Value low = half(0);
  return packHalves(w, low, half(16));
}

bool surelyKeepsDenormals(const Wave& w) {
  constexpr uint32_t kBoth = 1U << kKeepInputDenormals | 1U << kKeepOutputDenormals;
  return (w.knownMode().known & w.knownMode().bits & kBoth) == kBoth;
}

}  // namespace

std::vector<Value> load(Wave& w, const Place& place, Transfer transfer) {
  std::vector<Value> words;
  whereInRange(w, place, [&] { words = w.load(accessOf(place, transfer), place.address); });
  if (place.inRange) {
    for (Value& word : words) word = w.select(*place.inRange, word, 0);
  }
  return words;
}

void writeLoaded(Wave& w, unsigned code, Transfer transfer, std::span<const Value> words) {
  for (const Value word : words) w.writeHalf(code++, transfer.half, word);
}

void store(Wave& w, const Place& place, Transfer transfer, unsigned code) {
  std::vector<Value> words(transfer.words());
  for (Value& word : words) word = w.read(code++);
  if (transfer.half == Half::High) words[0] = w.shrU(words[0], 16);
  whereInRange(w, place, [&] { w.store(accessOf(place, transfer), place.address, words); });
}

Value update(Wave& w, const Place& place, const Update& operation, unsigned first,
             unsigned second) {
  const Type type = ir::typeOf(operation.number);
  Value value = w.read(first, type);
  if (operation.negates) value = w.sub(w.constant(type, 0), value);
  const std::optional<Value> other =
      operation.hasSecond ? std::optional(w.read(second, type)) : std::nullopt;
  if (operation.combine != nullptr) {
    return updateByRetrying(w, place, operation, value, other.value_or(value));
  }
  if (operation.kind == ir::AtomicKind::Add && operation.number == Number::F32 &&
      !surelyKeepsDenormals(w))
    return updateByRetrying(w, place, {.combine = addByMode}, value, value);
  Value old;
  whereInRange(w, place, [&] {
    old = w.atomic(atomicAccess(place, operation.kind, operation.number), place.address, value,
                   other);
  });
  return place.inRange ? w.select(*place.inRange, old, 0) : old;
}

Value subtractToZero(Wave& w, Value old, Value value, Value) {
  return subtractSaturating(w, old, value, false);
}

Value subtractIfEnough(Wave& w, Value old, Value value, Value) {
  const Value lowered = w.sub(old, value);
  return w.select(w.ltU(old, value), old, lowered);
}

Value addHalves(Wave& w, Value old, Value pair, Value) {
  return addPairs(w, Number::F16, old, pair);
}
Value addBfloats(Wave& w, Value old, Value pair, Value) {
  return addPairs(w, Number::BF16, old, pair);
}

Value swapIfEqualFloat(Wave& w, Value old, Value replacement, Value expected) {
  const OperandType type = old.type == Type::B64 ? kF64 : kF32;
  old = flushInput(w, type, old);
  return w.select(w.binary(Opcode::FEq, old, flushInput(w, type, expected)),
                  flushInput(w, type, replacement), old);
}

}  // namespace lockstep::amdgpu
