// Instructions that move data between lanes.
#include "isa/amdgpu/lift/lanes.h"

#include <bit>

#include "isa/amdgpu/lift/vector_operation.h"
#include "support/bits.h"

namespace lockstep::amdgpu {
namespace {

void readfirstlane(Wave& w, const Instruction& in) {
  // With no lane active this counts the whole mask, which leads round to lane 0.
  const Value first = w.pure(Opcode::TrailingZeros, {w.readMask(kExec)});
  const Value lane = first.type == Type::B64 ? w.truncate(first) : first;
  const Value value = w.read(in.fields.src0);
  w.write(in.fields.vdst, w.permute(value, lane));
}

void readlane(Wave& w, const Instruction& in) {
  const Value value = w.read(in.fields.src0);
  w.write(in.fields.vdst, w.permute(value, w.source(in, in.fields.src1, kU32)));
}

void writelane(Wave& w, const Instruction& in) {
  const unsigned destination = kFirstVgpr + in.fields.vdst;
  const Value lane = field(w, w.source(in, in.fields.src1, kU32), 0, w.lanes() == 32 ? 5 : 6);
  const Value chosen = w.eq(w.lane(), lane);
  const Value value = w.source(in, in.fields.src0, kU32);
  w.writeAllLanes(destination, w.select(chosen, value, w.read(destination)));
}

/// From a table in two scalars, or from each lane's own choice.
Value laneInRow(Wave& w, const Instruction& in, bool hasTable) {
  const Value first = w.source(in, in.fields.src1, kU32);
  if (hasTable) return laneFromTable(w, w.join(first, w.source(in, in.fields.src2, kU32)), 4);
  const Value row = w.bitAnd(w.lane(), ~15U);
  return w.bitOr(row, w.bitAnd(first, 15));
}

template <unsigned RowFlip, bool HasTable = true>
void permlane16(Wave& w, const Instruction& in) {
  const Value lane = w.bitXor(laneInRow(w, in, HasTable), RowFlip);
  const unsigned destination = kFirstVgpr + in.fields.vdst;
  const bool fetchInactive = hasBit(in.fields.opsel, 0);
  const bool zeroIfInactive = hasBit(in.fields.opsel, 1);
  Value value = w.permute(w.read(in.fields.src0), lane);
  if (!fetchInactive) {
    const Value otherwise = zeroIfInactive ? w.b32(0) : w.read(destination);
    value = w.select(isLaneActive(w, lane), value, otherwise);
  }
  w.write(destination, value);
}

void permlane64(Wave& w, const Instruction& in) {
  if (w.lanes() == 32) return;
  const Value value = w.read(in.fields.src0);
  w.write(kFirstVgpr + in.fields.vdst, w.permute(value, w.bitXor(w.lane(), 32)));
}

Value inOwnHalf(Wave& w, Value lane) {
  if (w.lanes() == 32) return lane;
  const Value half = w.bitAnd(w.lane(), 32);
  return w.bitOr(half, w.bitAnd(lane, 31));
}

/// RDNA3's LDS moves data within each half of a wave64.
template <bool Forward, bool FetchesInactive = false>
void dsPermute(Wave& w, const Instruction& in) {
  const Value address = plus(w, w.read(in.fields.vaddr), in.fields.offset);
  const bool isWaveWide = w.lanes() == 64 && in.generation != Generation::Gfx11;
  const Value lane = isWaveWide ? field(w, address, 2, 6) : inOwnHalf(w, field(w, address, 2, 5));
  const Value value = w.read(in.fields.vdata);
  w.write(kFirstVgpr + in.fields.vdst, Forward           ? w.permuteTo(value, lane)
                                       : FetchesInactive ? w.permute(value, lane)
                                                         : fromActiveLane(w, value, lane));
}

Value swizzledLane(Wave& w, const Instruction& in) {
  const unsigned pattern = in.fields.offset;
  const unsigned mask = pattern & 31;
  const unsigned middle = pattern >> 5 & 31;
  const unsigned top = pattern >> 10 & 31;
  if (pattern >= 0x8000 && pattern < 0xc000) return laneFromTable(w, w.b32(pattern), 2);
  const Value lane = w.lane();
  const Value kept = w.bitAnd(lane, mask);
  if (pattern < 0x8000) return w.bitXor(w.bitOr(kept, middle), top);
  if (pattern < 0xe000) {
    const unsigned rotation = hasBit(top, 0) ? 32 - middle : middle;
    return w.bitOr(kept, w.bitAnd(w.add(lane, rotation), ~mask));
  }
  const Value reversedLane = w.shrU(w.pure(Opcode::BitReverse, {lane}), 27);
  return w.bitOr(kept, w.shrU(reversedLane, std::popcount(mask)));
}

void dsSwizzle(Wave& w, const Instruction& in) {
  const Value lane = inOwnHalf(w, swizzledLane(w, in));
  const Value value = w.read(in.fields.vaddr);
  w.write(kFirstVgpr + in.fields.vdst, fromActiveLane(w, value, lane));
}

template <OperandType Width>
void swap(Wave& w, const Instruction& in) {
  static constexpr VectorRow kMove{"", Width, {Width}, unchanged};
  const VectorFields forth = decodeFields(w, in, kMove);
  const VectorFields back{.sources = {{{forth.destination, forth.destinationHigh}}},
                          .destination = forth.sources[0].code,
                          .destinationHigh = forth.sources[0].high};
  const Value first = computeResult(w, in, kMove, forth);
  const Value second = computeResult(w, in, kMove, back);
  writeResult(w, Width, forth, first);
  writeResult(w, Width, back, second);
}

/// Counts the bits of a word of a lane mask that belong to lanes below this one.
template <unsigned FirstLane>
Value mbcnt(Wave& w, const Operands& v) {
  if (FirstLane >= w.lanes()) return v.b;
  Value below = w.lane();
  if (w.lanes() == 64) below = clampSigned(w, w.sub(below, FirstLane), 0, 32);
  if (w.constantBits(v.a) == UINT32_MAX) return w.add(below, v.b);
  const Value mask = w.truncate(w.sub(w.shl(w.b64(1), below), 1));
  return w.add(countOnes(w, w.bitAnd(v.a, mask)), v.b);
}

}  // namespace

Value laneFromTable(Wave& w, Value table, unsigned entryBits) {
  const Value lane = w.lane();
  const uint64_t inGroup = lowBits(entryBits);
  Value entry = w.shrU(table, w.mul(w.bitAnd(lane, inGroup), entryBits));
  if (entry.type == Type::B64) entry = w.truncate(entry);
  const Value group = w.bitAnd(lane, ~inGroup);
  return w.bitOr(group, w.bitAnd(entry, inGroup));
}

Value isLaneActive(Wave& w, Value lane) { return w.ne(w.permute(toWord(w, w.active()), lane), 0); }

Value fromActiveLane(Wave& w, Value value, Value lane) {
  return w.permute(w.select(w.active(), value, 0), lane);
}

void addLaneAccess(Table& table) {
  table["v_readfirstlane_b32"] = readfirstlane;
  table["v_readlane_b32"] = readlane;
  table["v_writelane_b32"] = writelane;
  table["v_permlane16_b32"] = permlane16<0>;
  table["v_permlanex16_b32"] = permlane16<16>;
  table["v_permlane16_var_b32"] = permlane16<0, false>;
  table["v_permlanex16_var_b32"] = permlane16<16, false>;
  table["ds_bpermute_fi_b32"] = dsPermute<false, true>;
  table["v_permlane64_b32"] = permlane64;
  table["v_swap_b32"] = swap<kU32>;
  table["v_swap_b16"] = swap<kU16>;
  table["ds_permute_b32"] = dsPermute<true>;
  table["ds_bpermute_b32"] = dsPermute<false>;
  table["ds_swizzle_b32"] = dsSwizzle;
  addVectorRow(table, {"v_mbcnt_lo_u32_b32", kU32, {kU32, kU32}, mbcnt<0>});
  addVectorRow(table, {"v_mbcnt_hi_u32_b32", kU32, {kU32, kU32}, mbcnt<32>});
}

}  // namespace lockstep::amdgpu
