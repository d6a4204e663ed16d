// Moves whose register number has M0 added. Each becomes a choice among the registers that it can
// reach. Out of range, a source is register 0 and a destination is not written.
#include "isa/amdgpu/lift/vector_operation.h"
#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

enum class Indexed : uint8_t { Source, Destination, Both, Separately };

struct Indices {
  Value source;
  Value destination;
};

Indices indicesOf(Wave& w, Indexed which, Type type) {
  const Value m0 = w.read(kM0);
  if (which == Indexed::Separately) return {field(w, m0, 0, 10), field(w, m0, 16, 10)};
  const Value index = type == Type::B64 ? w.bitAnd(m0, ~1U) : m0;
  return {index, index};
}

unsigned endOfFile(const Wave& w, unsigned base) {
  return base >= kFirstVgpr ? kFirstVgpr + w.vgprCount() : kFirstTrapTemporary;
}

Value readIndexed(Wave& w, unsigned base, Value index, Type type = Type::B32) {
  Value value = w.read(base >= kFirstVgpr ? kFirstVgpr : 0, type);
  for (unsigned code = base; code < endOfFile(w, base); code += ir::bitWidth(type) / 32) {
    const Value chosen = w.eq(index, code - base);
    value = w.select(chosen, w.read(code, type), value);
  }
  return value;
}

void writeIndexed(Wave& w, unsigned base, Value index, Value value, std::optional<Value> enabled) {
  for (unsigned code = base; code < endOfFile(w, base); code += ir::bitWidth(value.type) / 32) {
    Value chosen = w.eq(index, code - base);
    if (enabled) chosen = w.bitAnd(chosen, *enabled);
    w.write(code, w.select(chosen, value, w.read(code, value.type)));
  }
}

template <Indexed Which, OperandType Width>
void scalarMove(Wave& w, const Instruction& in) {
  const Indices indices = indicesOf(w, Which, Width.type());
  if (Which == Indexed::Destination) {
    return writeIndexed(w, in.fields.sdst, indices.destination,
                        w.source(in, in.fields.ssrc0, Width), {});
  }
  const Value value = readIndexed(w, in.fields.ssrc0, indices.source, Width.type());
  if (Which == Indexed::Source) return w.write(in.fields.sdst, value);
  writeIndexed(w, in.fields.sdst, indices.destination, value, {});
}

constexpr VectorRow kMove{"", kU32, {kU32}, unchanged};

template <Indexed Which>
void vectorMove(Wave& w, const Instruction& in) {
  const Indices indices = indicesOf(w, Which, Type::B32);
  VectorFields fields = decodeFields(w, in, kMove);
  if (Which != Indexed::Destination) {
    if (fields.permuted) fail("DPP is not supported on an indexed source");
    fields.permuted = readIndexed(w, fields.sources[0].code, indices.source);
  }
  const Value value = computeResult(w, in, kMove, fields);
  if (Which == Indexed::Source) return w.write(fields.destination, value);
  writeIndexed(w, fields.destination, indices.destination, value, fields.enabled);
}

void swaprel(Wave& w, const Instruction& in) {
  const Indices indices = indicesOf(w, Indexed::Separately, Type::B32);
  const VectorFields fields = decodeFields(w, in, kMove);
  const unsigned source = fields.sources[0].code;
  const auto inRange = [&](unsigned base, Value index) {
    return w.ltU(w.add(index, base), endOfFile(w, base));
  };
  const Value sourceInRange = inRange(source, indices.source);
  const Value enabled = w.bitAnd(sourceInRange, inRange(fields.destination, indices.destination));
  const Value first = readIndexed(w, source, indices.source);
  const Value second = readIndexed(w, fields.destination, indices.destination);
  writeIndexed(w, fields.destination, indices.destination, first, enabled);
  writeIndexed(w, source, indices.source, second, enabled);
}

void setIndex(Wave& w, const Instruction& in) {
  const Value kept = w.bitAnd(w.read(kM0), ~0xffU);
  w.write(kM0, w.bitOr(kept, field(w, w.source(in, in.fields.ssrc0, kU32), 0, 8)));
}

void chooseOperands(Wave& w, unsigned operands) {
  w.write(kM0, w.bitOr(w.bitAnd(w.read(kM0), ~0xf000U), (operands & 15) << 12));
  w.setMode(15U << kIndexedOperands, w.b32(operands << kIndexedOperands));
}

void startIndexing(Wave& w, const Instruction& in) {
  setIndex(w, in);
  chooseOperands(w, in.fields.ssrc1);
  w.setMode(1U << kIndexesVgprs, w.b32(UINT32_MAX));
}

}  // namespace

void liftWithIndexedVgprs(Wave& w, const Instruction& in) {
  if (!in.is(Role::VectorMove) || in.fields.dpp != Dpp::None || in.fields.isSdwa)
    fail("only v_mov_b32 is supported while VGPRs are indexed");
  const unsigned operands = w.knownMode().bits >> kIndexedOperands;
  const Value index = field(w, w.read(kM0), 0, 8);
  const unsigned source = in.fields.src0, destination = kFirstVgpr + in.fields.vdst;
  const Value value = hasBit(operands, 0) && source >= kFirstVgpr ? readIndexed(w, source, index)
                                                                  : w.source(in, source, kU32);
  hasBit(operands, 3) ? writeIndexed(w, destination, index, value, {})
                      : w.write(destination, value);
}

void addRelativeMoves(Table& table) {
  table["s_movrels_b32"] = scalarMove<Indexed::Source, kU32>;
  table["s_movrels_b64"] = scalarMove<Indexed::Source, kU64>;
  table["s_movreld_b32"] = scalarMove<Indexed::Destination, kU32>;
  table["s_movreld_b64"] = scalarMove<Indexed::Destination, kU64>;
  table["s_movrelsd_2_b32"] = scalarMove<Indexed::Separately, kU32>;
  table["v_movrels_b32"] = vectorMove<Indexed::Source>;
  table["v_movreld_b32"] = vectorMove<Indexed::Destination>;
  table["v_movrelsd_b32"] = vectorMove<Indexed::Both>;
  table["v_movrelsd_2_b32"] = vectorMove<Indexed::Separately>;
  table["v_swaprel_b32"] = swaprel;
  table["s_set_gpr_idx_on"] = startIndexing;
  table["s_set_gpr_idx_idx"] = setIndex;
  table["s_set_gpr_idx_mode"] = [](Wave& w, const Instruction& in) {
    chooseOperands(w, in.fields.simm16);
  };
  table["s_set_gpr_idx_off"] = [](Wave& w, const Instruction&) {
    w.setMode(~0U << kIndexesVgprs, w.b32(0));
  };
}

}  // namespace lockstep::amdgpu
