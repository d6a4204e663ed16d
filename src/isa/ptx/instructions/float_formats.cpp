#include "isa/ptx/instructions/float_formats.h"

#include <algorithm>
#include <cmath>

#include "support/bits.h"

namespace lockstep::ptx {
namespace {

using ir::Number;

constexpr uint32_t kFloat8Nan = 0x7f;

struct SmallFloat {
  std::string_view name;
  unsigned bits;  ///< Without the sign.
  unsigned fractionBits;
  int bias;
  double largest;
};

const SmallFloat& formatOf(const DataType& type) {
  static constexpr auto kFormats = std::to_array<SmallFloat>({
      {"e5m2", 7, 2, 15, 57344},
      {"e4m3", 7, 3, 7, 448},
      {"e3m2", 5, 2, 3, 28},
      {"e2m3", 5, 3, 1, 7.5},
      {"e2m1", 3, 1, 1, 6},
  });
  return *std::ranges::find(kFormats, type.name.substr(0, 4), &SmallFloat::name);
}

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

Value encodeSmallFloat(Builder& b, Value value, const DataType& type) {
  const auto [name, bits, fractionBits, bias, largest] = formatOf(type);
  const unsigned dropped = 23 - fractionBits;
  const Value magnitude = b.pure(Opcode::FAbs, {value});
  const Value finite = b.binary(Opcode::FMin, magnitude, b.real(ir::Type::B32, largest));
  const Value increment = b.add(field(b, finite, dropped, 1), lowBits(dropped - 1));
  const Value normal =
      b.sub(b.shrU(b.add(finite, increment), dropped), (127 - bias) << fractionBits);
  const Value denormal =
      b.convert(scaled(b, finite, bias - 1 + fractionBits), Number::F32, Number::S32);
  const Value code = b.select(b.ltU(finite, (128 - bias) << 23), denormal, normal);
  const Value withSign = b.bitOr(code, b.shl(b.shrU(value, 31), bits));
  // A format without a NaN has its largest number there.
  return b.select(isNan(b, value), lowBits(bits), withSign);
}

Value decodeSmallFloat(Builder& b, Value code, const DataType& type) {
  // E5M2 is the high byte of a binary16. The others fit one too, with another bias and no infinity.
  const SmallFloat& format = formatOf(type);
  if (format.bias == 15) return widen(b, b.shl(code, 8), Number::F16);
  const Value magnitude = b.bitAnd(code, lowBits(format.bits));
  const Value half =
      b.bitOr(b.shl(magnitude, 10 - format.fractionBits), b.shl(b.shrU(code, format.bits), 15));
  const Value number = scaled(b, widen(b, half, Number::F16), 15 - format.bias);
  return b.select(b.eq(magnitude, kFloat8Nan), ir::CanonicalNans().f32, number);
}

Value encodeScale(Builder& b, Value value, bool roundsUp, bool staysFinite) {
  const Value size = b.pure(Opcode::FAbs, {value});
  Value code = b.shrU(roundsUp ? b.add(size, lowBits(23)) : size, 23);
  // The least scale is itself a denormal.
  if (roundsUp) code = b.select(b.leU(size, 1U << 22), 0, code);
  return b.select(isNan(b, value), 0xff, b.binary(Opcode::MinU, code, staysFinite ? 0xfe : 0xff));
}

Value decodeScale(Builder& b, Value code) {
  return b.select(b.eq(code, 0xff), ir::CanonicalNans().f32,
                  b.binary(Opcode::MaxU, b.shl(code, 23), 1U << 22));
}

}  // namespace lockstep::ptx
