// DS instructions, on LDS or, with the GDS bit, on the module's GDS segment.
#include <fmt/core.h>

#include "isa/amdgpu/lift/instructions.h"
#include "isa/amdgpu/lift/memory.h"

namespace lockstep::amdgpu {
namespace {

using enum ir::AtomicKind;

constexpr std::pair<const char*, Transfer> kLoads[] = {
    {"ds_load_u8", {1}},
    {"ds_load_i8", {1, true}},
    {"ds_load_u16", {2}},
    {"ds_load_i16", {2, true}},
    {"ds_load_b32", {4}},
    {"ds_load_b64", {8}},
    {"ds_load_b96", {12}},
    {"ds_load_b128", {16}},
    {"ds_load_u8_d16", {1, false, Half::Low}},
    {"ds_load_i8_d16", {1, true, Half::Low}},
    {"ds_load_u16_d16", {2, false, Half::Low}},
    {"ds_load_u8_d16_hi", {1, false, Half::High}},
    {"ds_load_i8_d16_hi", {1, true, Half::High}},
    {"ds_load_u16_d16_hi", {2, false, Half::High}},
    {"ds_load_addtid_b32", {4}},
};

constexpr std::pair<const char*, Transfer> kStores[] = {
    {"ds_store_b8", {1}},
    {"ds_store_b16", {2}},
    {"ds_store_b32", {4}},
    {"ds_store_b64", {8}},
    {"ds_store_b96", {12}},
    {"ds_store_b128", {16}},
    {"ds_store_b8_d16_hi", {1, false, Half::High}},
    {"ds_store_b16_d16_hi", {2, false, Half::High}},
    {"ds_store_addtid_b32", {4}},
};

Value rsub(Wave& w, Value old, Value value, Value) { return w.sub(value, old); }

Value mskor(Wave& w, Value old, Value mask, Value value) {
  return w.bitOr(w.bitAnd(old, w.bitNot(mask)), value);
}

Value wrap(Wave& w, Value old, Value step, Value refill) {
  const Value lowered = w.sub(old, step);
  const Value raised = w.add(old, refill);
  return w.select(w.ltU(old, step), raised, lowered);
}

/// Each word whose top bit is set is stored, without that bit.
Value condxchg32(Wave& w, Value old, Value value, Value) {
  constexpr uint64_t kFlags = 0x8000000080000000;
  const Value chosen = w.mul(w.shrU(w.bitAnd(value, kFlags), 31), UINT32_MAX);
  return mskor(w, old, chosen, w.bitAnd(w.bitAnd(value, ~kFlags), chosen));
}

/// Each gives ds_NAME_TYPE and ds_NAME_rtn_TYPE.
struct AtomicRow {
  std::string_view name;
  std::string_view type;
  Update operation;
};

constexpr AtomicRow kAtomics[] = {
    {"add", "u32", {Add, Number::U32}},
    {"add", "u64", {Add, Number::U64}},
    {"add", "f32", {Add, Number::F32}},
    {"add", "f64", {Add, Number::F64}},
    {"pk_add", "f16", {.combine = addHalves}},
    {"pk_add", "bf16", {.combine = addBfloats}},
    {"csub", "u32", {.combine = subtractToZero}},
    {"cond_sub", "u32", {.combine = subtractIfEnough}},
    {"sub", "u32", {.number = Number::U32, .negates = true}},
    {"sub", "u64", {.number = Number::U64, .negates = true}},
    {"rsub", "u32", {.number = Number::U32, .combine = rsub}},
    {"rsub", "u64", {.number = Number::U64, .combine = rsub}},
    {"inc", "u32", {Increment, Number::U32}},
    {"inc", "u64", {Increment, Number::U64}},
    {"dec", "u32", {Decrement, Number::U32}},
    {"dec", "u64", {Decrement, Number::U64}},
    {"min", "i32", {Min, Number::S32}},
    {"min", "u32", {Min, Number::U32}},
    {"min", "f32", {Min, Number::F32}},
    {"min", "i64", {Min, Number::S64}},
    {"min", "u64", {Min, Number::U64}},
    {"min", "f64", {Min, Number::F64}},
    {"max", "i32", {Max, Number::S32}},
    {"max", "u32", {Max, Number::U32}},
    {"max", "f32", {Max, Number::F32}},
    {"max", "i64", {Max, Number::S64}},
    {"max", "u64", {Max, Number::U64}},
    {"max", "f64", {Max, Number::F64}},
    {"and", "b32", {And, Number::U32}},
    {"and", "b64", {And, Number::U64}},
    {"or", "b32", {Or, Number::U32}},
    {"or", "b64", {Or, Number::U64}},
    {"xor", "b32", {Xor, Number::U32}},
    {"xor", "b64", {Xor, Number::U64}},
    {"mskor", "b32", {.number = Number::U32, .hasSecond = true, .combine = mskor}},
    {"mskor", "b64", {.number = Number::U64, .hasSecond = true, .combine = mskor}},
    {"storexchg", "b32", {Exchange, Number::U32}},
    {"storexchg", "b64", {Exchange, Number::U64}},
    {"cmpstore", "b32", {CompareExchange, Number::U32, true}},
    {"cmpstore", "b64", {CompareExchange, Number::U64, true}},
    {"cmpstore", "f32", {.number = Number::F32, .hasSecond = true, .combine = swapIfEqualFloat}},
    {"cmpstore", "f64", {.number = Number::F64, .hasSecond = true, .combine = swapIfEqualFloat}},
    {"wrap", "b32", {.number = Number::U32, .hasSecond = true, .combine = wrap}},
    {"condxchg32", "b64", {.number = Number::U64, .combine = condxchg32}},
};

bool isGds(const Instruction& in) { return in.fields.gds != 0; }
unsigned dataCode(const Instruction& in, unsigned index) {
  return index == 0 ? in.fields.vdata : in.fields.vdata1;
}
unsigned resultCode(const Instruction& in) { return kFirstVgpr + in.fields.vdst; }

/// For GDS, M0 holds the base of the wave's part, and its size.
Place placeAt(Wave& w, const Instruction& in, Value address, unsigned bytes) {
  if (!isGds(in)) return {ir::Space::Shared, address};
  const Value m0 = w.read(kM0);
  const Value base = field(w, m0, 16, 16);
  const Value room = w.sub(w.b32(kGdsBytes), base);
  const Value size = w.binary(Opcode::MinS, field(w, m0, 0, 16), room);
  const Value end = w.add(w.zeroExtend(address), bytes);
  const Value inRange = w.leS(end, w.signExtend(size));
  const Value offset = w.zeroExtend(w.add(base, address));
  return {ir::Space::Global, w.add(w.segmentAddress(kGdsSegment), offset), inRange};
}

Value baseAddress(Wave& w, const Instruction& in) {
  if (!in.traits.addsLane) return w.read(in.fields.vaddr);
  const Value start = field(w, w.read(kM0), 0, 16);
  return w.add(start, w.shl(w.lane(), 2));
}

Place placeOf(Wave& w, const Instruction& in, unsigned bytes) {
  return placeAt(w, in, plus(w, baseAddress(w, in), in.fields.offset), bytes);
}

void liftLoad(Wave& w, const Instruction& in, Transfer transfer) {
  writeLoaded(w, resultCode(in), transfer, load(w, placeOf(w, in, transfer.bytes), transfer));
}

void liftStore(Wave& w, const Instruction& in, Transfer transfer) {
  store(w, placeOf(w, in, transfer.bytes), transfer, dataCode(in, 0));
}

void liftAtomic(Wave& w, const Instruction& in, const Update& operation, bool returns) {
  const Place place = placeOf(w, in, ir::bitWidth(ir::typeOf(operation.number)) / 8);
  const Value old = update(w, place, operation, dataCode(in, 0), dataCode(in, 1));
  if (returns) w.write(resultCode(in), old);
}

/// The shape of an instruction with two addresses, whose offsets count in `stride` elements.
struct Double {
  uint8_t bytes;
  unsigned stride;

