// 8-bit floats. RDNA4 has OCP's formats. CDNA3's have a bias that is one greater, no infinity, and
// their only NaN in the place of a negative zero.
#include "isa/amdgpu/lift/floats.h"
#include "isa/amdgpu/lift/vector_operation.h"

namespace lockstep::amdgpu {
namespace {

constexpr uint32_t kSign = 0x80;

struct ByteFormat {
  ByteFormat(const Wave& w, bool isWide)
      : isUnsignedZero(w.generation() == Generation::Gfx9),
        fractionBits(isWide ? 2 : 3),
        bias((isWide ? 15 : 7) + (isUnsignedZero ? 1 : 0)),
        greatest(isUnsignedZero ? 0x7f
                 : isWide       ? 0x7b
                                : 0x7e) {}

  bool isUnsignedZero;
  int fractionBits;
  int bias;
  uint32_t greatest;  ///< The code of the greatest number. The next is an infinity or a NaN.
};

Value narrow(Wave& w, Value value, bool isWide) {
  const ByteFormat format(w, isWide);
  const int dropped = 23 - format.fractionBits;
  const Value size = magnitude(w, value);
  const Value half = w.add(field(w, size, dropped, 1), (1U << (dropped - 1)) - 1);
  const Value normal =
      w.sub(w.shrU(w.add(size, half), dropped), (127 - format.bias) << format.fractionBits);
  const Value steps =
      w.binary(Opcode::FMul, size, powerOfTwo(w, Type::B32, format.bias - 1 + format.fractionBits));
  const Value small = w.convert(steps, Number::F32, Number::U32);
  const Value code = w.select(w.ltU(size, (128 - format.bias) << 23), small, normal);
  const Value limit = w.byMode(
      kClampHalfOverflow, [&] { return w.b32(format.greatest); },
      [&] { return w.b32(format.greatest + 1); });
  const Value limited = w.binary(Opcode::MinU, code, limit);
  Value result = w.bitOr(limited, w.bitAnd(w.shrU(value, 24), kSign));
  if (format.isUnsignedZero) result = w.select(w.eq(code, 0), 0, result);
  return w.select(isNan(w, value), format.isUnsignedZero ? kSign : 0xff, result);
}

/// RDNA4 chooses the byte with two bits of OPSEL, and CDNA3 with SDWA.
template <bool IsWide>
Value widenOne(Wave& w, const Operands& v) {
  const unsigned byte = (v.fields.sources[0].high ? 2 : 0) + (v.fields.sources[1].high ? 1 : 0);
  return widenByteFloat(w, field(w, v.a, 8 * byte, 8), IsWide);
}

template <bool IsWide>
Value widenTwo(Wave& w, const Operands& v) {
  const Value low = widenByteFloat(w, v.a, IsWide);
  return w.join(low, widenByteFloat(w, w.shrU(v.a, 8), IsWide));
}

template <bool IsWide>
Value narrowTwo(Wave& w, const Operands& v) {
  const Value low = narrow(w, v.a, IsWide);
  return w.bitOr(low, w.shl(narrow(w, v.b, IsWide), 8));
}

constexpr VectorRow kRows[] = {
    {"v_cvt_f32_fp8", kU32, {kU32}, widenOne<false>},
    {"v_cvt_f32_bf8", kU32, {kU32}, widenOne<true>},
    {"v_cvt_pk_f32_fp8", kU64, {kU16}, widenTwo<false>},
    {"v_cvt_pk_f32_bf8", kU64, {kU16}, widenTwo<true>},
    {"v_cvt_pk_fp8_f32", kU16, {kF32Bits, kF32Bits}, narrowTwo<false>},
    {"v_cvt_pk_bf8_f32", kU16, {kF32Bits, kF32Bits}, narrowTwo<true>},
};

}  // namespace

Value widenByteFloat(Wave& w, Value byte, bool isWide) {
  constexpr uint32_t kNan = 0xffc00000, kInfinity = 0x7f800000;
  const ByteFormat format(w, isWide);
  const Value code = field(w, byte, 0, 7);
  Value size = w.binary(Opcode::FMul, w.shl(code, 23 - format.fractionBits),
                        powerOfTwo(w, Type::B32, 127 - format.bias));
  const bool hasInfinity = isWide && !format.isUnsignedZero;
  if (hasInfinity) size = w.select(w.eq(code, format.greatest + 1), kInfinity, size);
  const Value value = w.bitOr(size, w.shl(w.bitAnd(byte, kSign), 24));
  const Value isNan = format.isUnsignedZero
                          ? w.eq(field(w, byte, 0, 8), kSign)
                          : w.ltU(w.b32(format.greatest + (hasInfinity ? 1 : 0)), code);
  return w.select(isNan, kNan, value);
}

std::span<const VectorRow> byteFloatRows() { return kRows; }

}  // namespace lockstep::amdgpu
