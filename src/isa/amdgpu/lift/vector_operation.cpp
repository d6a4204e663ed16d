#include "isa/amdgpu/lift/vector_operation.h"

#include <algorithm>
#include <utility>

#include "isa/amdgpu/lift/floats.h"
#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

Part partOf(unsigned selector, bool extendsSign) {
  constexpr unsigned kFirstHalf = 4, kWord = 6;
  if (selector >= kWord) return {};
  return selector < kFirstHalf ? Part{8 * selector, 8, extendsSign}
                               : Part{16 * (selector - kFirstHalf), 16, extendsSign};
}

void decodeSdwa(const Instruction& in, VectorFields& fields) {
  const Fields& own = in.fields;
  fields.sourceParts = {partOf(own.select0, hasBit(own.signExtend, 0)),
                        partOf(own.select1, hasBit(own.signExtend, 1))};
  if (in.format == Format::Vopc) {
    fields.maskDestination = own.vdst;
    return;
  }
  fields.destinationPart = partOf(own.selectDestination, own.unusedBits == 1);
  fields.destinationPart->keepsRest = own.unusedBits == 2;
  fields.clamp = own.clamp != 0;
  fields.outputScale = own.omod;
}

/// The whole word of a result that has only a part of its register.
Value placed(Wave& w, const VectorFields& fields, OperandType type, Value result) {
  const auto [offset, width, extendsSign, keepsRest] = *fields.destinationPart;
  if (type.bits == 16 && width == 32) return field(w, result, 0, 16);
  if (width == 32) return result;
  const Value moved = w.shl(field(w, result, 0, width, extendsSign), offset);
  if (!keepsRest) return moved;
  return w.bitOr(moved, w.bitAnd(w.read(fields.destination), ~(((1U << width) - 1) << offset)));
}

VectorFields decodeShort(const Instruction& in, const VectorRow& row) {
  const bool namesHalves = in.generation >= Generation::Gfx11;
  VectorFields fields{.destination = kFirstVgpr + in.fields.vdst};
  for (unsigned index = 0; index < 2; ++index) {
    VectorSource& source = fields.sources[index];
    source = sourceOf(in, index);
    if (namesHalves && row.sources[index].bits == 16) splitHalf(source.code, source.high);
  }
  if (namesHalves && row.result.bits == 16) splitHalf(fields.destination, fields.destinationHigh);
  if (in.fields.isSdwa) decodeSdwa(in, fields);
  return fields;
}

VectorFields decodeLong(const Instruction& in, const VectorRow& row) {
  // VOP3SD keeps its scalar destination where VOP3 has ABS and OPSEL.
  const bool hasCarry = row.form == Form::CarryOut;
  VectorFields fields{
      .destination = kFirstVgpr + in.fields.vdst,
      .destinationHigh = hasBit(in.fields.opsel, 3),
      .maskDestination = hasCarry ? in.fields.sdst : in.fields.vdst,
      .clamp = in.fields.clamp != 0,
      .outputScale = in.fields.omod,
  };
  for (unsigned index = 0; index < 3; ++index) {
    fields.sources[index] = sourceOf(in, index);
    if (hasCarry) fields.sources[index].absolute = false;
  }
  return fields;
}

Value applySigns(Wave& w, const VectorSource& source, OperandType type, Value value) {
  const bool isHalf = type.bits == 16;
  if (source.absolute) value = isHalf ? w.bitAnd(value, 0x7fff) : magnitude(w, value);
  if (source.negate) value = isHalf ? w.bitXor(value, 0x8000) : w.pure(Opcode::FNeg, {value});
  return value;
}

Value readSource(Wave& w, const Instruction& in, const VectorFields& fields, unsigned index,
                 OperandType type) {
  const VectorSource& source = fields.sources[index];
  if (type == kNone) return {};
  if (type == kMask) return w.laneBit(w.readMask(source.code));
  Value value = rawSource(w, in, fields, index, type);
  if (type.bits == 16) value = field(w, value, source.high ? 16 : 0, 16, type == kI16);
  if (type.kind == OperandType::Float) value = flushInput(w, type, value);
  value = applySigns(w, source, type, value);
  return type == kF16 ? w.convert(value, Number::F16, Number::F32) : value;
}

auto allRows() {
  return std::array{floatRows(),    integerRows(), conversionRows(),
                    divisionRows(), pixelRows(),   byteFloatRows()};
}

}  // namespace

VectorSource sourceOf(const Instruction& in, unsigned index) {
  const Fields& fields = in.fields;
  return {fields.source(index), hasBit(fields.opsel, index), hasBit(fields.neg, index),
          hasBit(fields.abs, index)};
}

void splitHalf(unsigned& code, bool& high) {
  constexpr unsigned kHighHalf = 128;
  if (code < kFirstVgpr) return;
  high = (code & kHighHalf) != 0;
  code &= ~kHighHalf;
}

