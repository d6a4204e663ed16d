// FLAT, GLOBAL, SCRATCH and MUBUF, which differ only in how they find an address.
#include "isa/amdgpu/lift/instructions.h"
#include "isa/amdgpu/lift/memory.h"
#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

using enum ir::AtomicKind;

constexpr std::pair<std::string_view, Transfer> kLoads[] = {
    {"u8", {1}},
    {"i8", {1, true}},
    {"u16", {2}},
    {"i16", {2, true}},
    {"b32", {4}},
    {"b64", {8}},
    {"b96", {12}},
    {"b128", {16}},
    {"d16_u8", {1, false, Half::Low}},
    {"d16_i8", {1, true, Half::Low}},
    {"d16_b16", {2, false, Half::Low}},
    {"d16_hi_u8", {1, false, Half::High}},
    {"d16_hi_i8", {1, true, Half::High}},
    {"d16_hi_b16", {2, false, Half::High}},
};

constexpr std::pair<std::string_view, Transfer> kStores[] = {
    {"b8", {1}},
    {"b16", {2}},
    {"b32", {4}},
    {"b64", {8}},
    {"b96", {12}},
    {"b128", {16}},
    {"d16_hi_b8", {1, false, Half::High}},
    {"d16_hi_b16", {2, false, Half::High}},
};

constexpr std::pair<std::string_view, Update> kAtomics[] = {
    {"swap_b32", {Exchange, Number::U32}},
    {"swap_b64", {Exchange, Number::U64}},
    {"cmpswap_b32", {CompareExchange, Number::U32, true}},
    {"cmpswap_b64", {CompareExchange, Number::U64, true}},
    {"cmpswap_f32", {.number = Number::F32, .hasSecond = true, .combine = swapIfEqualFloat}},
    {"add_u32", {Add, Number::U32}},
    {"add_u64", {Add, Number::U64}},
    {"add_f32", {AddFlushing, Number::F32}},
    {"sub_u32", {.number = Number::U32, .negates = true}},
    {"sub_u64", {.number = Number::U64, .negates = true}},
    {"csub_u32", {.combine = subtractToZero}},
    {"cond_sub_u32", {.combine = subtractIfEnough}},
    {"pk_add_f16", {.combine = addHalves}},
    {"pk_add_bf16", {.combine = addBfloats}},
    {"add_f64", {Add, Number::F64}},
    {"min_f64", {Min, Number::F64}},
    {"max_f64", {Max, Number::F64}},
    {"min_i32", {Min, Number::S32}},
    {"min_u32", {Min, Number::U32}},
    {"min_i64", {Min, Number::S64}},
    {"min_u64", {Min, Number::U64}},
    {"min_f32", {Min, Number::F32}},
    {"max_i32", {Max, Number::S32}},
    {"max_u32", {Max, Number::U32}},
    {"max_i64", {Max, Number::S64}},
    {"max_u64", {Max, Number::U64}},
    {"max_f32", {Max, Number::F32}},
    {"and_b32", {And, Number::U32}},
    {"and_b64", {And, Number::U64}},
    {"or_b32", {Or, Number::U32}},
    {"or_b64", {Or, Number::U64}},
    {"xor_b32", {Xor, Number::U32}},
    {"xor_b64", {Xor, Number::U64}},
    {"inc_u32", {Increment, Number::U32}},
    {"inc_u64", {Increment, Number::U64}},
    {"dec_u32", {Decrement, Number::U32}},
    {"dec_u64", {Decrement, Number::U64}},
};

bool isBuffer(const Instruction& in) { return in.format == Format::Mubuf; }
bool glc(const Instruction& in) { return in.fields.glc != 0; }
unsigned resultCode(const Instruction& in) { return kFirstVgpr + in.fields.vdst; }

std::optional<unsigned> scalarAddressCode(const Instruction& in) {
  return in.fields.sbase == kNull ? std::nullopt : std::optional(in.fields.sbase);
}

