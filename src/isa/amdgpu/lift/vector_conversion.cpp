// Conversions between number formats, and packing.
#include "isa/amdgpu/lift/floats.h"
#include "isa/amdgpu/lift/vector_operation.h"

namespace lockstep::amdgpu {
namespace {

using enum Opcode;

/// The format in which a row's function has a value of this type.
Number workingFormat(OperandType type) {
  if (type.kind == OperandType::Signed) return Number::S32;
  if (type.kind == OperandType::Unsigned) return Number::U32;
  return type.bits == 64 ? Number::F64 : Number::F32;
}

Value toFloat(Wave& w, const Operands& v) {
  return rounded(w, v.row.result, [&](Rounding mode) {
    return w.convert(v.a, workingFormat(v.row.sources[0]), workingFormat(v.row.result), mode);
  });
}

template <Rounding Direction>
Value toInteger(Wave& w, const Operands& v) {
  return w.convert(v.a, workingFormat(v.row.sources[0]), workingFormat(v.row.result), Direction);
}

Value nearest(Wave& w, const Operands& v) {
  const Value raised = w.pure(FAdd, {v.a, w.real(Type::B32, 0.5)}, Rounding::Down);
  return w.convert(raised, Number::F32, Number::S32, Rounding::Down);
}

template <unsigned Index>
Value ubyte(Wave& w, const Operands& v) {
  return w.convert(field(w, v.a, 8 * Index, 8), Number::S32, Number::F32);
}

Value offI4(Wave& w, const Operands& v) {
  const Value whole = w.convert(field(w, v.a, 0, 4, true), Number::S32, Number::F32);
  return w.binary(FMul, whole, powerOfTwo(w, Type::B32, -4));
}

// Each of these makes 16 bits from one source.
using Narrow = Value (*)(Wave& w, Value value);

Value keep(Wave& w, Value bits) { return flushInput(w, kF16, bits); }
Value u16FromU32(Wave& w, Value value) { return w.binary(MinU, value, UINT16_MAX); }
Value i16FromI32(Wave& w, Value value) { return clampSigned(w, value, INT16_MIN, INT16_MAX); }

Value u16FromFloat(Wave& w, Value value) {
  return u16FromU32(w, w.convert(value, Number::F32, Number::U32, Rounding::TowardZero));
}

Value i16FromFloat(Wave& w, Value value) {
  return i16FromI32(w, w.convert(value, Number::F32, Number::S32, Rounding::TowardZero));
}

Value halfTowardZero(Wave& w, Value value) {
  return w.convert(value, Number::F32, Number::F16, Rounding::TowardZero);
}

template <int Least, int Most>
Value normalised(Wave& w, Value value) {
  const Value wide = w.convert(value, Number::F32, Number::F64);
  const Value scaled = w.binary(FMul, wide, w.real(Type::B64, Most));
  return clampSigned(w, w.convert(scaled, Number::F64, Number::S32), Least, Most);
}

constexpr Narrow kSnorm = normalised<-INT16_MAX, INT16_MAX>;
constexpr Narrow kUnorm = normalised<0, UINT16_MAX>;

template <Narrow Function>
Value single(Wave& w, const Operands& v) {
  return Function(w, v.a);
}

template <Narrow Function>
Value pair(Wave& w, const Operands& v) {
  const Value low = Function(w, v.a);
  return packHalves(w, low, Function(w, v.b));
}

Value satPkU8(Wave& w, const Operands& v) {
  const auto byte = [&](unsigned offset) {
    return clampSigned(w, field(w, v.a, offset, 16, true), 0, UINT8_MAX);
  };
  const Value low = byte(0);
  return w.bitOr(low, w.shl(byte(16), 8));
}

Value pkU8(Wave& w, const Operands& v) {
  const Value whole = rounded(
      w, kF32, [&](Rounding mode) { return w.convert(v.a, Number::F32, Number::U32, mode); });
  const Value offset = w.shl(v.b, 3);
  const Value kept = w.bitAnd(v.c, w.bitNot(w.shl(w.b32(UINT8_MAX), offset)));
  return w.bitOr(kept, w.shl(w.binary(MinU, whole, UINT8_MAX), offset));
}

constexpr VectorCompute kTruncate = toInteger<Rounding::TowardZero>;

constexpr VectorRow kRows[] = {
    {"v_cvt_f16_f32", kF16, {kF32}, unchanged},
    {"v_cvt_f32_f16", kF32, {kF16}, unchanged},
    {"v_cvt_f32_f64", kF32, {kF64}, toFloat},
    {"v_cvt_f64_f32", kF64, {kF32}, toFloat},
    {"v_cvt_f16_i16", kF16, {kI16}, toFloat},
    {"v_cvt_f16_u16", kF16, {kU16}, toFloat},
    {"v_cvt_f32_i32", kF32, {kI32}, toFloat},
    {"v_cvt_f32_u32", kF32, {kU32}, toFloat},
    {"v_cvt_f64_i32", kF64, {kI32}, toFloat},
    {"v_cvt_f64_u32", kF64, {kU32}, toFloat},
    {"v_cvt_f32_ubyte0", kF32, {kU32}, ubyte<0>},
    {"v_cvt_f32_ubyte1", kF32, {kU32}, ubyte<1>},
    {"v_cvt_f32_ubyte2", kF32, {kU32}, ubyte<2>},
    {"v_cvt_f32_ubyte3", kF32, {kU32}, ubyte<3>},
    {"v_cvt_off_f32_i4", kF32, {kU32}, offI4},

    {"v_cvt_i32_f32", kI32, {kF32}, kTruncate},
    {"v_cvt_u32_f32", kU32, {kF32}, kTruncate},
    {"v_cvt_i32_f64", kI32, {kF64}, kTruncate},
    {"v_cvt_u32_f64", kU32, {kF64}, kTruncate},
    {"v_cvt_floor_i32_f32", kI32, {kF32}, toInteger<Rounding::Down>},
    {"v_cvt_nearest_i32_f32", kI32, {kF32}, nearest},
    {"v_cvt_i16_f16", kI16, {kF16}, single<i16FromFloat>},
    {"v_cvt_u16_f16", kU16, {kF16}, single<u16FromFloat>},
    {"v_cvt_norm_i16_f16", kI16, {kF16}, single<kSnorm>},
    {"v_cvt_norm_u16_f16", kU16, {kF16}, single<kUnorm>},
    {"v_cvt_i32_i16", kI32, {kI16}, unchanged},
    {"v_cvt_u32_u16", kU32, {kU16}, unchanged},

    {"v_pack_b32_f16", kU32, {kF16Bits, kF16Bits}, pair<keep>},
    {"v_cvt_pk_rtz_f16_f32", kU32, {kF32, kF32}, pair<halfTowardZero>},
    {"v_cvt_pk_i16_f32", kU32, {kF32, kF32}, pair<i16FromFloat>},
    {"v_cvt_pk_u16_f32", kU32, {kF32, kF32}, pair<u16FromFloat>},
    {"v_cvt_pk_i16_i32", kU32, {kI32, kI32}, pair<i16FromI32>},
    {"v_cvt_pk_u16_u32", kU32, {kU32, kU32}, pair<u16FromU32>},
    {"v_cvt_pk_norm_i16_f16", kU32, {kF16, kF16}, pair<kSnorm>},
    {"v_cvt_pk_norm_u16_f16", kU32, {kF16, kF16}, pair<kUnorm>},
    {"v_cvt_pk_norm_i16_f32", kU32, {kF32, kF32}, pair<kSnorm>},
    {"v_cvt_pk_norm_u16_f32", kU32, {kF32, kF32}, pair<kUnorm>},
    {"v_cvt_pk_u8_f32", kU32, {kF32, kU32, kU32}, pkU8},
    {"v_sat_pk_u8_i16", kU16, {kU32}, satPkU8},
};

}  // namespace

std::span<const VectorRow> conversionRows() { return kRows; }

}  // namespace lockstep::amdgpu
