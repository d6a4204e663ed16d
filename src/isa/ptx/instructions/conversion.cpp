// cvt, in all its forms.
#include <algorithm>
#include <array>
#include <bit>

#include "ir/expansions.h"
#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/float_formats.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

using ir::Number;
using ir::Rounding;

constexpr std::string_view kConvertible =
    "u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f32 f64 tf32 f16x2 bf16x2 e4m3x2 e5m2x2 "
    "e3m2x2 e2m3x2 e2m1x2 ue8m0x2";

Rounding requireRounding(Instruction& in, std::string_view suffix = "") {
  const std::optional<Rounding> rounding = in.rounding(suffix);
  if (!rounding) in.fail("it needs one of .rn{0}, .rz{0}, .rm{0}, .rp{0}", suffix);
  return *rounding;
}

Value betweenIntegers(Instruction& in, Builder& b, const DataType& to, const DataType& from,
                      Value x) {
  if (in.take("sat")) x = clampTo(b, x, from, to);
  x = resize(b, x, to.carrier(), from.isSigned());
  const bool fits = from.bits <= to.bits && from.isSigned() == to.isSigned();
  return to.bits < 32 && !fits ? field(b, x, 0, to.bits, to.isSigned()) : x;
}

Value toInteger(Instruction& in, Builder& b, const DataType& to, const DataType& from, Value x) {
  in.accept("sat");
  x = widen(b, x, from.number());
  const Number wide = from.bits == 64 ? Number::F64 : Number::F32;
  const Value whole = b.convert(x, wide, to.number(), requireRounding(in, "i"));
  const Value result = clampTo(b, whole, integerType(std::max(to.bits, 32U), to.isSigned()), to);
  if (from.bits != 64 && to.bits != 64) return result;
  const uint64_t topBit = uint64_t{1} << (to.bits - 1);
  return b.select(isNan(b, x), to.isSigned() ? -topBit : topBit, result);
}

Value toFloat(Instruction& in, Builder& b, const DataType& to, const DataType& from, Value x) {
  const Number format = to.number();
  if (from.name != to.name) {
    const bool exact = from.isFloat() && from.bits <= to.bits;
    return b.convert(x, from.number(), format,
                     exact ? in.rounding().value_or(Rounding::NearestEven) : requireRounding(in));
  }
  const std::optional<Rounding> rounding = in.rounding("i");
  if (!rounding) return x;
  return narrow(b, b.pure(Opcode::FRound, {widen(b, x, format)}, *rounding), format);
}

/// Replaces an infinity with the largest finite number of its sign, which is `step` below it.
Value finite(Builder& b, Value x, uint32_t infinity, uint32_t step) {
  return b.select(b.eq(b.bitAnd(x, std::bit_ceil(infinity) - 1), infinity), b.sub(x, step), x);
}

Value toTf32(Builder& b, Value x, std::string_view rounding, bool staysFinite) {
  constexpr uint32_t kUnit = ~kTf32Bits + 1;
  Value rounded = x;
  if (rounding == "rna") rounded = b.add(x, kUnit / 2);
  if (rounding == "rn") rounded = b.add(b.add(x, kUnit / 2 - 1), field(b, x, 13, 1));
  rounded = b.bitAnd(rounded, kTf32Bits);
  if (staysFinite) rounded = finite(b, rounded, 0x7f800000, kUnit);
  return b.select(isNan(b, x), ir::CanonicalNans().f32 & kTf32Bits, rounded);
}

/// The source's elements as binary32, lowest first. Two .f32 operands come highest first.
std::vector<Value> readElements(Instruction& in, Builder& b, const DataType& to,
                                const DataType& from) {
  if (from.name == "f32") {
    std::vector<Value> singles;
    for (unsigned index = to.packed; index != 0; --index)
      singles.push_back(in.readLowPart(in.operand(index), from));
    return singles;
  }
  if (from.packed != 2 || to.packed != 2) in.fail("there is no such conversion");
  const std::array whole{in.readLowPart(in.operand(1), from)};
  std::vector<Value> parts = regroup(b, whole, from.bits, from.elementBits());
  for (Value& part : parts) {
    part = from.name == "ue8m0x2"    ? decodeScale(b, part)
           : from.elementBits() <= 8 ? decodeSmallFloat(b, part, from)
                                     : widen(b, part, from.number());
  }
  return parts;
}

Value toScales(Instruction& in, Builder& b, const DataType& to, const DataType& from) {
  const bool roundsUp = in.require("rz rp") == "rp";
  const bool staysFinite = in.take("satfinite");
  std::vector<Value> parts = readElements(in, b, to, from);
  for (Value& x : parts) x = encodeScale(b, x, roundsUp, staysFinite);
  return regroup(b, parts, to.elementBits(), to.bits).front();
}

