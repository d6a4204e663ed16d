#include "isa/ptx/instructions/float_formats.h"

#include <cmath>

#include "support/bits.h"

namespace lockstep::ptx {
namespace {

using ir::Number;

constexpr uint32_t kFloat8Nan = 0x7f;

struct Float8 {
  unsigned fractionBits;
  int bias;
  double largest;
};

constexpr Float8 kE4m3{3, 7, 448};
constexpr Float8 kE5m2{2, 15, 57344};

Value scaled(Builder& b, Value value, int exponent) {
  return b.binary(Opcode::FMul, value, b.real(ir::Type::B32, std::ldexp(1.0, exponent)));
}

}  // namespace

Value widen(Builder& b, Value value, Number format) {
  return isNarrow(format) ? b.convert(value, format, Number::F32) : value;
}

Value narrow(Builder& b, Value value, Number format) {
  return isNarrow(format) ? b.convert(value, Number::F32, format) : value;
}

Value isNan(Builder& b, Value value) { return b.binary(Opcode::FUnordered, value, value); }

Value relu(Builder& b, Value value) { return b.select(b.binary(Opcode::FLe, value, 0), 0, value); }

Value encodeFloat8(Builder& b, Value value, const DataType& type) {
  const auto [fractionBits, bias, largest] = type.name.starts_with("e4m3") ? kE4m3 : kE5m2;
  const unsigned dropped = 23 - fractionBits;
  const Value magnitude = b.pure(Opcode::FAbs, {value});
  const Value finite = b.binary(Opcode::FMin, magnitude, b.real(ir::Type::B32, largest));
  const Value increment = b.add(field(b, finite, dropped, 1), lowBits(dropped - 1));
  const Value normal =
      b.sub(b.shrU(b.add(finite, increment), dropped), (127 - bias) << fractionBits);
  const Value denormal =
      b.convert(scaled(b, finite, bias - 1 + fractionBits), Number::F32, Number::S32);
  const Value code = b.select(b.ltU(finite, (128 - bias) << 23), denormal, normal);
  const Value withSign = b.bitOr(code, b.bitAnd(b.shrU(value, 24), 0x80));
  return b.select(isNan(b, value), kFloat8Nan, withSign);
}

Value decodeFloat8(Builder& b, Value byte, const DataType& type) {
  // E5M2 is the high byte of a binary16. E4M3 fits one too, with another bias and no infinity.
  if (type.name.starts_with("e5m2")) return widen(b, b.shl(byte, 8), Number::F16);
  const Value magnitude = b.bitAnd(byte, 0x7f);
  const Value half = b.shl(b.add(byte, b.bitAnd(byte, 0x80)), 7);
  const Value number = scaled(b, widen(b, half, Number::F16), kE5m2.bias - kE4m3.bias);
  return b.select(b.eq(magnitude, kFloat8Nan), ir::CanonicalNans().f32, number);
}

}  // namespace lockstep::ptx
