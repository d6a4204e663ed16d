#include "isa/ptx/instructions/matrix.h"

#include <algorithm>
#include <charconv>
#include "isa/ptx/bit_fields.h"
#include "isa/ptx/instructions/float_formats.h"

namespace lockstep::ptx {

MatrixShape takeShape(Instruction& in, std::string_view choices) {
  const std::string_view word = in.require(choices);
  const auto after = [&](char letter) {
    unsigned extent = 0;
    std::from_chars(word.data() + word.find(letter) + 1, word.data() + word.size(), extent);
    return extent;
  };
  return {after('m'), after('n'), after('k')};
}

std::vector<Value> gatherWarp(Instruction& in, Builder& b, std::span<const Value> shared) {
  in.require("sync");
  in.accept("aligned");
  return in.meet(b.b32(~0U), shared).values;
}

ir::Element elementOf(const DataType& type) {
  // In the order of ir::Element. An E2M1 in a byte reads as an E2M3.
  constexpr std::array<std::string_view, 14> kNames{"b1",   "s4",   "u4",   "s8",   "u8",
                                                    "e2m1", "e2m3", "e3m2", "e4m3", "e5m2",
                                                    "f16",  "bf16", "tf32", "f64"};
  if (type.name == "e2m1" && type.bits == 8) return ir::Element::E2M3;
  return static_cast<ir::Element>(std::ranges::find(kNames, type.name) - kNames.begin());
}

std::vector<Value> readRegisters(Instruction& in, size_t index, const DataType& type, unsigned used,
                                 unsigned given) {
  const DataType carrier = type.name == "f32" || type.bits == 64 ? type : kU32;
  std::vector<Value> registers;
  for (const Operand& source : in.elements(index, given).first(used))
    registers.push_back(in.read(source, carrier));
  return registers;
}

std::vector<Value> readAddends(Instruction& in, Builder& b, size_t index, const DataType& type,
                               unsigned registers) {
  std::vector<Value> addends = readRegisters(in, index, type, registers, registers);
  if (type.bits != 16) return addends;
  addends = regroup(b, addends, 32, 16);
  for (Value& addend : addends) addend = widen(b, addend, type.number());
  return addends;
}

void writeSums(Instruction& in, Builder& b, const DataType& type, std::vector<Value> sums) {
  const DataType carrier = type.bits == 64 ? kU64 : kU32;
  for (Value& sum : sums) sum = narrow(b, sum, type.number());
  sums = regroup(b, sums, type.bits, carrier.bits);
  const std::span<const Operand> destinations = in.elements(0, sums.size());
  for (size_t index = 0; index < sums.size(); ++index)
    in.write(destinations[index], carrier, sums[index]);
}

Value metadataByRow(Instruction& in, Builder& b, const ir::MatrixProduct& product, Value metadata,
                    size_t selector) {
  const unsigned holders = product.k / product.chunkLength() / 4;
  if (in.constant(selector) >= kTileRuns / holders)
    in.fail("the sparsity selector is out of range");
  const Value lane = b.special(ir::Special::Lane);
  const Value first = b.add(b.shl(b.bitAnd(lane, 7), 2), in.constant(selector) * holders);
  if (bitWidth(product.a) < 16) return b.permute(metadata, b.add(first, b.shrU(lane, 3)));
  // Rows that are eight apart share their words.
  const Value start = b.shl(b.bitAnd(lane, 8), 1);
  const Value low = b.shrU(b.permute(metadata, first), start);
  return withField(b, low, 16, 16, b.shrU(b.permute(metadata, b.add(first, 1)), start));
}

uint8_t takeScaleCount(Instruction& in, bool ofNibbles) {
  in.require("block_scale");
  const std::string_view size = in.choose(ofNibbles ? "scale_vec::2X scale_vec::4X block32 block16"
                                                    : "scale_vec::1X block32");
  return !ofNibbles ? 1 : size == "scale_vec::4X" || size == "block16" ? 4 : 2;
}

std::string_view wmmaShapesFor(const DataType& type) {
  if (type.bits == 1) return "m8n8k128";
  if (type.bits == 4) return "m8n8k32";
  if (type.bits == 32) return "m16n16k8";
  return type.bits == 64 ? "m8n8k4" : "m16n16k16 m8n32k16 m32n8k16";
}

}  // namespace lockstep::ptx