void applyForm(Form form, VectorFields& fields) {
  auto& sources = fields.sources;
  if (form == Form::Accumulate) sources[2] = {fields.destination, fields.destinationHigh};
  if (form == Form::MultiplyLiteral) sources[2] = std::exchange(sources[1], {kLiteral});
  if (form == Form::AddLiteral) sources[2] = {kLiteral};
  if (form == Form::WriteExec) fields.maskDestination = kExec;
}

VectorFields decodeWithoutDpp(const Instruction& in, const VectorRow& row) {
  VectorFields fields = in.format == Format::Vop3 ? decodeLong(in, row) : decodeShort(in, row);
  if (in.clearsOtherHalf && row.result.bits == 16 && !fields.destinationHigh &&
      !fields.destinationPart)
    fields.destinationPart.emplace();
  if (in.generation == Generation::Gfx9 && row.form == Form::WriteExec)
    fields.otherMaskDestination = fields.maskDestination;
  applyForm(row.form, fields);
  return fields;
}

VectorFields decodeFields(Wave& w, const Instruction& in, const VectorRow& row) {
  VectorFields fields = decodeWithoutDpp(in, row);
  decodeDpp(w, in, row.sources[0], fields);
  return fields;
}

Value rawSource(Wave& w, const Instruction& in, const VectorFields& fields, unsigned index,
                OperandType type) {
  if (index == 0 && fields.permuted) return *fields.permuted;
  const Value whole = w.source(in, fields.sources[index].code, type);
  const Part part = index < fields.sourceParts.size() ? fields.sourceParts[index] : Part();
  return part.width == 32 || whole.type != Type::B32
             ? whole
             : field(w, whole, part.offset, part.width, part.extendsSign);
}

Value computeResult(Wave& w, const Instruction& in, const VectorRow& row,
                    const VectorFields& fields) {
  const auto source = [&](unsigned index) {
    return readSource(w, in, fields, index, row.sources[index]);
  };
  const Value result = row.compute(w, {source(0), source(1), source(2), row, fields});
  if (row.result.kind == OperandType::Float || row.result.kind == OperandType::FloatBits) {
    return finishFloat(w, row.result, result, fields.clamp, fields.outputScale);
  }
  if (fields.clamp && row.result == kI16) return clampSigned(w, result, INT16_MIN, INT16_MAX);
  if (fields.clamp && row.result == kU16) return w.binary(Opcode::MinU, result, UINT16_MAX);
  return result;
}

void writeResult(Wave& w, OperandType type, const VectorFields& fields, Value result) {
  if (type == kMask) {
    if (fields.enabled) result = w.bitAnd(result, *fields.enabled);
    w.writeMask(fields.otherMaskDestination, result);
    return w.writeMask(fields.maskDestination, result);
  }
  const bool isHalf = type.bits == 16 && !fields.destinationPart;
  const Half half = !isHalf ? Half::Both : fields.destinationHigh ? Half::High : Half::Low;
  if (fields.destinationPart && result.type == Type::B32) result = placed(w, fields, type, result);
  if (fields.enabled) {
    const Value old = w.read(fields.destination, result.type);
    result = w.select(*fields.enabled, result, half == Half::High ? w.shrU(old, 16) : old);
  }
  w.writeHalf(fields.destination, half, result);
}

void liftVector(Wave& w, const Instruction& in, const VectorRow& row) {
  const VectorFields fields = decodeFields(w, in, row);
  if (row.isRare == nullptr) {
    return writeResult(w, row.result, fields, computeResult(w, in, row, fields));
  }
  const Value rareLanes =
      w.ballot(computeResult(w, in, {"", kMask, row.sources, row.isRare}, fields));
  const ir::BlockId usual = w.newBlock();
  const ir::BlockId rare = w.newBlock();
  const ir::BlockId after = w.newBlock();
  w.branchToShortcut(w.eq(w.bitAnd(rareLanes, w.readMask(kExec)), 0), usual, rare);
  for (const ir::BlockId block : {usual, rare}) {
    w.moveTo(block);
    liftVector(w, in,
               {"", row.result, row.sources, block == usual ? row.usually : row.compute, row.form});
    w.jump(after);
  }
  w.moveTo(after);
}

void addVectorRow(Table& table, const VectorRow& row) {
  table[std::string(row.name)] = withRow(liftVector, row);
}

const VectorRow& vectorRow(std::string_view name) {
  for (const auto rows : allRows()) {
    const auto row = std::ranges::find(rows, name, &VectorRow::name);
    if (row != rows.end()) return *row;
  }
  fail("{} is unknown", name);
}

void addVectorAlu(Table& table) {
  for (const auto rows : allRows()) {
    for (const VectorRow& row : rows) addVectorRow(table, row);
  }
  addComparisons(table);
}

}  // namespace lockstep::amdgpu
