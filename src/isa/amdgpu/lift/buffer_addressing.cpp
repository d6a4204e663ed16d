#include "isa/amdgpu/lift/memory.h"

namespace lockstep::amdgpu {
namespace {

struct Position {
  Value index;
  Value offset;
};

Value addsLane(Wave& w, const BufferResource& buffer) {
  return w.ne(field(w, buffer.lastWord, 23, 1), 0);
}

Position positionOf(Wave& w, const Instruction& in, const BufferResource& buffer, unsigned extra) {
  unsigned code = in.fields.vaddr;
  const Value index = in.fields.idxen != 0 ? w.read(code++) : w.b32(0);
  const Value offset = in.fields.offen != 0 ? w.read(code) : w.b32(0);
  const Value lane = w.lane();
  return {w.add(index, w.select(addsLane(w, buffer), lane, 0)),
          plus(w, offset, in.fields.offset + extra)};
}

Value linearOffset(Wave& w, const BufferResource& buffer, Position at) {
  return w.add(w.mul(at.index, buffer.stride), at.offset);
}

/// Records are interleaved in groups of 8 to 64, by elements of 4 or 16 bytes.
Value swizzledOffset(Wave& w, const BufferResource& buffer, Position at) {
  const Value elementShift = w.add(buffer.swizzle, 1);
  const Value groupShift = w.add(field(w, buffer.lastWord, 21, 2), 3);
  const Value zero = w.b32(0);
  const Value inElement = w.bitAnd(at.offset, fieldMask(w, Type::B32, elementShift, zero));
  const Value inGroup = w.bitAnd(at.index, fieldMask(w, Type::B32, groupShift, zero));
  const Value group = w.mul(w.shrU(at.index, groupShift), buffer.stride);
  const Value coarse = w.shl(w.add(group, w.sub(at.offset, inElement)), groupShift);
  return w.add(coarse, w.add(w.shl(inGroup, elementShift), inElement));
}

Value isInRange(Wave& w, const BufferResource& buffer, Position at, Value scalarOffset,
                unsigned bytes) {
  const Value end = w.add(w.zeroExtend(at.offset), bytes);
  const Value hasRecord = w.ltU(at.index, buffer.records);
  const Value structured = w.bitAnd(hasRecord, w.leU(end, w.zeroExtend(buffer.stride)));
  const Value rawEnd = w.add(end, scalarOffset);
  const Value raw = w.leU(rawEnd, w.zeroExtend(buffer.records));
  const Value interleaved = w.ne(w.mul(buffer.swizzle, buffer.stride), 0);
  const std::array checks{structured, hasRecord, w.ne(buffer.records, 0),
                          w.select(interleaved, structured, raw)};
  const Value selector = field(w, buffer.lastWord, 28, 2);
  Value inRange = checks[0];
  for (unsigned index = 1; index < checks.size(); ++index) {
    inRange = w.select(w.eq(selector, index), checks[index], inRange);
  }
  const Value hasFormat = w.ne(field(w, buffer.lastWord, 12, 6), 0);
  return w.bitAnd(inRange, w.bitOr(hasFormat, addsLane(w, buffer)));
}

/// gfx9 goes by the instruction, and leaves the scalar offset out.
Value isInOlderRange(Wave& w, const Instruction& in, const BufferResource& buffer, Position at) {
  const Value hasBytes = w.ltU(at.offset, buffer.records);
  if (in.fields.idxen == 0) return w.bitOr(hasBytes, addsLane(w, buffer));
  const Value hasRecord = w.ltU(at.index, buffer.records);
  return w.select(w.eq(buffer.stride, 0), hasBytes, hasRecord);
}

Value baseOf(Wave& w, unsigned code) { return field(w, w.read(code, Type::B64), 0, 48); }

}  // namespace

BufferResource::BufferResource(Wave& w, unsigned code)
    : base(baseOf(w, code)),
      stride(field(w, w.read(code + 1), 16, 14)),
      swizzle(w.generation() == Generation::Gfx9 ? w.shrU(w.read(code + 1), 31)
                                                 : field(w, w.read(code + 1), 30, 2)),
      records(w.read(code + 2)),
      lastWord(w.read(code + 3)) {}

Place bufferPlace(Wave& w, const Instruction& in, unsigned offset, unsigned bytes) {
  const BufferResource buffer(w, in.fields.sbase);
  const Position at = positionOf(w, in, buffer, offset);
  const Value scalarOffset = w.zeroExtend(w.read(in.fields.soffset));
  const Value linear = linearOffset(w, buffer, at);
  const Value swizzled = swizzledOffset(w, buffer, at);
  const Value inBuffer = w.zeroExtend(w.select(w.eq(buffer.swizzle, 0), linear, swizzled));
  return {ir::Space::Global, w.add(w.add(buffer.base, scalarOffset), inBuffer),
          in.generation == Generation::Gfx9 ? isInOlderRange(w, in, buffer, at)
                                            : isInRange(w, buffer, at, scalarOffset, bytes)};
}

}  // namespace lockstep::amdgpu