Value globalAddress(Wave& w, const Instruction& in) {
  const std::optional<unsigned> base = scalarAddressCode(in);
  if (in.traits.addsLane) {
    const Value start = w.read(base.value_or(kNull), Type::B64);
    return w.add(start, w.zeroExtend(w.shl(w.lane(), 2)));
  }
  if (!base) return w.read(in.fields.vaddr, Type::B64);
  const Value start = w.read(*base, Type::B64);
  return w.add(start, w.zeroExtend(w.read(in.fields.vaddr)));
}

Value scratchAddress(Wave& w, const Instruction& in) {
  const std::optional<unsigned> base = scalarAddressCode(in);
  const bool usesVgpr = in.fields.offen != 0;
  if (!usesVgpr) return w.read(base.value_or(kNull));
  const Value offset = w.read(in.fields.vaddr);
  return base ? w.add(w.read(*base), offset) : offset;
}

/// `offset` is for buffers, whose words are checked one by one.
Place placeOf(Wave& w, const Instruction& in, unsigned offset, unsigned bytes) {
  switch (in.format) {
    case Format::Flat:
      return {ir::Space::Generic,
              plus(w, w.read(in.fields.vaddr, Type::B64), in.fields.signedOffset())};
    case Format::Global:
      return {ir::Space::Global, plus(w, globalAddress(w, in), in.fields.signedOffset())};
    case Format::Scratch:
      return {ir::Space::Local, plus(w, scratchAddress(w, in), in.fields.signedOffset())};
    default:
      if (in.fields.tfe != 0) fail("partially resident buffers (tfe) are not supported");
      if (in.fields.toLds != 0) fail("loads that go straight to LDS are not supported");
      return bufferPlace(w, in, offset, bytes);
  }
}

Transfer pieceOf(const Instruction& in, Transfer whole) {
  if (isBuffer(in)) whole.bytes = std::min<uint8_t>(whole.bytes, 4);
  return whole;
}

void liftLoad(Wave& w, const Instruction& in, Transfer transfer) {
  const Transfer piece = pieceOf(in, transfer);
  std::vector<Value> words;
  for (unsigned offset = 0; offset < transfer.bytes; offset += piece.bytes) {
    Place place = placeOf(w, in, offset, piece.bytes);
    // Volatile and atomic loads bypass the first cache, and nothing else tells them apart.
    if (glc(in)) place.order = ir::Order::Volatile;
    for (const Value word : load(w, place, piece)) words.push_back(word);
  }
  writeLoaded(w, resultCode(in), transfer, words);
}

void liftStore(Wave& w, const Instruction& in, Transfer transfer) {
  const Transfer piece = pieceOf(in, transfer);
  for (unsigned offset = 0; offset < transfer.bytes; offset += piece.bytes) {
    store(w, placeOf(w, in, offset, piece.bytes), piece, in.fields.vdata + offset / 4);
  }
}

void liftAtomic(Wave& w, const Instruction& in, Update operation) {
  // Only RDNA3 flushes whatever the mode.
  if (operation.kind == AddFlushing && in.generation != Generation::Gfx11) operation.kind = Add;
  const unsigned words = ir::bitWidth(ir::typeOf(operation.number)) / 32;
  const Value old =
      update(w, placeOf(w, in, 0, 4 * words), operation, in.fields.vdata, in.fields.vdata + words);
  if (glc(in)) w.write(resultCode(in), old);
}

}  // namespace

void addVectorMemory(Table& table) {
  for (const std::string_view family : {"flat", "global", "scratch", "buffer"}) {
    for (const auto& [name, transfer] : kLoads) {
      table[fmt::format("{}_load_{}", family, name)] = withRow(liftLoad, transfer);
    }
    for (const auto& [name, transfer] : kStores) {
      table[fmt::format("{}_store_{}", family, name)] = withRow(liftStore, transfer);
    }
    for (const auto& [name, operation] : kAtomics) {
      table[fmt::format("{}_atomic_{}", family, name)] = withRow(liftAtomic, operation);
    }
  }
  table["global_load_addtid_b32"] = table["global_load_b32"];
  table["global_store_addtid_b32"] = table["global_store_b32"];
}

}  // namespace lockstep::amdgpu