  Place place(Wave& w, const Instruction& in, unsigned index) const {
    const unsigned offset = index == 0 ? in.fields.offset0 : in.fields.offset1;
    return placeAt(w, in, plus(w, baseAddress(w, in), offset * stride * bytes), bytes);
  }
};

void loadDouble(Wave& w, const Instruction& in, Double shape) {
  std::vector<Value> words = load(w, shape.place(w, in, 0), {shape.bytes});
  for (const Value word : load(w, shape.place(w, in, 1), {shape.bytes})) words.push_back(word);
  writeLoaded(w, resultCode(in), {}, words);
}

void storeDouble(Wave& w, const Instruction& in, Double shape) {
  for (const unsigned index : {0, 1}) {
    store(w, shape.place(w, in, index), {shape.bytes}, dataCode(in, index));
  }
}

void exchangeDouble(Wave& w, const Instruction& in, Double shape) {
  const Update exchange{Exchange, shape.bytes == 8 ? Number::U64 : Number::U32};
  const Value first = update(w, shape.place(w, in, 0), exchange, dataCode(in, 0), kNull);
  const Value second = update(w, shape.place(w, in, 1), exchange, dataCode(in, 1), kNull);
  w.write(resultCode(in), first);
  w.write(resultCode(in) + shape.bytes / 4, second);
}

/// The first active lane adds the number of active lanes to a counter, and all get its old value.
template <int Direction>
void count(Wave& w, const Instruction& in) {
  const Value start = isGds(in) ? w.b32(0) : field(w, w.read(kM0), 0, 16);
  Place place = placeAt(w, in, plus(w, start, in.fields.offset), 4);
  const Value exec = w.readMask(kExec);
  const Value leader = firstOneFromBottom(w, exec);
  const Value leads = w.eq(w.lane(), leader);
  place.inRange = place.inRange ? w.bitAnd(*place.inRange, leads) : leads;
  w.write(resultCode(in), w.mul(countOnes(w, exec), Direction));
  w.write(resultCode(in), w.permute(update(w, place, {}, resultCode(in), kNull), leader));
}

}  // namespace

void addDataShare(Table& table) {
  for (const auto& [name, transfer] : kLoads) table[name] = withRow(liftLoad, transfer);
  for (const auto& [name, transfer] : kStores) table[name] = withRow(liftStore, transfer);
  for (const auto& [name, type, operation] : kAtomics) {
    table[fmt::format("ds_{}_{}", name, type)] = withRow(liftAtomic, operation, false);
    table[fmt::format("ds_{}_rtn_{}", name, type)] = withRow(liftAtomic, operation, true);
  }
  for (const Double shape : {Double{4, 1}, Double{4, 64}, Double{8, 1}, Double{8, 64}}) {
    const std::string_view form = shape.stride == 1 ? "2addr" : "2addr_stride64";
    const unsigned bits = 8 * shape.bytes;
    table[fmt::format("ds_load_{}_b{}", form, bits)] = withRow(loadDouble, shape);
    table[fmt::format("ds_store_{}_b{}", form, bits)] = withRow(storeDouble, shape);
    table[fmt::format("ds_storexchg_{}_rtn_b{}", form, bits)] = withRow(exchangeDouble, shape);
  }
  table["ds_append"] = count<1>;
  table["ds_consume"] = count<-1>;
}

}  // namespace lockstep::amdgpu
