// SMEM. The low two bits of an address are ignored.
#include <fmt/core.h>

#include "isa/amdgpu/lift/instructions.h"
#include "isa/amdgpu/lift/memory.h"

namespace lockstep::amdgpu {
namespace {

constexpr uint64_t kWordAligned = ~uint64_t{3};

Value plusOffsets(Wave& w, const Instruction& in, Value base, uint64_t aligned = kWordAligned) {
  if (const unsigned code = in.fields.soffset; code != kNull) {
    base = w.add(base, w.zeroExtend(w.read(code)));
  }
  return w.bitAnd(plus(w, base, in.fields.signedOffset()), aligned);
}

std::vector<Value> loadWords(Wave& w, const Instruction& in, Value address, uint8_t count) {
  const bool glc = in.fields.glc != 0;
  return w.load(
      {.count = count, .perWave = true, .order = glc ? ir::Order::Volatile : ir::Order::Plain},
      address);
}

void loadGlobal(Wave& w, const Instruction& in, uint8_t count) {
  const Value address = plusOffsets(w, in, w.read(in.fields.sbase, Type::B64));
  writeLoaded(w, in.fields.sdst, {}, loadWords(w, in, address, count));
}

std::vector<Value> wordsOfBuffer(Wave& w, const Instruction& in, uint8_t count) {
  const BufferResource buffer(w, in.fields.sbase);
  const Value stride = w.zeroExtend(w.binary(Opcode::MaxU, buffer.stride, 1));
  const Value size = w.mul(stride, w.zeroExtend(buffer.records));
  const Value base = w.bitAnd(buffer.base, kWordAligned);
  const Value start = plusOffsets(w, in, w.b64(0));
  // A word that is out of range is read from a place that always exists, and dropped.
  const Value harmless = w.special(ir::Special::ArgumentAddress);
  std::vector<Value> words;
  for (unsigned index = 0; index < count; ++index) {
    const Value offset = plus(w, start, 4 * index);
    const Value inRange = w.ltU(offset, size);
    const Value address = w.select(inRange, w.add(base, offset), harmless);
    words.push_back(w.select(inRange, loadWords(w, in, address, 1)[0], 0));
  }
  return words;
}

void loadBuffer(Wave& w, const Instruction& in, uint8_t count) {
  writeLoaded(w, in.fields.sdst, {}, wordsOfBuffer(w, in, count));
}

void loadNarrow(Wave& w, const Instruction& in, uint8_t bytes, bool isSigned) {
  const Value address = plusOffsets(w, in, w.read(in.fields.sbase, Type::B64), -uint64_t{bytes});
  w.write(in.fields.sdst,
          w.load({.elementBytes = bytes, .signExtend = isSigned, .perWave = true}, address).at(0));
}

void loadNarrowFromBuffer(Wave& w, const Instruction& in, uint8_t bytes, bool isSigned) {
  const Value word = wordsOfBuffer(w, in, 1).at(0);
  const Value offset = w.shl(w.truncate(plusOffsets(w, in, w.b64(0), -uint64_t{bytes})), 3);
  w.write(in.fields.sdst, field(w, w.shrU(word, offset), 0, 8 * bytes, isSigned));
}

}  // namespace

void addScalarMemory(Table& table) {
  for (const uint8_t count : {1, 2, 3, 4, 8, 16}) {
    table[fmt::format("s_load_b{}", 32 * count)] = withRow(loadGlobal, count);
    table[fmt::format("s_buffer_load_b{}", 32 * count)] = withRow(loadBuffer, count);
  }
  for (const uint8_t bytes : {1, 2}) {
    for (const char sign : {'u', 'i'}) {
      table[fmt::format("s_load_{}{}", sign, 8 * bytes)] = withRow(loadNarrow, bytes, sign == 'i');
      table[fmt::format("s_buffer_load_{}{}", sign, 8 * bytes)] =
          withRow(loadNarrowFromBuffer, bytes, sign == 'i');
    }
  }
}

}  // namespace lockstep::amdgpu