/// Adds random bits to those that a conversion toward zero will drop.
void dither(Instruction& in, Builder& b, const DataType& to, std::vector<Value>& singles) {
  const Value random = in.read(3, kU32);
  const bool toHalves = to.number() == Number::F16;
  for (unsigned part = 0; part < singles.size(); ++part) {
    Value& x = singles[part];
    const Value size = b.pure(Opcode::FAbs, {x});
    const Value dithered = b.add(x, field(b, random, 16 * part, toHalves ? 13 : 16));
    x = b.select(b.ltU(size, 0x7f800000), dithered, x);
    if (!toHalves) continue;
    // What has gone past the largest half is infinite, though a conversion toward zero would not
    // say so.
    const Value overflows = b.binary(Opcode::FLe, b.real(x.type, 65536), b.pure(Opcode::FAbs, {x}));
    x = b.select(overflows, b.bitOr(b.bitAnd(x, 0x80000000), 0x7f800000), x);
  }
}

/// The forms for machine learning: to a small format or a pair, with .relu and .satfinite.
Value toSmallFloats(Instruction& in, Builder& b, const DataType& to, const DataType& from) {
  if (to.name == "ue8m0x2") return toScales(in, b, to, from);
  const bool toBytes = to.elementBits() <= 8;
  const std::string_view word = in.require(toBytes                                ? "rn"
                                           : to.name == "tf32"                    ? "rn rna rz"
                                           : to.packed == 2 && from.name == "f32" ? "rn rz rs"
                                                                                  : "rn rz");
  const Rounding rounding = word == "rn" ? Rounding::NearestEven : Rounding::TowardZero;
  const bool rectifies = in.take("relu");
  const bool staysFinite = toBytes ? !in.require("satfinite").empty() : in.take("satfinite");
  std::vector<Value> parts = readElements(in, b, to, from);
  if (word == "rs") dither(in, b, to, parts);
  for (Value& x : parts) {
    if (rectifies) x = relu(b, x);
    if (toBytes) {
      x = encodeSmallFloat(b, x, to);
    } else if (to.name == "tf32") {
      x = toTf32(b, x, word, staysFinite);
    } else {
      x = b.convert(x, Number::F32, to.number(), rounding);
      if (staysFinite) x = finite(b, x, to.number() == Number::F16 ? 0x7c00 : 0x7f80, 1);
    }
  }
  return regroup(b, parts, to.elementBits(), to.bits).front();
}

Value convertScalar(Instruction& in, Builder& b, const DataType& to, const DataType& from) {
  const bool flushes = (from.name == "f32" || to.name == "f32") && in.take("ftz");
  Value x = in.readLowPart(in.operand(1), from);
  // Against the manual, a GPU rounds a subnormal to a half as it is (vosen/ptx_tests).
  if (flushes && from.name == "f32" && to.name != "f16") x = ir::flushDenormal(b, x, Number::F32);
  if (!to.isFloat()) return (from.isFloat() ? toInteger : betweenIntegers)(in, b, to, from, x);
  x = toFloat(in, b, to, from, x);
  if (flushes && to.name == "f32") x = ir::flushDenormal(b, x, Number::F32);
  if (!in.take("sat")) return x;
  return narrow(b, ir::saturate(b, widen(b, x, to.number())), to.number());
}

void cvt(Instruction& in, Builder& b) {
  if (in.has("rs") && !in.has("f16x2") && !in.has("bf16x2"))
    in.fail("the virtual GPU rounds stochastically only to .f16x2 and .bf16x2");
  const DataType to = in.type(kConvertible);
  const DataType from = in.type(kConvertible);
  if (from.name == "tf32") in.fail("there is no such conversion");
  const bool small = to.packed == 2 || from.packed == 2 || to.name == "tf32" ||
                     (to.isFloat() && to.bits == 16 && (in.has("relu") || in.has("satfinite")));
  in.writeExtending(in.operand(0), to, (small ? toSmallFloats : convertScalar)(in, b, to, from));
}

void cvtPack(Instruction& in, Builder& b) {
  in.require("sat");
  const DataType to = in.type("u2 s2 u4 s4 u8 s8 u16 s16");
  const DataType from = in.type("s32");
  const auto part = [&](size_t index) { return clampTo(b, in.read(index, from), from, to); };
  Value packed = to.bits == 16 ? b.b32(0) : b.shl(in.read(3, in.type("b32")), 2 * to.bits);
  packed = withField(b, packed, to.bits, to.bits, part(1));
  in.write(0, kU32, withField(b, packed, 0, to.bits, part(2)));
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"cvt", cvt, Guarding::Select, computes(0)},
    {"cvt.pack", cvtPack, Guarding::Select, computes(0)},
});

}  // namespace

InstructionFamily conversionInstructions() { return kRows; }

}  // namespace lockstep::ptx
