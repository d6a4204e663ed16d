// SOP1, SOP2, SOPK and SOPC arithmetic.
#include <fmt/core.h>

#include "isa/amdgpu/lift/instructions.h"
#include "support/bits.h"

namespace lockstep::amdgpu {
namespace {

using Compute = Value (*)(Wave& w, Value a, Value b);

enum class Result : uint8_t {
  Written,
  Tested,     ///< Written, with SCC telling whether it is nonzero.
  Condition,  ///< It goes to SCC alone.
};
using enum Result;

/// The second source of a SOP1 row is the destination's old value. The sources of a SOPK row are
/// that value and the immediate.
struct Row {
  std::string_view name;
  Result result;
  OperandType a;
  OperandType b;
  Compute compute;
};

template <Opcode Operation>
Value binary(Wave& w, Value a, Value b) {
  return w.binary(Operation, a, b);
}
template <Opcode Operation>
Value swapped(Wave& w, Value a, Value b) {
  return w.binary(Operation, b, a);
}
template <Opcode Operation>
Value inverted(Wave& w, Value a, Value b) {
  return w.bitNot(w.binary(Operation, a, b));
}
template <Opcode Operation>
Value withNot0(Wave& w, Value a, Value b) {
  return w.binary(Operation, w.bitNot(a), b);
}
template <Opcode Operation>
Value withNot1(Wave& w, Value a, Value b) {
  return w.binary(Operation, a, w.bitNot(b));
}
template <Value (*Function)(ir::Builder&, Value)>
Value unary(Wave& w, Value a, Value) {
  return Function(w, a);
}

Value flagged(Wave& w, Carried value) {
  w.setScc(value.carry);
  return value.result;
}

Value addU(Wave& w, Value a, Value b) { return flagged(w, addUnsigned(w, a, b)); }
Value subU(Wave& w, Value a, Value b) { return flagged(w, subtractUnsigned(w, a, b)); }
Value addI(Wave& w, Value a, Value b) { return flagged(w, addSigned(w, a, b)); }
Value subI(Wave& w, Value a, Value b) { return flagged(w, subtractSigned(w, a, b)); }
Value addc(Wave& w, Value a, Value b) { return flagged(w, addUnsigned(w, a, b, w.scc())); }
Value subb(Wave& w, Value a, Value b) { return flagged(w, subtractUnsigned(w, a, b, w.scc())); }

template <unsigned Shift>
Value lshlAdd(Wave& w, Value a, Value b) {
  const Carried sum = addUnsigned(w, w.shl(a, Shift), b);
  return flagged(w, {sum.result, w.bitOr(sum.carry, w.ne(w.shrU(a, 32 - Shift), 0))});
}

template <Opcode Extreme, Compute FirstWins>
Value extreme(Wave& w, Value a, Value b) {
  w.setScc(FirstWins(w, a, b));
  return w.binary(Extreme, a, b);
}

Value abs(Wave& w, Value a, Value) { return w.binary(Opcode::MaxS, a, w.sub(w.b32(0), a)); }
Value absdiff(Wave& w, Value a, Value b) { return abs(w, w.sub(a, b), b); }
Value first(Wave&, Value a, Value) { return a; }
Value second(Wave&, Value, Value b) { return b; }
Value cselect(Wave& w, Value a, Value b) { return w.select(w.scc(), a, b); }
Value cmovk(Wave& w, Value old, Value immediate) { return cselect(w, immediate, old); }
Value bitNot(Wave& w, Value a, Value) { return w.bitNot(a); }
Value brev(Wave& w, Value a, Value) { return w.pure(Opcode::BitReverse, {a}); }
Value bcnt0(Wave& w, Value a, Value) { return countOnes(w, w.bitNot(a)); }
Value firstZero(Wave& w, Value a, Value) { return firstOneFromBottom(w, w.bitNot(a)); }
template <unsigned Width>
Value sext(Wave& w, Value a, Value) {
  return field(w, a, 0, Width, true);
}
template <Type MaskType>
Value bfm(Wave& w, Value a, Value b) {
  return fieldMask(w, MaskType, a, b);
}

template <bool IsSigned>
Value bfe(Wave& w, Value a, Value b) {
  const Value width = field(w, b, 16, 7);
  const unsigned size = ir::bitWidth(a.type);
  const bool known = w.constantBits(width).has_value();
  return variableField(w, a, b, known ? width : w.binary(Opcode::MinU, width, size), IsSigned);
}

template <bool FirstHigh, bool SecondHigh>
Value pack(Wave& w, Value a, Value b) {
  const Value low = FirstHigh ? w.shrU(a, 16) : a;
  return packHalves(w, low, SecondHigh ? w.shrU(b, 16) : b);
}

template <Compute Combine>
Value bitset(Wave& w, Value index, Value old) {
  return Combine(w, old, w.shl(w.constant(old.type, 1), index));
}

template <unsigned Bit>
Value bitcmp(Wave& w, Value a, Value index) {
  return w.eq(w.bitAnd(w.shrU(a, index), 1), Bit);
}

/// In each group of `2 * span` bits, the lower `span`.
constexpr uint64_t lowerHalves(unsigned span) { return ~uint64_t{0} / ((uint64_t{1} << span) + 1); }

Value bitreplicate(Wave& w, Value a, Value) {
  Value spread = w.zeroExtend(a);
  for (unsigned span = 16; span != 0; span /= 2) {
    spread = w.bitAnd(w.bitOr(spread, w.shl(spread, span)), lowerHalves(span));
  }
  return w.mul(spread, 3);
}

/// The lowest bit of each group of four tells whether any of the four is set.
Value quadFlags(Wave& w, Value a) {
  const Value pairs = w.bitOr(a, w.shrU(a, 1));
  return w.bitAnd(w.bitOr(pairs, w.shrU(pairs, 2)), 0x1111111111111111);
}

Value wqm(Wave& w, Value a, Value) { return w.mul(quadFlags(w, a), 15); }

Value quadmask(Wave& w, Value a, Value) {
  const Value flags = quadFlags(w, a);
  Value packed = w.constant(a.type, 0);
  for (unsigned quad = 0; quad < ir::bitWidth(a.type) / 4; ++quad) {
    packed = w.bitOr(packed, w.bitAnd(w.shrU(flags, 3 * quad), 1U << quad));
  }
  return packed;
}

using enum Opcode;

constexpr Row kRows[] = {
    {"s_add_u32", Written, kU32, kU32, addU},
    {"s_sub_u32", Written, kU32, kU32, subU},
    {"s_add_i32", Written, kI32, kI32, addI},
    {"s_sub_i32", Written, kI32, kI32, subI},
    {"s_addc_u32", Written, kU32, kU32, addc},
    {"s_subb_u32", Written, kU32, kU32, subb},
    {"s_addk_i32", Written, kI32, kI32, addI},
    {"s_lshl1_add_u32", Written, kU32, kU32, lshlAdd<1>},
    {"s_lshl2_add_u32", Written, kU32, kU32, lshlAdd<2>},
    {"s_lshl3_add_u32", Written, kU32, kU32, lshlAdd<3>},
    {"s_lshl4_add_u32", Written, kU32, kU32, lshlAdd<4>},
    {"s_abs_i32", Tested, kI32, kNone, abs},
    {"s_absdiff_i32", Tested, kI32, kI32, absdiff},
    {"s_min_i32", Written, kI32, kI32, extreme<MinS, binary<LtS>>},
    {"s_min_u32", Written, kU32, kU32, extreme<MinU, binary<LtU>>},
    {"s_max_i32", Written, kI32, kI32, extreme<MaxS, swapped<LtS>>},
    {"s_max_u32", Written, kU32, kU32, extreme<MaxU, swapped<LtU>>},
    {"s_mul_i32", Written, kI32, kI32, binary<Mul>},
    {"s_mulk_i32", Written, kI32, kI32, binary<Mul>},
    {"s_add_nc_u64", Written, kU64, kU64, binary<Add>},
    {"s_sub_nc_u64", Written, kU64, kU64, binary<Sub>},
    {"s_mul_u64", Written, kU64, kU64, binary<Mul>},
    {"s_mul_hi_u32", Written, kU32, kU32, binary<MulHighU>},
    {"s_mul_hi_i32", Written, kI32, kI32, binary<MulHighS>},

    {"s_lshl_b32", Tested, kU32, kU32, binary<Shl>},
    {"s_lshl_b64", Tested, kU64, kU32, binary<Shl>},
    {"s_lshr_b32", Tested, kU32, kU32, binary<ShrU>},
    {"s_lshr_b64", Tested, kU64, kU32, binary<ShrU>},
    {"s_ashr_i32", Tested, kI32, kU32, binary<ShrS>},
    {"s_ashr_i64", Tested, kI64, kU32, binary<ShrS>},
    {"s_bfe_u32", Tested, kU32, kU32, bfe<false>},
    {"s_bfe_u64", Tested, kU64, kU32, bfe<false>},
    {"s_bfe_i32", Tested, kI32, kU32, bfe<true>},
    {"s_bfe_i64", Tested, kI64, kU32, bfe<true>},
    {"s_bfm_b32", Written, kU32, kU32, bfm<Type::B32>},
    {"s_bfm_b64", Written, kU32, kU32, bfm<Type::B64>},
    {"s_pack_ll_b32_b16", Written, kU32, kU32, pack<false, false>},
    {"s_pack_lh_b32_b16", Written, kU32, kU32, pack<false, true>},
    {"s_pack_hl_b32_b16", Written, kU32, kU32, pack<true, false>},
    {"s_pack_hh_b32_b16", Written, kU32, kU32, pack<true, true>},
    {"s_sext_i32_i8", Written, kI32, kNone, sext<8>},
    {"s_sext_i32_i16", Written, kI32, kNone, sext<16>},

    {"s_mov_b32", Written, kU32, kNone, first},
    {"s_mov_b64", Written, kU64, kNone, first},
    {"s_movk_i32", Written, kNone, kI32, second},
    {"s_cmov_b32", Written, kU32, kU32, cselect},
    {"s_cmov_b64", Written, kU64, kU64, cselect},
    {"s_cmovk_i32", Written, kI32, kI32, cmovk},
    {"s_cselect_b32", Written, kU32, kU32, cselect},
    {"s_cselect_b64", Written, kU64, kU64, cselect},

    {"s_not_b32", Tested, kU32, kNone, bitNot},
    {"s_not_b64", Tested, kU64, kNone, bitNot},
    {"s_brev_b32", Written, kU32, kNone, brev},
    {"s_brev_b64", Written, kU64, kNone, brev},
    {"s_ctz_i32_b32", Written, kU32, kNone, unary<firstOneFromBottom>},
    {"s_ctz_i32_b64", Written, kU64, kNone, unary<firstOneFromBottom>},
    {"s_ff0_i32_b32", Written, kU32, kNone, firstZero},
    {"s_ff0_i32_b64", Written, kU64, kNone, firstZero},
    {"s_clz_i32_u32", Written, kU32, kNone, unary<firstOneFromTop>},
    {"s_clz_i32_u64", Written, kU64, kNone, unary<firstOneFromTop>},
    {"s_cls_i32", Written, kI32, kNone, unary<firstUnlikeSign>},
    {"s_cls_i32_i64", Written, kI64, kNone, unary<firstUnlikeSign>},
    {"s_bcnt0_i32_b32", Tested, kU32, kNone, bcnt0},
    {"s_bcnt0_i32_b64", Tested, kU64, kNone, bcnt0},
    {"s_bcnt1_i32_b32", Tested, kU32, kNone, unary<countOnes>},
    {"s_bcnt1_i32_b64", Tested, kU64, kNone, unary<countOnes>},
    {"s_bitset0_b32", Written, kU32, kU32, bitset<withNot1<And>>},
    {"s_bitset0_b64", Written, kU32, kU64, bitset<withNot1<And>>},
    {"s_bitset1_b32", Written, kU32, kU32, bitset<binary<Or>>},
    {"s_bitset1_b64", Written, kU32, kU64, bitset<binary<Or>>},
    {"s_bitreplicate_b64_b32", Written, kU32, kNone, bitreplicate},
    {"s_quadmask_b32", Tested, kU32, kNone, quadmask},
    {"s_quadmask_b64", Tested, kU64, kNone, quadmask},
    {"s_wqm_b32", Tested, kU32, kNone, wqm},
    {"s_wqm_b64", Tested, kU64, kNone, wqm},

    {"s_bitcmp0_b32", Condition, kU32, kU32, bitcmp<0>},
    {"s_bitcmp0_b64", Condition, kU64, kU32, bitcmp<0>},
    {"s_bitcmp1_b32", Condition, kU32, kU32, bitcmp<1>},
    {"s_bitcmp1_b64", Condition, kU64, kU32, bitcmp<1>},
    {"s_cmp_eq_u64", Condition, kU64, kU64, binary<Eq>},
    {"s_cmp_lg_u64", Condition, kU64, kU64, binary<Ne>},
};

/// Each gives s_NAME_bN and s_NAME_saveexec_bN, where LLVM knows such an instruction.
constexpr std::pair<std::string_view, Compute> kLogic[] = {
    {"and", binary<And>},        {"or", binary<Or>},        {"xor", binary<Xor>},
    {"nand", inverted<And>},     {"nor", inverted<Or>},     {"xnor", inverted<Xor>},
    {"and_not0", withNot0<And>}, {"or_not0", withNot0<Or>}, {"and_not1", withNot1<And>},
    {"or_not1", withNot1<Or>},
};

struct Comparison {
  std::string_view name;
  Compute ifSigned;
  Compute ifUnsigned;
};

constexpr Comparison kComparisons[] = {
    {"eq", binary<Eq>, binary<Eq>},     {"lg", binary<Ne>, binary<Ne>},
    {"lt", binary<LtS>, binary<LtU>},   {"le", binary<LeS>, binary<LeU>},
    {"gt", swapped<LtS>, swapped<LtU>}, {"ge", swapped<LeS>, swapped<LeU>},
};

std::pair<Value, Value> readSources(Wave& w, const Instruction& in, const Row& row) {
  const auto read = [&](unsigned code, OperandType type) {
    return type == kNone ? Value{} : w.source(in, code, type);
  };
  if (in.format == Format::Sopk) {
    return {read(in.fields.sdst, row.a),
            w.b32(row.b == kI32 ? in.fields.signedImmediate() : in.fields.simm16)};
  }
  return {read(in.fields.ssrc0, row.a),
          read(in.format == Format::Sop1 ? in.fields.sdst : in.fields.ssrc1, row.b)};
}

Lift liftRow(const Row& row) {
  return [row](Wave& w, const Instruction& in) {
    const auto [a, b] = readSources(w, in, row);
    const Value result = row.compute(w, a, b);
    if (row.result == Condition) return w.setScc(result);
    w.write(in.fields.sdst, result);
    if (row.result == Tested) w.setScc(w.ne(result, 0));
  };
}

/// Combines the source with EXEC. The destination gets the old EXEC if `saves`, else the new one.
Lift liftExecUpdate(Compute compute, OperandType type, bool saves) {
  return [=](Wave& w, const Instruction& in) {
    const Value old = w.read(kExec, type.type());
    const Value updated = compute(w, w.source(in, in.fields.ssrc0, type), old);
    w.write(kExec, updated);
    w.write(in.fields.sdst, saves ? old : updated);
    w.setScc(w.ne(updated, 0));
  };
}

}  // namespace

void addScalarAlu(Table& table) {
  for (const Row& row : kRows) table[std::string(row.name)] = liftRow(row);
  for (const auto& [name, compute] : kLogic) {
    for (const OperandType type : {kU32, kU64}) {
      table[fmt::format("s_{}_b{}", name, type.bits)] =
          liftRow({name, Tested, type, type, compute});
      table[fmt::format("s_{}_saveexec_b{}", name, type.bits)] =
          liftExecUpdate(compute, type, true);
      table[fmt::format("s_{}_wrexec_b{}", name, type.bits)] = liftExecUpdate(compute, type, false);
    }
  }
  for (const auto& [name, ifSigned, ifUnsigned] : kComparisons) {
    for (const std::string_view stem : {"s_cmp", "s_cmpk"}) {
      table[fmt::format("{}_{}_i32", stem, name)] =
          liftRow({name, Condition, kI32, kI32, ifSigned});
      table[fmt::format("{}_{}_u32", stem, name)] =
          liftRow({name, Condition, kU32, kU32, ifUnsigned});
    }
  }
}

}  // namespace lockstep::amdgpu
