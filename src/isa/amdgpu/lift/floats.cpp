#include "isa/amdgpu/lift/floats.h"

#include <cmath>

#include "ir/expansions.h"

namespace lockstep::amdgpu {
namespace {

unsigned modeBit(ModeBit forBinary32, OperandType type) {
  return forBinary32 + (type.bits == 32 ? 0 : 2);
}

Value flushUnless(Wave& w, ModeBit keep, OperandType type, Value bits) {
  return w.byMode(modeBit(keep, type), [&] { return bits; }, [&] { return flush(w, type, bits); });
}

/// OMOD works only while IEEE mode and output denormals are both off.
Value scaleOutput(Wave& w, OperandType type, Value value, unsigned outputScale) {
  constexpr int kExponents[] = {0, 1, 2, -1};
  const auto unchanged = [&] { return value; };
  const auto scaled = [&] {
    const Value factor = powerOfTwo(w, value.type, kExponents[outputScale]);
    const Value product = arithmetic(w, type, Opcode::FMul, {value, factor});
    const Value least = powerOfTwo(w, value.type, 1 - layoutOf(type.bits).bias());
    return w.select(w.binary(Opcode::FLt, magnitude(w, product), least), 0, product);
  };
  return w.byMode(kIeee, unchanged,
                  [&] { return w.byMode(modeBit(kKeepOutputDenormals, type), unchanged, scaled); });
}

Value clampOutput(Wave& w, Value value) {
  const Value clamped = ir::saturate(w, value);
  return w.byMode(
      kClampNanToZero, [&] { return clamped; },
      [&] { return w.select(isNan(w, value), value, clamped); });
}

Value narrowToHalf(Wave& w, Value value) {
  const Number from = value.type == Type::B64 ? Number::F64 : Number::F32;
  const Value half =
      rounded(w, kF16, [&](Rounding mode) { return w.convert(value, from, Number::F16, mode); });
  const auto withoutOverflow = [&] {
    const Value overflowed = w.bitAnd(w.eq(field(w, half, 0, 15), layoutOf(16).infinity()),
                                      w.ne(magnitude(w, value), layoutOf(value).infinity()));
    return w.sub(half, toWord(w, overflowed));
  };
  return w.byMode(kClampHalfOverflow, withoutOverflow, [&] { return half; });
}

}  // namespace

Value rounded(Wave& w, OperandType type, const std::function<Value(Rounding)>& compute) {
  const unsigned bit = modeBit(kRounding, type);
  const auto either = [&](Rounding ifSet, Rounding ifClear) {
    return w.byMode(bit, [&] { return compute(ifSet); }, [&] { return compute(ifClear); });
  };
  return w.byMode(
      bit + 1, [&] { return either(Rounding::TowardZero, Rounding::Down); },
      [&] { return either(Rounding::Up, Rounding::NearestEven); });
}

Value arithmetic(Wave& w, OperandType type, Opcode opcode, std::initializer_list<Value> operands) {
  return rounded(w, type, [&](Rounding mode) { return w.pure(opcode, operands, mode); });
}

Value flush(Wave& w, OperandType type, Value bits) {
  if (type.bits != 32) return ir::flushDenormal(w, bits, type.format());
  if (w.isFlushed(bits)) return bits;
  const Value flushed = ir::flushDenormal(w, bits, Number::F32);
  w.noteFlushed(flushed);
  return flushed;
}

Value flushInput(Wave& w, OperandType type, Value bits) {
  return flushUnless(w, kKeepInputDenormals, type, bits);
}

Value finishFloat(Wave& w, OperandType type, Value value, bool clamp, unsigned outputScale) {
  if (outputScale != 0) value = scaleOutput(w, type, value, outputScale);
  if (clamp) value = clampOutput(w, value);
  if (type.bits == 16) value = narrowToHalf(w, value);
  return type.kind == OperandType::Float ? flushUnless(w, kKeepOutputDenormals, type, value)
                                         : value;
}

Value isNan(Wave& w, Value value) { return w.binary(Opcode::FUnordered, value, value); }

Value isZero(Wave& w, Value value) { return w.binary(Opcode::FEq, value, 0); }

Value magnitude(Wave& w, Value value) { return w.pure(Opcode::FAbs, {value}); }

Value biasedExponent(Wave& w, Value value) {
  const auto [fractionBits, exponentBits] = layoutOf(value);
  const Value word = value.type == Type::B64 ? w.highHalf(value) : value;
  return field(w, word, fractionBits % 32, exponentBits);
}

Value powerOfTwo(Wave& w, Type type, int exponent) {
  return w.real(type, std::ldexp(1.0, exponent));
}

Value powerOfTwo(Wave& w, Type type, Value exponent) {
  const FloatLayout layout = layoutOf(ir::bitWidth(type));
  const Value biased = w.add(exponent, layout.bias());
  return w.shl(type == Type::B64 ? w.zeroExtend(biased) : biased, layout.fractionBits);
}

Value scaleByPowerOfTwo(Wave& w, Value value, Value exponent, Rounding rounding) {
  const int bias = layoutOf(value).bias();
  // The largest step comes last, so an earlier one rounds only when the result is out of range.
  std::array<Value, 3> steps;
  for (size_t index = steps.size(); index-- > 0;) {
    steps[index] = clampSigned(w, exponent, 1 - bias, bias);
    if (index != 0) exponent = w.sub(exponent, steps[index]);
  }
  for (const Value step : steps) {
    value = w.pure(Opcode::FMul, {value, powerOfTwo(w, value.type, step)}, rounding);
  }
  return value;
}

}  // namespace lockstep::amdgpu
