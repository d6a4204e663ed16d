// Data-parallel primitives: an extra word that makes the first source come from another lane.
#include "isa/amdgpu/lift/lanes.h"
#include "isa/amdgpu/lift/vector_operation.h"
#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

struct Route {
  Value lane;
  std::optional<Value> inRange = {};
};

/// Those that cross rows, which only gfx9 has.
std::optional<Route> routeAcrossRows(Wave& w, unsigned control) {
  const Value lane = w.lane();
  switch (control) {
    case 0x130:  // wave_shl
      return Route{w.add(lane, 1), w.ltU(lane, 63)};
    case 0x134:  // wave_rol
      return Route{w.bitAnd(w.add(lane, 1), 63)};
    case 0x138:  // wave_shr
      return Route{w.sub(lane, 1), w.ne(lane, 0)};
    case 0x13c:  // wave_ror
      return Route{w.bitAnd(w.sub(lane, 1), 63)};
    case 0x142:  // row_bcast:15
      return Route{w.sub(w.bitAnd(lane, ~15U), 1), w.leU(w.b32(16), lane)};
    case 0x143:  // row_bcast:31
      return Route{w.b32(31), w.leU(w.b32(32), lane)};
    default:
      return std::nullopt;
  }
}

Route routeOf(Wave& w, unsigned control) {
  if (w.generation() == Generation::Gfx9) {
    if (const std::optional<Route> route = routeAcrossRows(w, control)) return *route;
  }
  const Value lane = w.lane();
  if (control <= 0xff) return {laneFromTable(w, w.b32(control), 2)};
  const unsigned count = control & 15;
  const auto column = [&] { return w.bitAnd(lane, 15); };
  const auto inRow = [&](Value place) {
    return w.bitOr(w.bitAnd(lane, ~15U), w.bitAnd(place, 15));
  };
  switch (control & ~15U) {
    case 0x100:  // row_shl
      return {w.add(lane, count), w.ltU(column(), 16 - count)};
    case 0x110:  // row_shr
      return {w.sub(lane, count), w.leU(w.b32(count), column())};
    case 0x120:  // row_ror
      return {inRow(w.sub(lane, count))};
    case 0x140:  // row_mirror, row_half_mirror
      if (count > 1) break;
      return {w.bitXor(lane, count == 0 ? 15 : 7)};
    case 0x150:  // row_share
      return {inRow(w.b32(count))};
    case 0x160:  // row_xmask
      return {w.bitXor(lane, count)};
    default:
      break;
  }
  fail("this chip has no DPP control {:#x}", control);
}

std::optional<Value> both(Wave& w, std::optional<Value> a, std::optional<Value> b) {
  return a && b ? w.bitAnd(*a, *b) : a ? a : b;
}

std::optional<Value> unmaskedLanes(Wave& w, unsigned rows, unsigned banks) {
  if (rows == 15 && banks == 15) return std::nullopt;
  uint64_t mask = 0;
  for (unsigned lane = 0; lane < 64; ++lane) {
    mask |= uint64_t{rows >> lane / 16 & banks >> lane / 4 % 4 & 1} << lane;
  }
  return w.laneBit(w.constant(w.maskType(), mask));
}

}  // namespace

void decodeDpp(Wave& w, const Instruction& in, OperandType type, VectorFields& fields) {
  const Fields& own = in.fields;
  if (own.dpp == Dpp::None) return;
  VectorSource& source = fields.sources[0];
  source.code = own.dppSource;
  if (in.generation >= Generation::Gfx11 && in.format < Format::Vop3 && type.bits == 16)
    splitHalf(source.code, source.high);
  const Value value = w.read(source.code, type.type());

  if (own.dpp != Dpp::Sixteen) {
    const Value lane = laneFromTable(w, w.b32(own.dppControl), 3);
    fields.permuted =
        own.dpp == Dpp::Eight ? fromActiveLane(w, value, lane) : w.permute(value, lane);
    return;
  }
  const auto [lane, inRange] = routeOf(w, own.dppControl);
  const bool fetchInactive = own.fetchInactive != 0;
  const bool zeroIfInvalid = own.boundControl != 0;
  const std::optional<Value> valid =
      fetchInactive ? inRange : both(w, inRange, isLaneActive(w, lane));
  if (value.type == Type::B64) {
    const Value low = w.permute(w.truncate(value), lane);
    fields.permuted = w.join(low, w.permute(w.highHalf(value), lane));
  } else {
    fields.permuted = w.permute(value, lane);
  }
  fields.enabled = unmaskedLanes(w, own.rowMask, own.bankMask);
  if (valid && zeroIfInvalid) fields.permuted = w.select(*valid, *fields.permuted, 0);
  if (!zeroIfInvalid) fields.enabled = both(w, fields.enabled, valid);
}

}  // namespace lockstep::amdgpu
