// Integer and bitwise vector instructions.
#include "isa/amdgpu/lift/vector_operation.h"

namespace lockstep::amdgpu {
namespace {

using enum Opcode;

bool isSigned(const Operands& v) { return v.row.result.kind == OperandType::Signed; }

Value subtractClamping(Wave& w, const Operands& v, Value x, Value y) {
  return v.fields.clamp ? subtractSaturating(w, x, y, isSigned(v)) : w.sub(x, y);
}

Value add(Wave& w, const Operands& v) { return addClamping(w, v, v.a, v.b); }
Value sub(Wave& w, const Operands& v) { return subtractClamping(w, v, v.a, v.b); }
Value subrev(Wave& w, const Operands& v) { return subtractClamping(w, v, v.b, v.a); }
Value mad(Wave& w, const Operands& v) { return addClamping(w, v, w.mul(v.a, v.b), v.c); }

/// A count above 4 is taken for none.
Value lshlAdd64(Wave& w, const Operands& v) {
  constexpr unsigned kLongest = 4;
  if (const std::optional<uint64_t> known = w.constantBits(v.b))
    return w.add(*known % 8 == 0 || *known % 8 > kLongest ? v.a : w.shl(v.a, *known % 8), v.c);
  const Value count = field(w, v.b, 0, 3);
  return w.add(w.shl(v.a, w.select(w.leU(count, kLongest), count, 0)), v.c);
}

std::optional<Value> carryIn(const Operands& v) {
  return v.row.sources[2] == kMask ? std::optional(v.c) : std::nullopt;
}

Value carried(Wave& w, const Operands& v, Carried value, uint32_t limit) {
  writeResult(w, kMask, v.fields, value.carry);
  return v.fields.clamp ? w.select(value.carry, limit, value.result) : value.result;
}

Value addCo(Wave& w, const Operands& v) {
  return carried(w, v, addUnsigned(w, v.a, v.b, carryIn(v)), UINT32_MAX);
}
Value subCo(Wave& w, const Operands& v) {
  return carried(w, v, subtractUnsigned(w, v.a, v.b, carryIn(v)), 0);
}
Value subrevCo(Wave& w, const Operands& v) {
  return carried(w, v, subtractUnsigned(w, v.b, v.a, carryIn(v)), 0);
}

Value widen(Wave& w, const Operands& v, Value value) {
  return isSigned(v) ? w.signExtend(value) : w.zeroExtend(value);
}

Value wideProduct(Wave& w, const Operands& v, Value x, Value y) {
  const Value first = widen(w, v, x);
  return w.mul(first, widen(w, v, y));
}

Value mad64(Wave& w, const Operands& v) {
  const Value product = wideProduct(w, v, v.a, v.b);
  if (v.fields.maskDestination == kNull && !v.fields.clamp) return w.add(product, v.c);
  const Carried sum = isSigned(v) ? addSigned(w, product, v.c) : addUnsigned(w, product, v.c);
  // The mask gets bit 64 of the exact result.
  writeResult(w, kMask, v.fields,
              isSigned(v) ? w.bitXor(sum.carry, w.ltS(sum.result, 0)) : sum.carry);
  if (!v.fields.clamp) return sum.result;
  const Value limit = isSigned(v) ? w.bitXor(w.shrS(v.c, 63), INT64_MAX) : w.b64(UINT64_MAX);
  return w.select(sum.carry, limit, sum.result);
}

Value low24(Wave& w, const Operands& v, Value value) { return field(w, value, 0, 24, isSigned(v)); }

/// Also v_mul_*_*24, whose row has no third source.
Value mad24(Wave& w, const Operands& v) {
  const bool adds = v.row.sources[2] != kNone;
  const Value x = low24(w, v, v.a);
  const Value y = low24(w, v, v.b);
  if (!v.fields.clamp) return adds ? w.add(w.mul(x, y), v.c) : w.mul(x, y);
  Value exact = wideProduct(w, v, x, y);
  if (adds) exact = w.add(exact, widen(w, v, v.c));
  return w.truncate(isSigned(v) ? clampSigned(w, exact, INT32_MIN, INT32_MAX)
                                : w.binary(MinU, exact, UINT32_MAX));
}

Value mulHi24(Wave& w, const Operands& v) {
  const Value x = low24(w, v, v.a);
  return w.binary(isSigned(v) ? MulHighS : MulHighU, x, low24(w, v, v.b));
}

template <Opcode Min, Opcode Max>
Value med3(Wave& w, const Operands& v) {
  const Value least = w.binary(Min, v.a, v.b);
  return w.binary(Max, least, w.binary(Min, w.binary(Max, v.a, v.b), v.c));
}

template <Opcode Shift>
Value shift16(Wave& w, const Operands& v) {
  return w.binary(Shift, v.b, field(w, v.a, 0, 4));
}

template <Value (*Function)(ir::Builder&, Value)>
Value unary(Wave& w, const Operands& v) {
  return Function(w, v.a);
}

Value bitNot(Wave& w, const Operands& v) { return w.bitNot(v.a); }
Value xnor(Wave& w, const Operands& v) { return w.bitNot(w.bitXor(v.a, v.b)); }
Value bfrev(Wave& w, const Operands& v) { return w.pure(BitReverse, {v.a}); }
Value bcnt(Wave& w, const Operands& v) { return w.add(countOnes(w, v.a), v.b); }
Value bfm(Wave& w, const Operands& v) { return fieldMask(w, Type::B32, v.a, v.b); }
Value bfi(Wave& w, const Operands& v) { return w.bitXor(w.bitAnd(v.a, w.bitXor(v.b, v.c)), v.c); }
Value cndmask(Wave& w, const Operands& v) { return w.select(v.c, v.b, v.a); }

Value bfe(Wave& w, const Operands& v) {
  return variableField(w, v.a, v.b, field(w, v.c, 0, 5), isSigned(v));
}

Value funnelShift(Wave& w, Value high, Value low, Value amount) {
  if (const std::optional<uint64_t> bits = w.constantBits(amount); bits && *bits % 32 != 0) {
    const Value upper = w.shl(high, 32 - *bits % 32);
    return w.bitOr(upper, w.shrU(low, amount));
  }
  const Value doubled = w.shl(high, 1);
  const Value upper = w.shl(doubled, w.bitNot(amount));
  return w.bitOr(upper, w.shrU(low, amount));
}

Value alignbit(Wave& w, const Operands& v) { return funnelShift(w, v.a, v.b, v.c); }
Value alignbyte(Wave& w, const Operands& v) { return funnelShift(w, v.a, v.b, w.shl(v.c, 3)); }

/// Selectors 0 to 7 take a byte, 8 to 11 the sign of a 16-bit half, 12 gives 0 and the rest 0xff.
Value permutedByte(Wave& w, const Operands& v, Value selector) {
  if (const std::optional<uint64_t> known = w.constantBits(selector); known && *known < 8) {
    return field(w, *known < 4 ? v.b : v.a, *known % 4 * 8, 8);
  }
  if (w.constantBits(selector) == 12) return w.b32(0);
  const Value word = w.select(w.ltU(selector, 4), v.b, v.a);
  const Value byte = w.shrU(word, w.shl(selector, 3));
  const Value signedWord = w.select(w.ltU(selector, 10), v.b, v.a);
  const Value sign = w.shrS(w.shl(signedWord, w.shl(w.bitNot(selector), 4)), 31);
  const Value filler = w.select(w.eq(selector, 12), w.b32(0), 0xff);
  const Value special = w.select(w.ltU(selector, 12), sign, filler);
  return w.bitAnd(w.select(w.ltU(selector, 8), byte, special), 0xff);
}

Value perm(Wave& w, const Operands& v) {
  Value result = permutedByte(w, v, field(w, v.c, 0, 8));
  for (unsigned offset = 8; offset < 32; offset += 8) {
    result = w.bitOr(result, w.shl(permutedByte(w, v, field(w, v.c, offset, 8)), offset));
  }
  return result;
}

constexpr std::array kThreeU16{kU16, kU16, kU16};
constexpr std::array kThreeI16{kI16, kI16, kI16};
constexpr std::array kThreeU32{kU32, kU32, kU32};
constexpr std::array kThreeI32{kI32, kI32, kI32};

constexpr VectorRow kRows[] = {
    {"v_mov_b32", kU32, {kU32}, unchanged},
    {"v_mov_b64", kU64, {kU64}, unchanged},
    {"v_mov_b16", kU16, {kU16}, unchanged},
    {"v_cndmask_b32", kU32, {kU32, kU32, kMask}, cndmask},
    {"v_cndmask_b16", kU16, {kU16, kU16, kMask}, cndmask},

    {"v_add_nc_u32", kU32, {kU32, kU32}, add},
    {"v_add_nc_i32", kI32, {kI32, kI32}, add},
    {"v_add_nc_u16", kU16, {kU16, kU16}, add},
    {"v_add_nc_i16", kI16, {kI16, kI16}, add},
    {"v_sub_nc_u32", kU32, {kU32, kU32}, sub},
    {"v_sub_nc_i32", kI32, {kI32, kI32}, sub},
    {"v_sub_nc_u16", kU16, {kU16, kU16}, sub},
    {"v_sub_nc_i16", kI16, {kI16, kI16}, sub},
    {"v_subrev_nc_u32", kU32, {kU32, kU32}, subrev},
    {"v_subrev_nc_u16", kU16, {kU16, kU16}, subrev},
    {"v_lshl_add_u64", kU64, {kU64, kU32, kU64}, lshlAdd64},
    {"v_add_co_u32", kU32, {kU32, kU32}, addCo, Form::CarryOut},
    {"v_sub_co_u32", kU32, {kU32, kU32}, subCo, Form::CarryOut},
    {"v_subrev_co_u32", kU32, {kU32, kU32}, subrevCo, Form::CarryOut},
    {"v_add_co_ci_u32", kU32, {kU32, kU32, kMask}, addCo, Form::CarryOut},
    {"v_sub_co_ci_u32", kU32, {kU32, kU32, kMask}, subCo, Form::CarryOut},
    {"v_subrev_co_ci_u32", kU32, {kU32, kU32, kMask}, subrevCo, Form::CarryOut},
    {"v_add3_u32", kU32, kThreeU32, chained<Add, Add>},
    {"v_xad_u32", kU32, kThreeU32, chained<Xor, Add>},
    {"v_lshl_add_u32", kU32, kThreeU32, chained<Shl, Add>},
    {"v_add_lshl_u32", kU32, kThreeU32, chained<Add, Shl>},

    {"v_mul_lo_u32", kU32, {kU32, kU32}, binary<Mul>},
    {"v_mul_lo_u16", kU16, {kU16, kU16}, binary<Mul>},
    {"v_mul_hi_u32", kU32, {kU32, kU32}, binary<MulHighU>},
    {"v_mul_hi_i32", kI32, {kI32, kI32}, binary<MulHighS>},
    {"v_mul_u32_u24", kU32, {kU32, kU32}, mad24},
    {"v_mul_i32_i24", kI32, {kI32, kI32}, mad24},
    {"v_mul_hi_u32_u24", kU32, {kU32, kU32}, mulHi24},
    {"v_mul_hi_i32_i24", kI32, {kI32, kI32}, mulHi24},
    {"v_mad_u32_u24", kU32, kThreeU32, mad24},
    {"v_mad_i32_i24", kI32, kThreeI32, mad24},
    {"v_mad_u16", kU16, kThreeU16, mad},
    {"v_mad_i16", kI16, kThreeI16, mad},
    {"v_mad_u32_u16", kU32, {kU16, kU16, kU32}, mad},
    {"v_mad_i32_i16", kI32, {kI16, kI16, kI32}, mad},
    {"v_mad_u64_u32", kU64, {kU32, kU32, kU64}, mad64, Form::CarryOut},
    {"v_mad_i64_i32", kI64, {kI32, kI32, kI64}, mad64, Form::CarryOut},

    {"v_min_u32", kU32, {kU32, kU32}, binary<MinU>},
    {"v_min_i32", kI32, {kI32, kI32}, binary<MinS>},
    {"v_min_u16", kU16, {kU16, kU16}, binary<MinU>},
    {"v_min_i16", kI16, {kI16, kI16}, binary<MinS>},
    {"v_max_u32", kU32, {kU32, kU32}, binary<MaxU>},
    {"v_max_i32", kI32, {kI32, kI32}, binary<MaxS>},
    {"v_max_u16", kU16, {kU16, kU16}, binary<MaxU>},
    {"v_max_i16", kI16, {kI16, kI16}, binary<MaxS>},
    {"v_min3_u32", kU32, kThreeU32, chained<MinU, MinU>},
    {"v_min3_i32", kI32, kThreeI32, chained<MinS, MinS>},
    {"v_min3_u16", kU16, kThreeU16, chained<MinU, MinU>},
    {"v_min3_i16", kI16, kThreeI16, chained<MinS, MinS>},
    {"v_max3_u32", kU32, kThreeU32, chained<MaxU, MaxU>},
    {"v_max3_i32", kI32, kThreeI32, chained<MaxS, MaxS>},
    {"v_max3_u16", kU16, kThreeU16, chained<MaxU, MaxU>},
    {"v_max3_i16", kI16, kThreeI16, chained<MaxS, MaxS>},
    {"v_med3_u32", kU32, kThreeU32, med3<MinU, MaxU>},
    {"v_med3_i32", kI32, kThreeI32, med3<MinS, MaxS>},
    {"v_med3_u16", kU16, kThreeU16, med3<MinU, MaxU>},
    {"v_med3_i16", kI16, kThreeI16, med3<MinS, MaxS>},
    {"v_maxmin_u32", kU32, kThreeU32, chained<MaxU, MinU>},
    {"v_maxmin_i32", kI32, kThreeI32, chained<MaxS, MinS>},
    {"v_minmax_u32", kU32, kThreeU32, chained<MinU, MaxU>},
    {"v_minmax_i32", kI32, kThreeI32, chained<MinS, MaxS>},

    {"v_and_b32", kU32, {kU32, kU32}, binary<And>},
    {"v_and_b16", kU16, {kU16, kU16}, binary<And>},
    {"v_or_b32", kU32, {kU32, kU32}, binary<Or>},
    {"v_or_b16", kU16, {kU16, kU16}, binary<Or>},
    {"v_xor_b32", kU32, {kU32, kU32}, binary<Xor>},
    {"v_xor_b16", kU16, {kU16, kU16}, binary<Xor>},
    {"v_xnor_b32", kU32, {kU32, kU32}, xnor},
    {"v_not_b32", kU32, {kU32}, bitNot},
    {"v_not_b16", kU16, {kU16}, bitNot},
    {"v_or3_b32", kU32, kThreeU32, chained<Or, Or>},
    {"v_xor3_b32", kU32, kThreeU32, chained<Xor, Xor>},
    {"v_and_or_b32", kU32, kThreeU32, chained<And, Or>},
    {"v_lshl_or_b32", kU32, kThreeU32, chained<Shl, Or>},

    {"v_lshlrev_b16", kU16, {kU16, kU16}, shift16<Shl>},
    {"v_lshlrev_b32", kU32, {kU32, kU32}, reversed<Shl>},
    {"v_lshlrev_b64", kU64, {kU32, kU64}, reversed<Shl>},
    {"v_lshrrev_b16", kU16, {kU16, kU16}, shift16<ShrU>},
    {"v_lshrrev_b32", kU32, {kU32, kU32}, reversed<ShrU>},
    {"v_lshrrev_b64", kU64, {kU32, kU64}, reversed<ShrU>},
    {"v_ashrrev_i16", kI16, {kU16, kI16}, shift16<ShrS>},
    {"v_ashrrev_i32", kI32, {kU32, kI32}, reversed<ShrS>},
    {"v_ashrrev_i64", kI64, {kU32, kI64}, reversed<ShrS>},

    {"v_bfe_u32", kU32, kThreeU32, bfe},
    {"v_bfe_i32", kI32, {kI32, kU32, kU32}, bfe},
    {"v_bfi_b32", kU32, kThreeU32, bfi},
    {"v_bfm_b32", kU32, {kU32, kU32}, bfm},
    {"v_bfrev_b32", kU32, {kU32}, bfrev},
    {"v_bcnt_u32_b32", kU32, {kU32, kU32}, bcnt},
    {"v_clz_i32_u32", kI32, {kU32}, unary<firstOneFromTop>},
    {"v_ctz_i32_b32", kI32, {kU32}, unary<firstOneFromBottom>},
    {"v_cls_i32", kI32, {kI32}, unary<firstUnlikeSign>},
    {"v_alignbit_b32", kU32, {kU32, kU32, kU16}, alignbit},
    {"v_alignbyte_b32", kU32, {kU32, kU32, kU16}, alignbyte},
    {"v_perm_b32", kU32, kThreeU32, perm},
};

}  // namespace

std::span<const VectorRow> integerRows() { return kRows; }

}  // namespace lockstep::amdgpu
